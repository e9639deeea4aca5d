"""How a learner's agent does as each Path, on games that training never deals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np

from agents.base import Agent
from agents.checkpoint import Checkpoint
from agents.loading import load
from agents.measuring.estimates import Sample, rate
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.config import PATHS
from training.games import game_labels, seatings, win_shares

FINAL_SEEDS = 0
TUNING_SEEDS = 2**40
"""The first seed of the periodic evaluations, whose games differ from the final table's."""


@dataclass(frozen=True)
class PathResult:
    game: str
    path: str
    opponent: str
    games: int
    win_rate: float
    """A shared win counts as its share."""
    score: float
    opponent_score: float
    """The mean of the best other seat's score."""
    par: float | None = None
    """The win rate of a player as good as the others. A solo game has none."""
    interval: tuple[float | None, float | None] = (None, None)
    """The 95% interval of the win rate."""
    wins: Sample = field(default=(), repr=False)
    """Each game's seed and share of the win."""
    caveats: tuple[str, ...] = ()
    """Why either side may play this game below its strength."""

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "wins"}


def matches(rows: Iterable[PathResult]) -> list[list[PathResult]]:
    """The rows of each game and opponent. An opponent may be met twice."""
    groups: list[list[PathResult]] = []
    for row in rows:
        last = groups[-1] if groups else []
        is_same = all((each.game, each.opponent) == (row.game, row.opponent) for each in last)
        if last and is_same and all(each.path != row.path for each in last):
            last.append(row)
        else:
            groups.append([row])
    return groups


def all_paths(rows: Sequence[PathResult]) -> PathResult:
    """One row in place of those of one game and one opponent."""
    measures = ("win_rate", "score", "opponent_score")
    means: dict[str, Any] = {key: fmean(getattr(row, key) for row in rows) for key in measures}
    wins = [each for row in rows for each in row.wins]
    return replace(
        rows[0], path="all", games=len(wins), interval=rate(wins)[1:3], wins=wins, **means
    )


def evaluate(
    agent: Agent,
    opponent: Agent,
    games: Iterable[GameConfig],
    path: str | None,
    count: int,
    first_seed: int,
    checkpoint: Checkpoint | None = None,
) -> list[PathResult]:
    """Play `count` games of each kind as each Path, or as the one Path, in every seat in turn."""
    seeds = range(first_seed, first_seed + count)
    results = []
    for game, label in game_labels(games).items():
        caveats = caveats_in(game, agent, opponent, checkpoint)
        for name in [path] if path else PATHS:
            if seatings(game, name):
                players = load(agent).with_seed(first_seed), load(opponent).with_seed(first_seed)
                results.append(replace(_match(*players, game, label, name, seeds), caveats=caveats))
    return results


def caveats_in(
    game: GameConfig, agent: Agent, opponent: Agent, checkpoint: Checkpoint | None
) -> tuple[str, ...]:
    """An agent of a user's learner may not know what it was trained on, but its checkpoint does."""
    own = agent.caveats(game) or (checkpoint.caveats(game) if checkpoint else ())
    return (*own, *(opponent.caveats(game) if game.players > 1 else ()))


def _match(
    agent: Agent, opponent: Agent, game: GameConfig, label: str, path: str, seeds: range
) -> PathResult:
    seated = list(zip(seeds, cycle(seatings(game, path).items())))
    seats = np.array([seat for _, (seat, _) in seated])
    batch = BatchEnv.from_games(Game(config, seed, "numba") for seed, (_, config) in seated)
    out = batch.observe()
    while (live := out.seats >= 0).any():
        actions = np.zeros(len(seeds), np.int64)
        for player, turn in ((agent, out.seats == seats), (opponent, live & (out.seats != seats))):
            if turn.any():
                actions[turn] = player.act_batch(batch, turn)[turn]
        out = batch.step(actions, out)
    scores = batch.scores()
    is_own = np.arange(scores.shape[1]) == seats[:, None]
    best_others = scores[~is_own].reshape(len(seeds), -1).max(1)
    against = game.opponent.replace("_", " ").title() if game.players == 1 else opponent.name
    shares = win_shares(batch)[is_own].tolist()
    wins = tuple(zip(seeds, shares, strict=True))
    return PathResult(
        game=label,
        path=path,
        opponent=against,
        games=len(seeds),
        win_rate=fmean(shares),
        score=fmean(scores[is_own]),
        opponent_score=fmean(best_others),
        par=1 / game.players if game.players > 1 else None,
        interval=rate(wins)[1:3],
        wins=wins,
    )


def as_metrics(results: Sequence[PathResult]) -> dict[str, float]:
    """The overall means, and the means for each Path and each game if there are several."""
    groups: dict[str, list[PathResult]] = {"": list(results)}
    for key in ("path", "game"):
        names = dict.fromkeys(getattr(result, key) for result in results)
        for name in names if len(names) > 1 else ():
            groups[f"/{name}"] = [result for result in results if getattr(result, key) == name]
    return {
        f"evaluation/{measure}{name}": fmean(getattr(result, measure) for result in group)
        for measure in ("win_rate", "score")
        for name, group in groups.items()
    }
