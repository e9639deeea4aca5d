"""Any agent can be any learner's opponent."""

from contextlib import closing

import numpy as np
import pytest

import anachrony_env as an
import training
from training import distillation, ppo, td
from training.learner import Setup

THREE = an.GameConfig(3)
BOTS = """
import numpy as np


class First:
    def __init__(self):
        self.seat = None
        self.era = 1

    def act(self, game):
        assert self.seat in (None, game.seat), "one bot has two seats"
        assert self.era <= game.era, "one bot has two games"
        self.seat, self.era = game.seat, game.era
        return game.legal_actions()[0]


class Batched:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def act_batch(self, batch):
        assert len(set(batch.seats)) == 1, "one bot has two seats"
        masks = batch.observe().masks
        return (masks * (1 + self.rng.random(masks.shape))).argmax(1)


class Reader(First):
    def receive_log(self, lines):
        pass


class Cheat:
    def act(self, game):
        return next(action for action in range(99) if action not in game.legal_actions())
"""


@pytest.fixture(scope="module")
def bots(tmp_path_factory):
    file = tmp_path_factory.mktemp("bots") / "rivals.py"
    file.write_text(BOTS)
    return file


def settings_of(kind):
    if kind is ppo:
        keys = {"num_games": 4, "games_per_batch": 2, "rollout": 120, "hidden": [64]}
        return ppo.Settings(**keys)
    keys = {"seats_per_round": 6, "batch_size": 64, "memory": 500, "width": 64, "breadth": 2}
    keys["observation"] = "summary"
    if kind is distillation:
        keys |= {"teacher": "heuristic", "hidden": [64], "seats_per_round": 3}
    return kind.Settings(**keys)


def two_rounds(kind, opponent, past_share=0, **setup):
    pool = training.Pool(opponent, past_share=past_share, past_every=1)
    setup = Setup((THREE,), 10**6, pool=pool, **setup)
    with closing(kind.create(settings_of(kind), setup)) as learner:
        for _ in range(2):
            learner.advance()
        return learner.checkpoint().weights


each_learner = pytest.mark.parametrize("kind", [ppo, td, distillation], ids=lambda k: k.__name__)


@each_learner
@pytest.mark.parametrize("name", ["champion-policy", "{}:First", "{}:Batched"])
def test_a_policy_or_a_bot_is_met_alike_on_any_threads(kind, name, bots):
    one, other = (two_rounds(kind, name.format(bots), threads=threads) for threads in (1, 2))
    np.testing.assert_equal(one, other)


@each_learner
def test_a_search_is_met(kind):
    one, other = (two_rounds(kind, name) for name in ("greedy@2", "greedy"))
    assert any((one[name] != other[name]).any() for name in one)


def test_td_learns_only_its_own_seat_and_loses_to_a_strong_opponent():
    setup = Setup((THREE,), 9, pool=training.Pool("champion-policy"))
    with closing(td.create(settings_of(td), setup)) as learner:
        learner.advance()
        numbers, games = learner.learn()
    assert numbers["win_rate/3 players"] == 0
    assert [game.totals.seats for game in games] == [1, 1]
    assert all(20 < len(game.examples) < 200 for game in games)


@pytest.mark.parametrize("name", ["First", "Batched"])
def test_a_collector_gives_a_bot_one_seat(name, bots):
    collector = training.Collector("champion", THREE, 3, opponent=f"{bots}:{name}")
    collector.collect(400)
    assert len(collector.wins) >= 3


@each_learner
def test_a_bot_that_wants_the_log_or_cheats_is_refused(kind, bots):
    with pytest.raises(an.ConfigError, match=r"Reader cannot play in training: .* receive_log"):
        two_rounds(kind, f"{bots}:Reader")
    with pytest.raises(an.IllegalActionError, match="Cheat"):
        two_rounds(kind, f"{bots}:Cheat")
