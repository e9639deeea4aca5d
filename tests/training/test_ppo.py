import signal
from contextlib import closing

import numpy as np
import pytest
import torch

import anachrony_env as an
import training
from agents.checkpoint import Checkpoint, CheckpointError
from tests.training.networks import network_output
from training.evaluation import TUNING_SEEDS, evaluate
from training.learner import Setup
from training.policy import sparse
from training.pool import ITSELF, Pool
from training.ppo import Settings, create
from training.ppo.learner import PPO

SOLO, TWO, FOUR = an.GameConfig(1), an.GameConfig(2), an.GameConfig(4)
SMALL = {"hidden": [64], "device": "cpu", "num_games": 16, "rollout": 16}
SMALL |= {"observation": "raw", "centre_inputs": False, "learning_rate": 1e-3}


def learner(*games, settings=None, steps=10**6, **setup):
    return closing(create(Settings(**SMALL | (settings or {})), Setup(games, steps, **setup)))


def midgame(config=FOUR):
    batch = an.BatchEnv(config, 9)
    for _ in range(60):
        out = batch.step(batch.random_actions())
    return out


@pytest.mark.parametrize("config", [SOLO, TWO])
def test_the_numpy_agent_gives_the_networks_probabilities(config):
    with learner(SOLO, TWO, settings={"hidden": [64, 128], "learning_rate": 0.01}) as ppo:
        for _ in range(3):
            ppo.advance()
    game = an.Game(config, 3)
    observation = np.zeros((1, an.layout(SOLO).size), np.int8)
    observation[0, : an.layout(config).size] = game.observe(game.seat)
    logs, _ = network_output(ppo.network, observation, game.action_mask()[None])
    expected = zip(sorted(game.legal_actions()), logs.exp().tolist(), strict=True)
    assert ppo.agent().action_values(game) == pytest.approx(dict(expected), abs=1e-5)


def test_results_do_not_depend_on_the_number_of_threads():
    settings, runs = {"num_games": 96, "games_per_batch": 32}, []
    for threads in (1, 3):
        with learner(FOUR, settings=settings, threads=threads) as ppo:
            runs.append(
                (
                    [ppo.advance() | {"time/collecting": 0} for _ in range(2)],
                    ppo.checkpoint().weights,
                )
            )
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize("centre_inputs", [True, False])
def test_centred_steps_leave_the_mean_sums_to_the_bias(centre_inputs):
    settings = {"observation": "features", "minibatch": 10**6, "centre_inputs": centre_inputs}
    with learner(FOUR, settings=settings) as ppo:
        made = ppo.collect(np.random.default_rng([0, 0]))[0].samples
        seen = made.packed(ppo.network.packing).arrays()[0][made.firsts == 1]
        mean, first = ppo.network.inputs(torch.tensor(seen)).mean(0), ppo.network.hidden[0]
        before = mean @ first.weight + first.bias
        ppo.advance()
    moved = (mean @ first.weight + first.bias - before).abs().max().item()
    # Adam's first step moves every weight by the learning rate.
    assert moved == pytest.approx(1e-3, rel=0.05) if centre_inputs else moved > 0.05


def test_a_short_run_raises_the_score():
    def mean_score():
        results = evaluate(ppo.agent(), ppo.agent(), [SOLO], None, 25, TUNING_SEEDS)
        return np.mean([result.score for result in results])

    with learner(SOLO, settings={"num_games": 128, "minibatch": 256}, steps=80_000) as ppo:
        before = mean_score()
        while ppo.steps < 80_000:
            ppo.advance()
        assert mean_score() > before + 10


def test_every_decision_is_learned_from_once_and_no_opponents_is():
    learned = made = 0
    with learner(FOUR, pool=Pool("random", past_share=0.5)) as ppo:
        for round_ in range(30):
            decisions = ppo.worker.play(*ppo.jobs(np.random.default_rng(round_))).decisions
            (played,) = ppo.collect(np.random.default_rng(round_))
            ppo.in_progress = [played.in_progress]
            assert (decisions.seats == decisions.slots % 4).all()
            learned, made = learned + len(played.samples.actions), made + played.steps
            assert (played.finished[:, 0] != ITSELF).all()
    assert learned + len(played.in_progress.pending.slots) == made > 0


def test_only_the_chosen_paths_decisions_are_learned_from():
    with learner(FOUR, path="progress") as ppo:
        (played,) = ppo.collect(np.random.default_rng(0))
    observations, _ = played.samples.packed(ppo.network.packing).arrays()
    paths = an.layout(FOUR).view(observations, "seats.0.path")
    assert len(paths) > 0
    assert (paths == [0, 0, 1, 0]).all()


def test_the_pool_keeps_the_latest_past_selves():
    pool = Pool(past_share=0.5, past_every=1, past_size=2)
    with learner(TWO, pool=pool) as ppo:
        selves = [(ppo.network.arrays(), ppo.advance())[0] for _ in range(3)]
    np.testing.assert_equal(list(pool.past.values()), selves[1:])


def test_fine_tuning_starts_from_the_checkpoints_weights_if_they_fit():
    with learner(FOUR, seed=1) as first:
        start = first.checkpoint()
    with learner(TWO, start=start) as second:
        for name, weights in second.checkpoint().weights.items():
            np.testing.assert_allclose(weights, start.weights[name], rtol=1e-6)
    with pytest.raises(CheckpointError, match=r"set ppo.hidden = \[64\]"):
        learner(FOUR, settings={"hidden": [128]}, start=start)
    with pytest.raises(CheckpointError, match="other observations, those of: 4 players"):
        learner(SOLO, start=start)


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
def test_all_modules_train_but_not_together_with_a_solo_game():
    modules = an.GameConfig(modules=["doomsday", "pioneers", "guardians"])
    with learner(modules) as ppo:
        assert ppo.advance()["ppo/entropy"] > 0
    assert ppo.checkpoint().games[0].stand_ins == list(modules.stand_ins)
    with pytest.raises(an.ConfigError, match="cannot learn these together"):
        learner(modules, SOLO)


@pytest.mark.parametrize("keys", [{}, {"category_weight": 0.0}, {"discount": 0.99}])
def test_a_checkpoint_says_whether_its_critic_has_learned_the_scores(keys):
    batch = an.BatchEnv(TWO, 1)
    with learner(TWO, settings=keys) as ppo:
        agent = ppo.agent()
    if keys:
        with pytest.raises(an.AnachronyError, match="has not learned to predict scores"):
            agent.values(batch)
    else:
        assert agent.values(batch).shape == (1, 4)


def test_a_run_resumes_on_another_device(tiny, tmp_path, monkeypatch):
    def advance(self, usual=PPO.advance):
        if self.rounds == 1:
            signal.raise_signal(signal.SIGINT)
        return usual(self)

    def train(out, device, **options):
        config = training.load_config(tiny, **{"steps": 600, "ppo.device": device})
        return training.train(config, tmp_path / out, quiet=True, **options)

    with monkeypatch.context() as patch:
        patch.setattr(PPO, "advance", advance)
        with pytest.raises(KeyboardInterrupt):
            train("moved", "cpu")
    half_way = Checkpoint.load(tmp_path / "moved").weights["policy.bias"]
    # Without a GPU, "auto" is the CPU again, so the layers are made to take a GPU's route.
    with monkeypatch.context() as patch:
        patch.setattr(sparse, "suits", lambda weight: False)
        moved = train("moved", "auto", resume=True)
    unbroken = train("unbroken", "cpu")
    assert moved.steps == unbroken.steps
    found, expected = (Checkpoint.load(r.folder).weights["policy.bias"] for r in (moved, unbroken))
    assert np.linalg.norm(found - expected) < 0.1 * np.linalg.norm(half_way - expected)


def test_a_missing_device_is_refused():
    with pytest.raises(an.ConfigError, match="no such device as cuda:99"):
        learner(TWO, settings={"device": "cuda:99"})
