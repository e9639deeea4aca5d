"""Every interface shows the features observation on request."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import agents
import anachrony_env as an
from anachrony_env.adapters.levels import Levels
from anachrony_env.adapters.sb3 import AnachronyVecEnv, LevelsExtractor

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")
LAYOUT = an.layout(an.GameConfig(), "features")


def unit(values):
    low = LAYOUT.low.astype(np.float64)
    return np.sqrt((values - low) / (LAYOUT.high - low))


def test_the_aec_env_shows_each_seats_features():
    env = an.env(players=2, modules=["pioneers"], observation="features")
    env.reset(seed=1)
    for agent in env.agent_iter(60):
        seen = env.observe(agent)
        assert env.observation_space(agent).contains(seen)
        assert (seen["observation"] == env.game.observe(env.game.seat, "features")).all()
        env.step(env.action_space(agent).sample(seen["action_mask"]))
    assert env.state_space.contains(env.state())
    assert env.state().shape == (2 * LAYOUT.size,)


def test_the_parallel_env_shows_each_seats_features():
    env = an.parallel_env(players=3, observation="features")
    seen, _ = env.reset(seed=1)
    assert (seen["player_2"]["observation"] == env.game.observe(2, "features")).all()


def test_a_gymnasium_env_scales_the_features():
    env = gymnasium.make("Anachrony/Solo-v0", opponent="chronossus", observation="features")
    seen, _ = env.reset(seed=1)
    assert np.allclose(seen, unit(env.unwrapped.game.observe(0, "features")))


def test_a_vector_env_shows_features_to_the_learner_and_at_the_end():
    rival = agents.load("champion-v1")  # it does not read the features
    envs = gymnasium.make_vec(
        "Anachrony/Seat-v0", 2, players=2, opponents=rival, observation="features"
    )
    seen, info = envs.reset(seed=1)
    while "final_obs" not in info:
        assert envs.observation_space.contains(seen)
        seen, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert {last.shape for last in info["final_obs"] if last is not None} == {(LAYOUT.size,)}


@pytest.mark.parametrize(
    "make", [an.env, an.parallel_env, lambda **options: AnachronyVecEnv(2, **options)]
)
def test_an_unknown_observation_is_refused(make):
    with pytest.raises(an.ConfigError, match=r"observation.*feature"):
        make(observation="feature")


def test_the_extractor_gives_the_levels_of_every_possible_value():
    space = AnachronyVecEnv(1, observation="features").observation_space
    values = np.clip(np.arange(-128, 128)[:, None], LAYOUT.low, LAYOUT.high).astype(np.int8)
    seen = torch.tensor(unit(values), dtype=torch.float32)
    assert torch.equal(LevelsExtractor(space)(seen), Levels(LAYOUT)(torch.from_numpy(values)))


def test_the_extractor_refuses_the_raw_observation():
    with pytest.raises(an.ConfigError, match='observation="features"'):
        LevelsExtractor(AnachronyVecEnv(1).observation_space)


def test_a_model_of_features_plays_other_games_as_sb3_would(tmp_path):
    env = AnachronyVecEnv(2, players=1, observation="features")
    options = {"features_extractor_class": LevelsExtractor}
    model = MaskablePPO("MlpPolicy", env, n_steps=4, batch_size=8, policy_kwargs=options, seed=0)
    model.learn(8).save(tmp_path / "mine.zip")
    agent = agents.load(tmp_path / "mine.zip")
    batch = an.BatchEnv(an.GameConfig(players=3, modules=["doomsday"]), 6, observation="features")
    for _ in range(20):
        out = batch.observe()
        seen = unit(out.observations).astype(np.float32)
        expected, _ = model.predict(seen, action_masks=out.masks, deterministic=True)
        assert agent.act_batch(batch).tolist() == expected.tolist()
        assert agent.act(batch.game(0)) == expected[0]
        batch.step(batch.random_actions())
    own = model.policy.predict_values(torch.from_numpy(seen)).detach().numpy()
    _, values = agent.evaluate(out.observations, out.masks)
    assert np.allclose(values, own * [1, -0.5, -0.5, 0], atol=1e-6)
