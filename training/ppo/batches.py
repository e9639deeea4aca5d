"""Dividing a round's games into batches, each of which one thread or Ray actor plays."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from anachrony_env import GameConfig, layout
from training.learner import Setup
from training.ppo.settings import PPOSettings


class BatchArguments(NamedTuple):
    tables: tuple[GameConfig, ...]
    """Each has `games_each` neighbouring rows. There are none if the start positions fill them."""
    games_each: int
    seed: int


def may_mix_tables(setup: Setup, settings: PPOSettings) -> bool:
    """A user's reward function or bot may count on a batch's `config`, and on its arrays' width."""
    names = settings.reward or "", *setup.pool.settings.playing_agents
    return not any(":" in name for name in names)


def plan_batches(setup: Setup, settings: PPOSettings, mixes_tables: bool) -> list[BatchArguments]:
    """The start positions get their share of `num_games`, and the tables split the rest equally.

    A batch has at most `games_per_batch`. A step costs much the same for few games as for many, so
    tables with few games share a batch.
    """
    placed = math.ceil(settings.num_games * settings.position_share) if settings.positions else 0
    dealt = math.ceil((settings.num_games - placed) / len(setup.games))
    most_tables = settings.games_per_batch // max(dealt, 1) if mixes_tables else 1
    groups = _groups(setup.games, settings.observation, most_tables)
    batches: list[BatchArguments] = []
    for tables, share in [*((group, dealt) for group in groups), ((), placed)]:
        count = math.ceil(share / settings.games_per_batch)
        for _ in range(count):
            seed = int(np.random.default_rng([setup.seed, len(batches), 1]).integers(2**62))
            batches.append(BatchArguments(tables, math.ceil(share / count), seed))
    return batches


def _groups(
    tables: Sequence[GameConfig], observation: str, most: int
) -> Iterator[tuple[GameConfig, ...]]:
    """Nearly equal groups of tables that have the same observation."""
    if most < 2:
        yield from ((table,) for table in tables)
        return
    alike = defaultdict(list)
    for table in tables:
        alike[layout(table, observation).fields].append(table)
    for kind in alike.values():
        count = math.ceil(len(kind) / most)
        # Dealt in turn, since neighbours in a list tend to be equally slow.
        yield from (tuple(kind[first::count]) for first in range(count))
