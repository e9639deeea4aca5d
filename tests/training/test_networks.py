"""A user's own network, the `features` observation, and the games that a network can play."""

import pickle
import shutil
import signal
import subprocess
import sys
import warnings
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint, CheckpointError, UnfamiliarGameWarning
from anachrony_env.config import MODULES, OPPONENTS, VARIANTS
from tests.training.networks import network_output
from training.learner import Setup
from training.ppo import Settings, create
from training.ppo.learner import PPO

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
SAMPLE = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"
TWO = an.GameConfig(2)
SOLOS = [an.GameConfig(1, opponent=opponent) for opponent in OPPONENTS]


def learner(*games, start=None, positions=(), pool=None, **settings):
    small = {"hidden": [64], "device": "cpu", "num_games": 8, "rollout": 8}
    settings = Settings(**small | settings, positions=[*map(str, positions)])
    return closing(create(settings, Setup(games, 10**6, start=start, pool=pool or training.Pool())))


def midgame(config, observation):
    batch = an.BatchEnv(config, 5, observation=observation)
    for _ in range(50):
        out = batch.step(batch.random_actions())
    return out.observations, out.masks


@pytest.fixture(scope="module")
def config(tiny, mine):
    file = tiny.with_name("own.toml")
    keys = '[ppo]\nnetwork = "mine:Net"\nobservation = "features"\nreward = "mine.py:lead"'
    file.write_text(tiny.read_text().replace("[ppo]", keys))
    return training.load_config(file, steps=500)


@pytest.fixture(scope="module")
def run(config, tmp_path_factory):
    return training.train(config, tmp_path_factory.mktemp("own"), quiet=True).folder


def test_a_run_of_ones_own_network_resumes_exactly(config, run, tmp_path, monkeypatch):
    def advance(self, usual=PPO.advance):
        if self.rounds == 1:
            signal.raise_signal(signal.SIGINT)
        return usual(self)

    with monkeypatch.context() as patch:
        patch.setattr(PPO, "advance", advance)
        with pytest.raises(KeyboardInterrupt):
            training.train(config, tmp_path, quiet=True)
    half_way = Checkpoint.load(tmp_path).weights
    stored = training.load_config(tmp_path / "config.toml", threads=2)
    training.train(stored, tmp_path, resume=True, quiet=True)
    end = Checkpoint.load(run).weights
    np.testing.assert_equal(Checkpoint.load(tmp_path).weights, end)
    assert all((half_way[name] != end[name]).any() for name in ("policy.bias", "value.bias"))


def test_its_checkpoint_plays_only_when_the_class_is_named(run, mine, tmp_path):
    agent = pickle.loads(pickle.dumps(agents.load(run, network=f"{mine}:Net")))
    game = an.Game(TWO, 0)
    assert agent.act(game) == agent.act_batch(an.BatchEnv.from_games([game]))[0]
    assert agents.TreeSearch(agent, 4, reward="win").act(game) in game.legal_actions()

    (tmp_path / "marks.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    replace(agent.checkpoint, network=f"{tmp_path}/marks.py:Net").save(tmp_path / "x.safetensors")
    with pytest.raises(CheckpointError, match=r"pass network='.*marks.py:Net'"):
        agents.load(tmp_path / "x.safetensors")
    assert not (tmp_path / "ran").exists()
    with pytest.raises(CheckpointError, match=r"not hold the weights of Bigger.*more.weight"):
        agents.load(run, network=f"{mine}:Bigger")
    with pytest.raises(CheckpointError, match="holds the built-in network"):
        agents.load(SAMPLE, network=f"{mine}:Net")


def test_its_checkpoint_can_be_an_opponent_if_the_class_is_named(run, tiny, mine, tmp_path):
    def train(project, opponent, **options):
        keys = f"'{opponent}'", f"[evaluation]\nopponent = '{opponent}'"
        text = tiny.read_text().replace('"random"', keys[0]).replace("[evaluation]", keys[1])
        (project / "next.toml").write_text(text)
        config = training.load_config(project / "next.toml", steps=200)
        return training.train(config, project / "out", quiet=True, **options)

    project = tmp_path / "a,b=1"
    shutil.copytree(run, project / "old")
    shutil.copy(mine, project / "rival_net.py")
    with pytest.raises(CheckpointError, match=",network=CLASS"):
        train(project, "old")
    opponent = "old,network=rival_net:Net,label=Old"
    assert {row.opponent for row in train(project, opponent).paths} == {"Old"}
    project = project.rename(tmp_path / "moved")
    assert train(project, opponent, resume=True).steps >= 200


def test_it_can_be_fine_tuned(run, mine):
    start = Checkpoint.load(run)
    with learner(TWO, start=start, network=f"{mine}:Net", observation="features") as ppo:
        np.testing.assert_equal(ppo.checkpoint().weights, start.weights)
    with pytest.raises(CheckpointError, match=r"set ppo\.network"):
        learner(TWO, start=start, observation="features")
    with pytest.raises(CheckpointError, match=r'set ppo\.observation = "features"'):
        learner(TWO, start=start, network=f"{mine}:Net", observation="raw")


@pytest.mark.parametrize(
    ("key", "name", "message"),
    [
        ("network", "Missing", "has no class 'Missing'"),
        ("network", "OneValue", r"must return two tensors.*\(2, 4\)"),
        ("reward", "flat", "flat must return a number for each seat"),
    ],
)
def test_code_that_cannot_be_used_is_refused_at_once(mine, key, name, message):
    with pytest.raises(an.AnachronyError, match=message):
        learner(TWO, **{key: f"{mine}:{name}"})


@pytest.mark.parametrize("network", [None, "Net"])
def test_moves_and_rounds_without_a_decision_of_the_learner_pass(mine, network):
    options = {"num_games": 1, "rollout": 1, "minibatch": 2, "pool": training.Pool(past_share=1.0)}
    with learner(an.GameConfig(4), network=network and f"{mine}:{network}", **options) as ppo:
        updated = ["ppo/entropy" in ppo.advance() for _ in range(30)]
    assert 0 < sum(updated) <= ppo.steps < 30


def test_a_reward_function_replaces_the_outcome(mine):
    with learner(TWO, reward=f"{mine}:nothing", gae_lambda=1.0, rollout=400, num_games=1) as ppo:
        played = ppo.worker.play(*ppo.jobs(np.random.default_rng(0)))
    assert len(played.finished)
    assert played.returns[0, 0] == 0 != played.returns[0, 1:].sum()


def test_games_start_from_the_given_positions_and_resume(tmp_path):
    for players in (2, 3):
        game = an.Game(an.GameConfig(players), 0)
        while game.era < 6:
            game.step(game.legal_actions()[0])
        game.save(tmp_path / f"{players}.json")
    options = {"positions": [tmp_path], "position_share": 0.5, "rollout": 150}
    with learner(TWO, observation="features", **options) as ppo:
        played = ppo.collect(np.random.default_rng(0))
        seen = [batch.samples.packed(ppo.network.packing).arrays()[0] for batch in played]
        eras = [ppo.network.layout.view(observations, "table.era") for observations in seen]
        assert [era.min() for era in eras] == [1, 6]
        assert len(played[1].finished)
        ppo.advance()
        with learner(TWO, observation="features", **options) as resumed:
            resumed.restore(ppo.snapshot())
            for each in (ppo, resumed):
                each.advance()
            np.testing.assert_equal(resumed.checkpoint().weights, ppo.checkpoint().weights)
    with pytest.raises(an.AnachronyError, match="absent"):
        learner(TWO, positions=[tmp_path / "absent.json"])


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_a_stored_policy_evaluates_as_its_network_does(observation):
    with learner(an.GameConfig(3), observation=observation, learning_rate=0.01) as ppo:
        ppo.advance()
    agent, seen = ppo.agent(), midgame(an.GameConfig(3), observation)
    assert isinstance(agent, agents.Evaluator)
    (logits, values), expected = agent.evaluate(*seen), network_output(ppo.network, *seen)
    logs = torch.tensor(np.where(seen[1], logits, -np.inf)).log_softmax(1)[seen[1] == 1]
    torch.testing.assert_close(logs, expected[0], rtol=1e-3, atol=1e-4)
    outputs = expected[1].detach().numpy()
    others = outputs[:, 11:13] if observation == "features" else -outputs[:, [0, 0]] / 2
    np.testing.assert_allclose(values, np.c_[outputs[:, 0], others, np.zeros(5)], atol=1e-4)
    with learner(TWO, observation=observation, start=ppo.checkpoint()) as tuned:
        np.testing.assert_allclose(tuned.agent().evaluate(*seen)[0], logits, atol=1e-4)


def test_on_features_one_network_learns_any_mix_and_plays_any_game_without_torch(tmp_path):
    with learner(*SOLOS, an.GameConfig(4, modules=["pioneers"]), observation="features") as ppo:
        ppo.advance()
    ppo.checkpoint().save(tmp_path / "weights.safetensors")
    everything = an.GameConfig(2, modules=MODULES, variants=VARIANTS)
    game = an.Game(everything, 0)
    with pytest.warns(UnfamiliarGameWarning):
        assert agents.load(tmp_path).act(game) in game.legal_actions()
    code = (
        "import sys; sys.modules['torch'] = None\n"
        "import agents, anachrony_env as an\n"
        "agents.TreeSearch(agents.load(sys.argv[1]), 4).act(an.Game(an.GameConfig(1), 0))"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


@pytest.mark.parametrize("source", [SAMPLE, "champion"])
def test_a_network_plays_another_number_of_players_with_a_warning(source):
    agent, game = agents.load(source), an.Game(an.GameConfig(3), 0)
    trained = Checkpoint.of("policy", {}, [TWO, an.GameConfig(4)]).games
    agent = type(agent)(replace(agent.checkpoint, games=trained))
    with warnings.catch_warnings(action="error"):
        agent.check(TWO)
    with pytest.warns(UnfamiliarGameWarning, match="other numbers of players"):
        assert agent.act(game) in game.legal_actions()


def test_raw_observations_are_compared_by_their_fields_and_not_their_size():
    guardians, pioneers = (TWO.replace(modules=[name]) for name in ("guardians", "pioneers"))
    small, large = sorted([guardians, pioneers], key=lambda config: an.layout(config).size)
    checkpoint = Checkpoint.of("policy", {}, [large])
    assert [checkpoint.fits(config) for config in (large, TWO, small)] == [True, True, False]
    size = {"observation_size": an.layout(small).size}
    assert not replace(checkpoint, games=(checkpoint.games[0].model_copy(update=size),)).fits(small)


def test_more_games_and_opponents_than_rows_are_all_met():
    games = [TWO.replace(components={"buildings.101.vp": vp}) for vp in range(1, 9)]
    pool = training.Pool("random", "random", "random", agents_share=0.6, past_share=0.3)
    with learner(*games, num_games=2, rollout=400, pool=pool) as ppo:
        rounds = [ppo.collect(np.random.default_rng(seed)) for seed in range(3)]
        (first,) = map(ppo.worker.play, ppo.jobs(np.random.default_rng(0)))
        batch = ppo.worker.new_batch(*ppo.batches)
    assert {batch.game(slot).config for slot in set(first.decisions.slots.tolist())} == set(games)
    met = {opponent for played in rounds for each in played for opponent in each.finished[:, 0]}
    assert met >= {-1, 1, 2, 3}
