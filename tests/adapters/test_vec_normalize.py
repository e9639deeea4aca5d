"""A model that was trained under `VecNormalize` plays with its statistics, or not at all."""

import pickle

import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import agents
import anachrony_env as an
from agents import sb3
from agents.checkpoint import CheckpointError
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from anachrony_env.adapters.scaling import UnitScale
from tests.adapters.tables import DUEL, SOLO


def trained(env, file):
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=64, n_epochs=1, seed=0).learn(64)
    model.save(file)
    return model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("normalised")


@pytest.fixture(scope="module")
def model(folder):
    model = trained(VecNormalize(AnachronyVecEnv(2, SOLO), clip_obs=3), folder / "bare.zip")
    model.env.save(folder / "statistics.pkl")
    sb3.save(model, folder / "whole.zip")
    return model


def test_every_way_to_give_the_statistics_plays_the_models_moves(model, folder):
    players = [
        sb3.SB3Agent(model),
        agents.load(folder / "whole.zip"),
        agents.load(folder / "bare.zip", vec_normalize=folder / "statistics.pkl"),
        sb3.SB3Agent(MaskablePPO.load(folder / "whole.zip"), vec_normalize=model.env),
    ]
    players.append(pickle.loads(pickle.dumps(players[1])))
    batch, differences = an.BatchEnv(SOLO, 4), 0
    out = batch.reset()
    for _ in range(30):
        seen = UnitScale(SOLO)(out.observations)
        wanted, unaware = (
            model.predict(each, deterministic=True, action_masks=out.masks)[0].tolist()
            for each in (model.env.normalize_obs(seen), seen)
        )
        assert [player.act_batch(batch).tolist() for player in players] == [wanted] * 5
        differences += wanted != unaware
        out = batch.step(batch.random_actions())
    assert differences > 10


def test_without_them_it_is_refused(model, folder):
    for source in (folder / "bare.zip", MaskablePPO.load(folder / "bare.zip")):
        with pytest.raises(CheckpointError, match=r"normalised observations.*vec_normalize="):
            sb3.SB3Agent(source)


def test_a_file_that_cannot_tell_is_refused_until_the_user_does(model, folder, tmp_path):
    MaskablePPO.load(folder / "bare.zip", AnachronyVecEnv(2, SOLO)).save(tmp_path / "again.zip")
    with pytest.raises(CheckpointError, match="pass vec_normalize=False"):
        agents.load(tmp_path / "again.zip")
    agents.load(f"{tmp_path / 'again.zip'},vec_normalize=false").check(SOLO)


@pytest.mark.filterwarnings("error")
def test_normalised_rewards_need_no_statistics(tmp_path):
    trained(VecNormalize(AnachronyVecEnv(2, SOLO), norm_obs=False), tmp_path / "model.zip")
    game = an.Game(SOLO, 0)
    assert agents.load(tmp_path / "model.zip").act(game) in game.legal_actions()


def test_wrong_statistics_are_refused(model, folder, tmp_path):
    trained(AnachronyVecEnv(2, SOLO), tmp_path / "plain.zip")
    for file, given, message in [
        (folder / "bare.zip", VecNormalize(AnachronyVecEnv(1, DUEL)), "of another game"),
        (folder / "bare.zip", tmp_path / "absent.pkl", "not a file that VecNormalize saved"),
        (folder / "bare.zip", 3, "expected a VecNormalize"),
        (tmp_path / "plain.zip", model.env, "not trained under VecNormalize"),
    ]:
        with pytest.raises(CheckpointError, match=message):
            agents.load(file, vec_normalize=given)
