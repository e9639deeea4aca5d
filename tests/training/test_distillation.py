from collections import Counter
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import torch

import agents
import anachrony_env as an
import training
from agents.checkpoint import CheckpointError
from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES, VP_UNIT
from agents.networks.value.weights import ValueWeights
from tests.games import EVERYTHING, quiet_config
from training.distillation import Settings, create
from training.distillation.demonstrations import LARGEST_REGRET
from training.distillation.student import distillation_loss
from training.learner import Setup
from training.snapshots import load_snapshot, save_snapshot

GAMES = (an.GameConfig(1), an.GameConfig(3, board_side="B"))
SMALL = Settings(
    seats_per_round=6,
    batch_size=64,
    memory=500,
    hidden=[64],
    student_batch_size=64,
    student_memory=3,
)
TAUGHT = SMALL.model_copy(update={"teacher": "champion-v1"})


def trained(rounds, settings=SMALL, games=GAMES, steps=100, **setup):
    learner = create(settings, Setup(games, steps, **setup))
    for _ in range(rounds):
        learner.advance()
    return learner


def taught_by(teacher, **keys):
    return SMALL.model_copy(update={"teacher": teacher} | keys)


@pytest.fixture(scope="module", params=["champion-v1", "champion@2"])
def taught(request):
    with closing(trained(1, taught_by(request.param), (an.GameConfig(2),))) as learner:
        return learner


def test_a_demonstration_shows_a_real_decision_with_its_best_move(taught):
    (shown,), packing = taught.student.memory, taught.student.network.packing
    observations, masks = packing.packed(*shown[:3]).arrays()
    layout = an.layout(an.GameConfig(2), "features")
    assert ((layout.low <= observations) & (observations <= layout.high)).all()
    assert layout.view(observations, "seats.to_move")[:, 0].all()
    present = layout.view(observations, "eras.is_present").argmax(1) + 1
    assert np.array_equal(present, layout.view(observations, "table.era").ravel())
    assert (masks.sum(1) >= 2).all()
    assert (np.minimum.reduceat(shown.regrets, shown.legal.starts[:-1]) == 0).all()
    assert 2 < shown.regrets.max() <= LARGEST_REGRET


def test_the_critic_is_taught_rewards_that_add_up_to_zero(taught):
    (shown,) = taught.student.memory
    own, others = shown.targets[:, OUTCOME], shown.targets[:, OTHER_OUTCOMES]
    assert own == pytest.approx(-others[:, 0], abs=1e-6)
    assert not others[:, 1:].any()
    assert 0.9 < own.max() <= 1


def test_the_loss_is_the_cross_entropy_plus_the_regret_and_the_critics_errors(taught):
    (shown,) = taught.student.memory
    settings = taught_by(None, regret_weight=0.7, value_weight=2, category_weight=0.5)
    logits = torch.randn(len(shown.regrets), generator=torch.Generator().manual_seed(0))
    sizes = np.diff(shown.legal.starts).tolist()
    expected = 2 * (1 + 3 / 3) + 0.5 * 10  # each of the critic's outputs is off by 1
    pieces = logits.split(sizes), torch.tensor(shown.regrets).split(sizes)
    for own, regrets in zip(*pieces, strict=True):
        labels = (-regrets / settings.label_temperature).softmax(0)
        expected += (0.7 * own.softmax(0) @ regrets - labels @ own.log_softmax(0)) / len(sizes)
    loss, _ = distillation_loss(logits, torch.tensor(shown.targets + 1), shown, settings)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)


@pytest.mark.parametrize("reuse", [1, 2, 5])
def test_every_demonstration_comes_up_equally_often(taught, reuse):
    (shown,) = taught.student.memory
    numbered = shown._replace(targets=np.arange(len(shown.firsts)))
    with closing(trained(0, SMALL.model_copy(update={"student_reuse": reuse}))) as learner:
        learner.student.memory.extend([numbered] * SMALL.student_memory)
        replayed = learner.student.replay()
    assert Counter(replayed.targets) == dict.fromkeys(numbered.targets, reuse)


@pytest.mark.parametrize(
    "settings", [SMALL, TAUGHT, taught_by("heuristic")], ids=["learning", "fixed", "any"]
)
def test_threads_and_a_restored_snapshot_change_nothing(settings, tmp_path):
    run = partial(trained, settings=settings, steps=16)  # the fourth round is the last
    with closing(run(2, threads=2)) as half, closing(run(0)) as resumed:
        save_snapshot(tmp_path / "state", half.snapshot())
        resumed.restore(load_snapshot(tmp_path / "state"))
        resumed.advance()
        resumed.advance()
    with closing(run(4)) as unbroken:
        assert unbroken.steps == 16
        np.testing.assert_equal(resumed.snapshot(), unbroken.snapshot())


def test_a_given_teacher_stays_as_it_is():
    with closing(trained(3, TAUGHT)) as learner:
        weights = learner.games.trainees[""].average.floats
    assert np.array_equal(weights, ValueWeights.of(agents.load("champion-v1").checkpoint).floats)


def test_the_student_comes_to_play_like_its_teacher():
    settings = TAUGHT.model_copy(update={"seats_per_round": 32, "student_batch_size": 256})
    with closing(trained(1, settings, (an.GameConfig(2),), steps=400)) as learner:
        regrets = [learner.advance()["student/regret"] for _ in range(20)]
    assert regrets[-1] < regrets[0] / 2


def test_a_teacher_that_learns_handles_every_module():
    games, settings = (
        (quiet_config(**EVERYTHING),),
        SMALL.model_copy(update={"observation": "features"}),
    )
    with closing(trained(2, settings, games)) as learner:
        agent, game = learner.agent(), an.Game(games[0], seed=0)
    while not game.is_over:
        game.step(agent.act(game))


def test_a_student_guides_a_search_and_is_fine_tuned_by_ppo(tmp_path):
    tiny = {"evaluation": {"games_per_path": 1, "final_games_per_path": 1}, "game.players": 2}
    small = {"hidden": [64], "seats_per_round": 4}
    student = training.load_config("self-play", steps=4, distillation=small, **tiny)
    folder = training.train(student, tmp_path / "student", quiet=True).folder
    game = an.Game(an.GameConfig(2), seed=0)
    assert agents.load(f"{folder}@4").act(game) in game.legal_actions()
    small = {"hidden": [64], "num_games": 4}
    tuned = training.load_config("ppo-features", steps=100, start_from=folder, ppo=small, **tiny)
    assert training.train(tuned, tmp_path / "tuned", quiet=True).steps >= 100


def test_ppo_fine_tunes_the_shipped_policy_by_name(tmp_path):
    tiny = {"evaluation": {"games_per_path": 1, "final_games_per_path": 1}, "game.players": 2}
    ppo = {"hidden": [384, 512, 512], "num_games": 4, "learning_rate": 1e-6}
    config = training.load_config(
        "ppo-features", steps=100, start_from="champion-policy", ppo=ppo, **tiny
    )
    tuned = agents.load(training.train(config, tmp_path / "tuned", quiet=True).folder)
    game = an.Game(an.GameConfig(2), seed=0)
    before, after = agents.load("champion-policy").action_values(game), tuned.action_values(game)
    assert after != before
    assert after == pytest.approx(before, abs=0.02)


def test_a_start_that_does_not_fit_names_this_learners_keys(taught):
    with pytest.raises(CheckpointError, match=r"set distillation\.hidden = \[64\]"):
        trained(0, Settings(hidden=[128]), start=taught.checkpoint())
    with pytest.raises(CheckpointError, match=r"goes in distillation\.teacher"):
        trained(0, start=agents.load("champion-v1").checkpoint)
    with pytest.raises(an.ConfigError, match=r"distillation\.width is 64"):
        trained(0, Settings(teacher="champion-v1", width=64))


def test_a_missing_device_is_refused():
    with pytest.raises(an.ConfigError, match=r"distillation\.device: .* cuda:99"):
        trained(0, Settings(device="cuda:99"))


@pytest.mark.parametrize("teacher", ["champion-policy@2", "mcts,simulations=2"])
def test_a_search_teaches_in_solo_and_against_an_opponent(teacher):
    settings = taught_by(teacher, seats_per_round=2)
    games = an.GameConfig(1), an.GameConfig(2)
    with closing(trained(1, settings, games, pool=training.Pool("random"))) as learner:
        numbers = learner.advance()
    assert numbers["win_rate/2 players"] == 1
    assert numbers["student/cross_entropy"] > 0


def test_a_policys_labels_are_its_probabilities():
    with closing(trained(1, taught_by("champion-policy"), (an.GameConfig(2),))) as learner:
        (shown,) = learner.student.memory
    observations, masks = learner.student.network.packing.packed(*shown[:3]).arrays()
    logits, _ = agents.load("champion-policy").evaluate(observations, masks)
    logits = np.where(masks, logits, -np.inf)
    odds = np.exp(logits - logits.max(1, keepdims=True))[masks == 1]
    assert np.exp(-shown.regrets / SMALL.label_temperature) == pytest.approx(odds, abs=1e-3)


def test_without_the_teachers_estimate_the_critic_learns_what_happened():
    settings = taught_by("heuristic", seats_per_round=2, head_starts=0.0)
    with closing(trained(0, settings, (an.GameConfig(2),))) as learner:
        mean_score = learner.advance()["score/2 players"]
        (shown,) = learner.student.memory
    observations, _ = learner.student.network.packing.packed(*shown[:3]).arrays()
    so_far = an.layout(an.GameConfig(2), "features").view(observations, "seats.score")[:, 0]
    finals = np.round(so_far + VP_UNIT * shown.targets[:, SCORES].sum(1))
    low, high = np.unique(finals)
    assert (low + high) / 2 == mean_score
    assert np.array_equal(shown.targets[:, OUTCOME], np.where(finals == high, 1, -1))


def test_a_teacher_must_have_action_values():
    with pytest.raises(an.ConfigError, match=r"distillation\.teacher must be .* random has none"):
        trained(0, taught_by("random"))


def test_a_student_whose_critic_skips_the_scores_says_so():
    with closing(trained(0, taught_by(None, category_weight=0.0))) as learner:
        assert learner.checkpoint().extras["predicts_scores"] is False


def test_the_last_round_is_learned_from_too():
    def weights(rounds, teacher):
        with closing(trained(rounds, taught_by(teacher), (an.GameConfig(2),), steps=1)) as learner:
            return learner.checkpoint().weights["policy.weight"]

    assert not np.array_equal(weights(1, "greedy"), weights(0, "greedy"))
    assert not np.array_equal(weights(1, "greedy"), weights(1, "champion-v1"))


def test_by_the_end_of_a_run_every_decision_has_come_up_equally_often(monkeypatch):
    seen = []

    def counted(logits, values, batch, settings):
        seen.append(len(batch.firsts))
        return distillation_loss(logits, values, batch, settings)

    monkeypatch.setattr("training.distillation.student.distillation_loss", counted)
    settings = taught_by("greedy", student_memory=32, student_reuse=2.0, seats_per_round=2)
    with closing(trained(3, settings, (an.GameConfig(2),), steps=3)) as learner:
        assert sum(seen) == 2 * sum(len(shown.firsts) for shown in learner.student.memory)
