"""The pool of opponents, alone and under every learner."""

from collections import Counter
from contextlib import closing

import numpy as np
import pytest
import torch

import anachrony_env as an
import training
from tests.release.samples import NETWORK, SECOND, unpack_run
from tests.training.conftest import SMALL_TD
from tests.training.test_collector import LAYOUT, Linear, Uniform
from tests.training.test_runner import assert_same_run
from training import Pool, load_config, ppo, td
from training.metrics import read_metrics
from training.snapshots import load_snapshot

TWO = an.GameConfig(2)
BRIEFLY = {"opponent": "random", "every": 10**6, "games_per_path": 1, "final_games_per_path": 1}


def shares_met(pool, rounds=200):
    rng = np.random.default_rng(0)
    drawn = np.concatenate([pool.next_round(rng, dict).draw(rng, 1000) for _ in range(rounds)])
    return {number: count / len(drawn) for number, count in Counter(drawn.tolist()).items()}


def test_each_opponent_gets_its_share_of_the_games():
    pool = Pool(
        "random", "greedy", weights=[1, 3], agents_share=0.4, past_share=0.5, past_every=999
    )
    assert shares_met(pool) == pytest.approx({0: 0.1, 1: 0.1, 2: 0.3, -1: 0.5}, abs=0.01)
    rest = Pool("random", past_share=0.25, past_every=999)
    assert shares_met(rest) == pytest.approx({1: 0.75, -1: 0.25}, abs=0.01)


def test_priority_goes_to_the_opponents_that_win():
    pool = Pool("random", past_share=0.25, agents_share=0.25, past_every=1, priority=2)
    shares_met(pool, rounds=2)
    pool.settings = pool.settings.model_copy(update={"past_every": 9999})
    pool.record([1] * 1000 + [-1] * 1000 + [-2] * 1000, [0.75] * 1000 + [0.5] * 1000 + [0] * 1000)
    assert pool.win_rates == {"random": 0.75, "past-1": 0.5, "past-2": 0}
    weights = {1: 0.25 * 0.25**2, -1: 0.125 * 0.5**2, -2: 0.125}
    expected = {key: 0.5 * weight / sum(weights.values()) for key, weight in weights.items()}
    assert shares_met(pool, rounds=1000) == pytest.approx(expected | {0: 0.5}, abs=0.015)


def test_an_opponent_that_always_lost_is_tried_again():
    pool = Pool("random", "greedy", priority=2)
    pool.record([1] * 100, [1] * 100)
    assert shares_met(pool, rounds=10).get(1, 0) < 0.01
    pool.record([2] * 2000, [0] * 2000)
    assert shares_met(pool, rounds=10)[1] > 0.4


def test_a_game_against_a_past_self_that_has_left_counts_for_no_other():
    pool = Pool(past_share=1, past_every=1, past_size=1)
    rng = np.random.default_rng(0)
    pool.next_round(rng, lambda: {"age": 1})
    assert pool.next_round(rng, lambda: {"age": 2}, seated=[-1]).past[-1] == {"age": 2}
    pool.record([-1], [1])
    assert pool.take_numbers() == {"pool/win_rate/past": 1, "pool/games/past": 1}
    assert (pool.win_rates, pool.take_numbers()) == ({}, {})


def test_a_game_keeps_its_opponent_from_round_to_round_and_counts_against_it():
    pool = Pool("random", "heuristic", "heuristic")
    settings = ppo.Settings(hidden=[64], num_games=12, rollout=32, learning_rate=1e-9)
    with closing(ppo.create(settings, training.Setup((TWO,), 10**6, pool=pool))) as learner:
        for rounds in (10, 30):  # the first games begin with random moves
            pool.take_numbers()
            for _ in range(rounds):
                learner.advance()
    numbers = pool.take_numbers()
    assert numbers["pool/win_rate/heuristic"] == numbers["pool/win_rate/heuristic #3"] == 0
    assert numbers["pool/win_rate/random"] > 0.2


def test_a_past_self_plays_with_the_weights_that_it_had():
    pool = Pool(past_share=1, past_every=999)
    settings = td.Settings(**SMALL_TD | {"seats_per_round": 24, "memory": 5000}, learning_rate=4e-3)
    with closing(td.create(settings, training.Setup((TWO,), 10**6, pool=pool))) as learner:
        for rounds in (8, 2):
            pool.take_numbers()
            for _ in range(rounds):
                learner.advance()
    assert pool.take_numbers()["pool/win_rate/past-1"] > 0.8


STUDENT = {"hidden": [64], "seats_per_round": 6, "student_batch_size": 256}
LEARNERS = {
    "ppo": ("ppo", 4000, {"hidden": [64], "num_games": 8, "games_per_batch": 4, "rollout": 120}),
    "own network": ("ppo", 2000, {"network": NETWORK, "num_games": 4, "rollout": 120}),
    "td": ("td", 15, SMALL_TD),
    "distillation": ("distillation", 15, SMALL_TD | STUDENT),
    "expert iteration": ("expert_iteration", 15, STUDENT | {"trains": "policy", "simulations": 2}),
}


@pytest.mark.parametrize("case", LEARNERS)
def test_every_learner_logs_its_pool_and_resumes_it_exactly(case, tmp_path):
    learner, steps, settings = LEARNERS[case]
    pool = {"agents": ["random"], "past_share": 0.6, "past_every": 2, "past_size": 2, "priority": 1}
    file = tmp_path / "run.toml"
    file.write_text(f"learner = '{learner}'\nsteps = {steps}\ngame.players = 2")
    config = load_config(file, pool=pool, evaluation=BRIEFLY, threads=1, **{learner: settings})
    training.train(config, tmp_path / "whole", quiet=True)

    def stop(numbers):
        if numbers["steps"] > steps / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(config, tmp_path / "broken", quiet=True, callback=stop)
    again = load_config(tmp_path / "broken/config.toml", threads=2)
    training.train(again, tmp_path / "broken", resume=True, quiet=True)
    assert_same_run(tmp_path / "whole", tmp_path / "broken")
    logged = {key for row in read_metrics(tmp_path / "whole") for key in row}
    assert {"pool/win_rate/random", "pool/win_rate/past", "pool/games/past-1"} <= logged
    assert len(load_snapshot(tmp_path / "whole/state.safetensors")["pool"]["past"]) == 2


def test_a_collectors_past_self_stays_as_the_network_was():
    def like(action, by):
        with torch.no_grad():
            network.layer.bias[an.action_id(action)] = by

    network = Linear(LAYOUT, LAYOUT.action_count)
    network.kept = network.layer.bias * 2  # torch cannot copy such a tensor
    torch.nn.init.zeros_(network.layer.weight)
    like("pass", by=50)
    pool = Pool(past_share=1, past_every=999)
    collector = training.Collector(
        network, num_games=4, observation="features", opponent=pool, position=an.Game(TWO, 0)
    )
    collector.collect(1)
    like("pass", by=-50)
    rollout = collector.collect(200)
    # A seat that passes at once takes no Action, so the learner makes most of the moves.
    assert len(rollout.actions) > 0.65 * 4 * 200
    assert (rollout.seats == rollout.slots % 2).all()
    assert list(pool.win_rates) == ["past-1"]
    assert network.training


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pool(past_shar=1), "did you mean 'past_share'"),
        (lambda: Pool("random", weights=[0]), "pool.weights.0"),
        (lambda: Pool("gredy"), "did you mean 'greedy'"),
        (lambda: training.Collector(Uniform(), opponent=Pool(past_share=1)), "a torch module"),
    ],
)
def test_a_wrong_pool_is_refused(make, message):
    with pytest.raises(an.AnachronyError, match=message):
        make()


def test_a_learner_that_ignores_the_pool_is_told_so(tmp_path):
    config = load_config(
        unpack_run("own-learner", tmp_path, SECOND) / "config.toml", pool={"agents": ["random"]}
    )
    with pytest.raises(an.ConfigError, match=r"never uses setup\.pool"):
        training.train(config, tmp_path / "new", quiet=True)


@pytest.mark.parametrize(
    ("preset", "old", "new"),
    [
        ("quick", {"ppo.pool_share": 0.2, "ppo.pool_size": 3}, {"past_share": 0.2, "past_size": 3}),
        ("quick", {"PPO": {"Scripted-Share": 0.5}}, {"agents": ["random"], "agents_share": 0.5}),
        (
            "self-play",
            {"distillation.opponent_share": 1},
            {"agents": ["heuristic"], "agents_share": 1},
        ),
        ("best-response", {"td.opponent": "greedy"}, {"agents": ["greedy"]}),
        ("best-response", {"td.opponent_share": 0.5}, {"agents_share": 0.5}),
    ],
)
def test_the_released_keys_for_opponents_mean_what_they_did(preset, old, new):
    changed, expected = load_config(preset, **old), load_config(preset, pool=new)
    assert changed == expected
    assert not {f"pool.{key}" for key in new} & changed.assumed.keys()


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
def test_a_released_run_keeps_its_past_selves(tmp_path):
    folder = unpack_run("ppo", tmp_path)
    config = load_config(folder / "config.toml")
    assert (config.pool.agents, config.pool.share, config.pool.past_size) == (["random"], 0.5, 2)
    state = load_snapshot(folder / "state.safetensors")
    assert list(state["pool"]["past"]) == [-1, -2]
    assert state["pool"]["past"][-2].keys() == state["learner"]["network"].keys()
