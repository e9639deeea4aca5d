from contextlib import closing
from functools import partial

import numpy as np
import pytest
import tomli_w

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint, CheckpointError
from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME
from agents.networks.value.families import networks_in
from agents.networks.value.layers import VP_UNIT
from tests.training.conftest import SMALL_TD
from training import td
from training.expert_iteration import Settings, create
from training.expert_iteration.policy import LARGEST_REGRET
from training.learner import Setup
from training.snapshots import load_snapshot, save_snapshot
from training.td.examples import column_of
from training.td.searching import LARGEST_CORRECTION

SOLO, TWO = an.GameConfig(1), an.GameConfig(2)
VALUE = SMALL_TD | {"seats_per_round": 2, "search_share": 0.05}
POLICY = {
    "trains": "policy",
    "hidden": [64],
    "seats_per_round": 2,
    "simulations": 2,
    "search_share": 0.1,
    "student_memory": 2,
}
SHIPPED = POLICY | {"hidden": [384, 512, 512], "reward": "win"}


def trained(rounds, keys, games=(SOLO, TWO), steps=100, start=None, **setup):
    start = start and agents.load(start).checkpoint
    learner = create(Settings(**keys), Setup(games, steps, start=start, **setup))
    for _ in range(rounds):
        learner.advance()
    return learner


def config(folder, learner="expert_iteration", start_from=None, **keys):
    tables = {
        "learner": learner,
        "steps": 2,
        "game": {"players": 2},
        learner: {"seats_per_round": 2} | keys,
        "evaluation": {"opponent": "random", "games_per_path": 1, "final_games_per_path": 1},
    }
    (folder / "run.toml").write_text(tomli_w.dumps(tables))
    return training.load_config(folder / "run.toml", start_from=start_from)


@pytest.mark.parametrize(
    "keys", [VALUE, POLICY, POLICY | {"search": "tree"}], ids=["value", "rollouts", "tree"]
)
def test_threads_and_a_restored_snapshot_change_nothing(keys, tmp_path):
    run = partial(trained, keys=keys, steps=6)  # the third round is the last
    with closing(run(2, threads=2)) as half, closing(run(0)) as resumed:
        save_snapshot(tmp_path / "state", half.snapshot())
        resumed.restore(load_snapshot(tmp_path / "state"))
        resumed.advance()
    with closing(run(3)) as unbroken:
        np.testing.assert_equal(resumed.snapshot(), unbroken.snapshot())


def test_every_candidate_of_a_search_gives_an_example():
    keys = {"seats_per_round": 2, "search_share": 0.3, "memory": 5000}
    with closing(trained(0, keys, (TWO,), start="champion-v2")) as learner:
        _, (game,) = learner.play_networks(None)
    tried = game.examples[game.totals.example_count :]
    assert len(tried) > 100
    to_come = column_of(tried, "predicted") - column_of(tried, "settled")
    corrections = VP_UNIT * column_of(tried, "targets") - to_come
    assert corrections[:, 1] == pytest.approx(0, abs=1e-3)
    assert corrections[:, 0].mean() == pytest.approx(0, abs=1e-3)
    assert 0.3 < abs(corrections[:, 0]).max() < 2 * LARGEST_CORRECTION


def test_a_value_network_plays_its_searchs_moves():
    def chosen(share):
        keys = {
            "seats_per_round": 2,
            "memory": 500,
            "temperature": 0.0,
            "whims": 0.0,
            "search_share": share,
        }
        with closing(trained(0, keys, (TWO,), start="champion-v2")) as learner:
            _, (game,) = learner.play_networks(None)
        return column_of(game.examples[: game.totals.example_count], "settled").tolist()

    assert chosen(0.3) != chosen(1e-12)


def test_without_a_search_a_value_network_learns_as_in_td():
    with closing(td.create(td.Settings(**SMALL_TD), Setup((SOLO, TWO), 100))) as plain:
        plain.advance()
        plain.advance()
    with closing(trained(2, SMALL_TD | {"search_share": 1e-12})) as learner:
        np.testing.assert_equal(learner.snapshot(), plain.snapshot())


def test_each_family_gets_a_network():
    with closing(trained(2, VALUE | {"families": True})) as learner:
        assert len(networks_in(learner.checkpoint())) == 2


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_share_of_the_labels_are_the_searchs_and_the_rest_the_policys_own(share):
    keys = SHIPPED | {"search_share": share}
    with closing(trained(1, keys, (TWO,), start="champion-policy-v1")) as learner:
        (shown,) = learner.student.memory
    observations, masks = learner.student.network.packing.packed(*shown[:3]).arrays()
    logits, _ = agents.load("champion-policy-v1").evaluate(observations, masks)
    logits = np.where(masks, logits, -np.inf)
    own = np.minimum((logits.max(1, keepdims=True) - logits)[masks == 1] / 4, LARGEST_REGRET)
    changes = np.maximum.reduceat(abs(shown.regrets - own), shown.legal.starts[:-1])
    assert (changes > 1e-3).mean() == pytest.approx(share, rel=0.4)
    assert shown.regrets.max() == LARGEST_REGRET


def test_the_critic_learns_returns_between_its_own_values_and_the_result():
    def targets(trace_decay):
        keys = SHIPPED | {"search_share": 1e-9, "trace_decay": trace_decay}
        with closing(trained(1, keys, (TWO,), start="champion-policy-v1")) as learner:
            return learner.student.memory[0].targets

    results = targets(1.0)
    assert np.unique(results[:, OUTCOME].round(3)).tolist() == [-1, 1]
    assert results[:, OTHER_OUTCOMES][:, 0] == pytest.approx(-results[:, OUTCOME], abs=1e-3)
    errors = [abs(targets(decay) - results)[:, OUTCOME].mean() for decay in (0.98, 0.0)]
    assert 0 < errors[0] < errors[1]


@pytest.mark.parametrize(
    ("start", "name"), [("champion-v2", "first_bias"), ("champion-policy-v1", "policy.weight")]
)
def test_fine_tuning_takes_its_shape_from_the_start_and_moves_it_little(start, name, tmp_path):
    run = training.train(
        config(tmp_path, start_from=start, search_share=0.05), tmp_path / "run", quiet=True
    )
    before, after = agents.load(start).checkpoint, Checkpoint.load(run.folder)
    assert after.extras.get("reward") == before.extras.get("reward")
    assert 0 < abs(after.weights[name] - before.weights[name]).max() < 1e-3


@pytest.mark.parametrize(
    ("learner", "keys"),
    [("expert_iteration", {"search_share": 0.05}), ("distillation", {"teacher": "greedy"})],
)
def test_a_users_network_is_trained_and_fine_tuned(learner, keys, mine, tmp_path):
    name = f"{mine}:Net"
    folders = [None]
    for run in "first", "second":
        own = config(tmp_path, learner, folders[-1], network=name, **keys)
        folders.append(training.train(own, tmp_path / run, quiet=True).folder)
    first, second = (Checkpoint.load(folder).weights for folder in folders[1:])
    assert 0 < abs(second["policy.weight"] - first["policy.weight"]).max() < 1e-3
    assert first["body.1.running_mean"].any()
    game = an.Game(TWO, seed=0)
    assert agents.load(folders[-1], network=name).act(game) in game.legal_actions()


@pytest.mark.parametrize(
    ("keys", "search"),
    [
        ({}, ("value", "rollouts", 8)),
        ({"network": "nets:Net"}, ("policy", "bold_tree", 16)),
        ({"trains": "policy", "search": "rollouts"}, ("policy", "rollouts", 2)),
        ({"start_from": "champion-policy"}, ("policy", "rollouts", 2)),
        ({"start_from": "champion-policy", "search": "tree"}, ("policy", "tree", 16)),
    ],
)
def test_the_default_search_suits_what_is_trained(keys, search, tmp_path):
    settings = config(tmp_path, **keys).settings
    assert (settings.trains, settings.search, settings.simulations) == search


def test_a_configuration_may_be_read_before_its_start_exists(tmp_path):
    early = config(tmp_path, start_from=tmp_path / "later")
    agents.load("champion-policy-v1").checkpoint.save(tmp_path / "later")
    assert early.with_derived_defaults().settings.trains == "policy"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"search": "tree"}, 'search has no effect unless expert_iteration.trains is "policy"'),
        ({"trains": "policy", "learning_rate": 0.1}, "expert_iteration.student_learning_rate"),
        ({"trains": "value", "start_from": "champion-policy"}, 'trains = "policy"'),
        ({"trains": "policy", "start_from": "champion"}, 'trains = "value"'),
    ],
)
def test_what_does_not_fit_is_refused(keys, message, tmp_path):
    with pytest.raises(an.AnachronyError, match=message):
        training.train(config(tmp_path, **keys), tmp_path / "run", quiet=True)
    assert not (tmp_path / "run").exists()


def test_a_critic_of_a_dense_reward_is_refused():
    start = Checkpoint.of("mlp", {}, [TWO], "features", reward="dense")
    with pytest.raises(CheckpointError, match="dense reward"):
        create(Settings(**POLICY), Setup((TWO,), 1, start=start))
