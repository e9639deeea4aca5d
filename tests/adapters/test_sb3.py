import pickle
import random
import runpy
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecCheckNan

import agents
import anachrony_env as an
from agents.checkpoint import CheckpointError
from agents.sb3 import SB3Agent
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.rules.first_encoding import OPTIONS as FIRST_OPTIONS
from anachrony_env.soak import all_configs
from tests.adapters.tables import DUEL, FULL, SOLO
from tests.games import quiet_config

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {"n_steps": 16, "batch_size": 16, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}


def trained(env, steps=32):
    return MaskablePPO("MlpPolicy", env, seed=0, **SMALL).learn(steps)


@pytest.fixture(scope="module")
def model():
    return trained(VecCheckNan(AnachronyVecEnv(2, FULL), raise_exception=True))


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model.zip")
    return tmp_path / "model.zip"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("config", [SOLO, FULL])
def test_sb3s_checker_passes(config):
    check_env(gymnasium.make("Anachrony/Seat-v0", config=config, illegal="forfeit"))


def test_maskable_ppo_takes_the_envs_name():
    assert trained("Anachrony/Solo-v0").num_timesteps == 32


def test_maskable_ppo_trains_in_spawned_processes():
    name = "anachrony_env:Anachrony/Seat-v0"
    make = partial(gymnasium.make, name, config=DUEL, opponents=agents.load("random"))
    env = SubprocVecEnv([make], start_method="spawn")
    try:
        assert trained(env).num_timesteps == 32
    finally:
        env.close()


@pytest.mark.parametrize("native", [False, True])
def test_plain_ppo_is_pointed_to_maskable_ppo(native):
    env = AnachronyVecEnv(2, SOLO) if native else gymnasium.make("Anachrony/Solo-v0")
    with pytest.raises(an.IllegalActionError, match="use MaskablePPO"):
        PPO("MlpPolicy", env, seed=0, **SMALL).learn(32)


def test_the_vec_env_keeps_sb3s_conventions():
    env = AnachronyVecEnv(3, SOLO)
    env.seed(1)
    first = env.reset()
    assert not np.array_equal(env.reset(), first)
    env.seed(1)
    assert np.array_equal(env.reset(), first)
    assert np.array_equal(env.env_method("action_masks", indices=2), env.action_masks()[2:])
    assert not env.has_attr("missing")
    with pytest.raises(an.AnachronyError, match="all the games"):
        env.env_method("set_opponents", None, indices=0)
    dones = np.zeros(3, bool)
    while not dones.any():
        _, _, dones, infos = env.step(env.action_masks().argmax(1))
    assert ["terminal_observation" in info for info in infos] == dones.tolist()


def test_a_loaded_agent_plays_as_its_model_in_games_and_batches(model, saved):
    agent = pickle.loads(pickle.dumps(agents.load(saved)))
    batch = an.BatchEnv(FULL, 4)
    out = batch.reset()
    for _ in range(30):
        seen = UnitScale(FULL)(out.observations)
        expected, _ = model.predict(seen, deterministic=True, action_masks=out.masks)
        assert agent.act_batch(batch).tolist() == expected.tolist()
        assert agent.act(batch.game(0)) == expected[0]
        out = batch.step(batch.random_actions())
    assert sum(agent.action_values(batch.game(0)).values()) == pytest.approx(1)
    assert not agent.act_batch(batch, np.zeros(4, bool)).any()


def test_a_measurement_asks_a_model_for_batches(saved):
    agent, sizes = agents.load(saved), []
    logits = agent.evaluator.logits
    agent.evaluator.logits = lambda rows, masks: sizes.append(len(rows)) or logits(rows, masks)
    assert len(agents.study(agent, config=FULL, games=3).games) == max(sizes) == 3


def test_loading_leaves_the_processs_random_state_alone(saved):
    def states():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before = states()
    agents.load(saved)
    assert states() == before


def test_a_copy_of_a_live_model_stays_frozen():
    model, game = trained(AnachronyVecEnv(2, DUEL)), an.Game(DUEL, 0)
    frozen = SB3Agent(model)
    before = frozen.action_values(game)
    model.learn(32)
    assert frozen.action_values(game) == before != SB3Agent(model).action_values(game)


def test_another_game_is_refused(saved):
    with pytest.raises(CheckpointError, match="does not fit this game"):
        agents.load(saved).act(an.Game(SOLO, 0))


def test_other_files_are_refused(saved, tmp_path):
    (tmp_path / "text.zip").write_text("hello")
    with zipfile.ZipFile(saved) as whole, zipfile.ZipFile(tmp_path / "part.zip", "w") as part:
        part.writestr("data", whole.read("data"))
    PPO("MlpPolicy", AnachronyVecEnv(2, SOLO), **SMALL).save(tmp_path / "plain.zip")
    MaskablePPO("MlpPolicy", "CartPole-v1", **SMALL).save(tmp_path / "pole.zip")
    for name, message in {
        "missing": "no such file",
        "text": "not a checkpoint that SB3 saved",
        "part": "MaskablePPO cannot load it",
        "plain": "expected a model of MaskablePPO",
        "pole": "not trained on Anachrony",
    }.items():
        with pytest.raises(CheckpointError, match=rf"{name}\.zip.*{message}"):
            SB3Agent(tmp_path / f"{name}.zip")


@pytest.mark.parametrize(
    ("example", "options", "config", "said"),
    [
        ("sb3_solo", {}, SOLO, "mean score"),
        ("sb3_features", {}, SOLO, "mean score"),
        ("sb3_self_play", {"generations": 2}, DUEL, "generation 2: mean lead over greedy"),
    ],
)
def test_the_examples_train_and_evaluate_alike_twice(
    example, options, config, said, tmp_path, capsys
):
    out, results = str(tmp_path / "model.zip"), []
    for _ in range(2):
        main = runpy.run_path(str(EXAMPLES / f"{example}.py"))["main"]
        main(steps=1, games=2, out=out, **options)
        opinions = agents.load(out).action_values(an.Game(config, 0))
        results.append((capsys.readouterr().out.splitlines()[-1], opinions))
    assert said in results[0][0]
    assert results[0] == results[1]
    game = an.Game(config, 0)
    assert agents.load(out).act(game) in game.legal_actions()


def test_a_models_space_is_enough_to_tell_which_game_it_fits():
    configs = {config.option_bits: config for config in all_configs()}
    layouts = {an.layout(config).fields: config for config in configs.values()}
    assert len({UnitScale(config).fingerprint for config in layouts.values()}) == len(layouts)
    first = {an.layout(c).fields for bits, c in configs.items() if not bits >> len(FIRST_OPTIONS)}
    assert len({fields[-1].stop for fields in first}) == len(first) > 30


def test_a_game_with_other_observations_of_the_same_size_is_refused(tmp_path):
    drafted = quiet_config(players=2, variants=["alternate_timeline", "starting_asset_draft"])
    chronossus = an.GameConfig(players=1, opponent="chronossus")
    for own, other, marked in [
        (chronossus, drafted, 1),
        (drafted, chronossus, 1),
        (drafted, chronossus, 0),
    ]:
        env = AnachronyVecEnv(2, own)
        if not marked:  # as in the first release
            del env.observation_space.anachrony_layout
        MaskablePPO("MlpPolicy", env, **SMALL).save(tmp_path / "model.zip")
        agent = agents.load(tmp_path / "model.zip")
        agent.check(own)
        with pytest.raises(CheckpointError, match="does not fit this game"):
            agent.check(other)
