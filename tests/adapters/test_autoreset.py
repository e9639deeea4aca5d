"""The native vector envs in each of Gymnasium's autoreset modes."""

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics

import anachrony_env as an
from tests.adapters.tables import DUEL, FULL, SOLO, any_legal, vector_env


def steps(env, count):
    """Random moves, with the resets that a user of the disabled mode makes."""
    rng, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    for _ in range(count):
        step = _, _, over, cut, info = env.step(any_legal(info["action_mask"], rng))
        yield step
        if env.metadata["autoreset_mode"] is AutoresetMode.DISABLED and (over | cut).any():
            _, info = env.reset(options={"reset_mask": over | cut})


@pytest.mark.parametrize("config", [SOLO, FULL])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED])
def test_an_ending_is_shown_in_place_and_each_return_is_the_score(config, mode):
    env = RecordEpisodeStatistics(vector_env(config, autoreset_mode=mode, reward="score_delta"))
    games, ended, before = env.unwrapped._games, 0, np.zeros(4, bool)
    for observations, rewards, over, cut, info in steps(env, 250):
        assert "final_obs" not in info
        assert not cut.any()
        assert np.array_equal(info["action_mask"].any(1), ~over)
        for row, seat in enumerate(info["seat"]):
            game = games.batch.game(row)
            assert game.is_over == over[row]
            assert np.array_equal(observations[row], games.scale(game.observe(seat)))
            assert not before[row] or game.era <= 1
            if over[row]:
                assert info["episode"]["r"][row] == info["score"][row] == game.scores()[seat]
        if mode is AutoresetMode.NEXT_STEP:
            assert not rewards[before].any()
        ended, before = ended + over.sum(), over
    assert ended >= 8


def test_the_next_step_ignores_the_action_of_a_game_that_has_ended():
    env = vector_env(autoreset_mode="NextStep", illegal="forfeit")
    masks = env.reset(seed=0)[1]["action_mask"]
    _, rewards, over, _, info = env.step([masks[0].argmin(), *masks[1:].argmax(1)])
    assert (rewards[0], over.tolist()) == (-1, [True, False, False, False])
    assert not info["action_mask"][0].any()
    _, rewards, over, _, info = env.step([-1, *info["action_mask"][1:].argmax(1)])
    assert not rewards.any()
    assert not over.any()
    assert info["action_mask"].any(1).all()


def test_a_disabled_env_asks_for_its_reset_and_changes_nothing():
    env = vector_env(autoreset_mode="disabled", max_episode_steps=1)
    env.step(env.reset(seed=0)[1]["action_mask"].argmax(1))
    env.reset(options={"reset_mask": [True, True, False, True]})
    before = env._games.batch.states.copy()
    with pytest.raises(ResetNeeded, match="game 2 has ended"):
        env.step(env.action_masks().argmax(1))
    assert np.array_equal(env._games.batch.states, before)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_partial_reset_leaves_the_other_games_and_follows_its_seed(mode):
    chosen, dealt = np.array([False, True, True, False]), []
    for count in (3, 9):
        env = vector_env(autoreset_mode=mode)
        *_, (before, *_) = steps(env, count)
        after, _ = env.reset(seed=5, options={"reset_mask": chosen})
        assert np.array_equal((after != before).any(1), chosen)
        dealt.append(after[chosen])
    assert np.array_equal(*dealt)
    with pytest.raises(an.AnachronyError, match="reset_mask must be 4 bools"):
        env.reset(options={"reset_mask": np.array([0, 1, 1, 0])})


def test_gymnasiums_observation_wrappers_take_the_next_step_mode():
    env = NormalizeObservation(vector_env(SOLO, autoreset_mode=AutoresetMode.NEXT_STEP))
    seen = list(steps(env, 150))
    assert min(step[0].min() for step in seen) < 0
    assert any(step[2].any() for step in seen)


def test_the_mode_belongs_to_one_env_and_is_checked():
    assert vector_env(autoreset_mode="next_step").autoreset_mode is AutoresetMode.NEXT_STEP
    assert vector_env(DUEL).metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    with pytest.raises(an.ConfigError, match="did you mean 'next_step'"):
        vector_env(autoreset_mode="next")
