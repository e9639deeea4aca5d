import copy
import json
import pickle
import sys
from collections import Counter

import numpy as np
import pettingzoo
import pygame
import pytest
from pettingzoo import test as zoo
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

import anachrony_env as an
from anachrony_env.render import table_text

pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation (is not|space for)", "ignore:Action mask", "ignore:this game uses stand-in"
)
EVERYTHING = {
    "players": 3,
    "modules": ("doomsday", "pioneers", "guardians"),
    "variants": ("alternate_timeline", "starting_asset_draft"),
}
TABLES = [{"players": 1}, {"players": 2}, {"players": 4, "board_side": "B"}, EVERYTHING]


def started(seed=0, **options):
    env = an.env(**{"backend": "numba", "players": 2, **options})
    env.reset(seed=seed)
    return env


def play(env, steps=2**63, seed=0):
    """Random moves. Returns what `last()` gave at each turn."""
    rng, seen = np.random.default_rng(seed), []
    for agent in env.agent_iter(steps):
        observation, reward, terminated, _, _ = env.last()
        seen.append((agent, observation["observation"].tobytes(), reward, terminated))
        env.step(None if terminated else rng.choice(np.flatnonzero(observation["action_mask"])))
    return seen


@pytest.mark.parametrize("backend", ["python", "numba"])
@pytest.mark.parametrize("options", TABLES)
def test_pettingzoos_own_checks_pass(options, backend):
    zoo.api_test(an.env(backend=backend, reward="score_delta", **options), num_cycles=15)
    zoo.seed_test(lambda: an.env(backend=backend, **options), num_cycles=15)
    env = an.env(backend=backend, illegal="forfeit", **options)
    check_state_space(env)
    check_state(env, 10)


def test_the_api_test_passes_over_whole_games():
    zoo.api_test(an.env(backend="numba"), num_cycles=1000)
    zoo.api_test(an.raw_env(players=2, backend="numba"), num_cycles=1000)


def test_it_is_registered():
    env = pettingzoo.make("aec", "anachrony_v0", players=3)
    assert env.possible_agents == ["player_0", "player_1", "player_2"]


def test_keywords_change_a_given_config():
    config = an.GameConfig(players=2, board_side="B")
    assert an.env(config=config, players=3).config == config.replace(players=3)


def test_a_seed_names_the_same_game_as_in_game():
    env = started(seed=7)
    assert bytes(env.unwrapped.game.state) == bytes(an.Game(env.config, seed=7).state)


def test_resets_without_a_seed_follow_from_the_last_seed():
    first, second = started(seed=3), started(seed=3)
    first.reset()
    second.reset()
    assert first.game.seed == second.game.seed != 3


@pytest.mark.parametrize("players", [1, 4])
@pytest.mark.parametrize("reward", ["win", "rank", "margin", "score_delta"])
def test_the_rewards_from_last_sum_to_the_games_result(reward, players):
    env, totals = started(players=players, reward=reward), Counter()
    for agent, _, earned, terminated in play(env):
        totals[agent] += earned
        assert earned == 0 or terminated or reward == "score_delta"
    expected = env.game.scores()[:players] if reward == "score_delta" else env.game.rewards(reward)
    assert [totals[agent] for agent in env.possible_agents] == pytest.approx(expected)


def test_only_the_agent_to_move_has_legal_actions():
    env = started(players=4)
    for agent in env.agents:
        legal = np.flatnonzero(env.observe(agent)["action_mask"]).tolist()
        assert legal == (env.game.legal_actions() if agent == env.agent_selection else [])


def test_the_state_joins_every_players_observation():
    env = started(players=3)
    play(env, 40)
    for agent, part in zip(env.agents, np.split(env.state(), 3), strict=True):
        assert (part == env.observe(agent)["observation"]).all()


@pytest.mark.parametrize("action", [0, -1, 10**6, 1.5, None, "pas"])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env, untouched = started(reward="score_delta"), started(reward="score_delta")
    with pytest.raises(an.IllegalActionError, match="legal for seat"):
        env.step(action)
    assert play(env) == play(untouched)


def test_a_forfeit_ends_the_game_and_the_offender_loses():
    env = started(players=3, illegal="forfeit")
    offender = env.agent_selection
    with pytest.raises(an.IllegalActionError):
        env.step(1.5)
    env.step(an.action_id("pass"))
    assert env.rewards == {agent: -1 if agent == offender else 0.5 for agent in env.agents}
    assert all(env.terminations.values())
    assert not any(env.truncations.values())
    assert not env.observe(offender)["action_mask"].any()
    assert len(play(env)) == 3


@pytest.mark.parametrize("steps", [0, 30, -2])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_continues_identically(duplicate, steps):
    env = started(reward="score_delta")
    play(env, steps % len(play(started())))
    twin = duplicate(env)
    assert play(twin, seed=1) == play(env, seed=1)
    env.reset()
    twin.reset()
    assert play(twin) == play(env)


def test_a_game_starts_from_a_position():
    source = started(seed=5)
    play(source, 30)
    env = started()
    env.reset(options={"position": source.game.to_json(), "unknown": 1})
    assert play(env) == play(source)


def test_a_seed_redraws_a_positions_future():
    env = started()
    position, endings = env.game.to_json(), set()
    for seed in (1, 1, 2):
        env.reset(seed=seed, options={"position": position})
        endings.add(play(env)[-1])
    assert len(endings) == 2


def test_a_position_that_does_not_fit_is_refused_and_the_game_goes_on():
    env, finished = started(), started()
    whole = play(finished)
    for position, cause in [
        (an.Game(an.GameConfig(players=3), seed=0).to_json(), "players=3"),
        (finished.game.to_json(), "finished"),
        (json.dumps([]), "."),
    ]:
        with pytest.raises(an.PositionError, match=cause):
            env.reset(options={"position": position})
    assert play(env) == whole


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"player": 2}, "players"),
        ({"reward": "marginn"}, "margin"),
        ({"illegal": "forfit"}, "forfeit"),
        ({"render_mode": "ascii"}, "ansi"),
        ({"backend": "numpa"}, "numba"),
    ],
)
def test_a_misspelt_option_names_the_nearest(options, hint):
    with pytest.raises(an.ConfigError, match=f"did you mean '{hint}'"):
        an.env(**options)


def test_calls_out_of_order_are_refused():
    env = an.env()
    for call in (env.last, env.agent_iter, env.state, env.render, lambda: env.step(0)):
        with pytest.raises(AssertionError, match="reset"):
            call()
    with pytest.raises(AttributeError, match="before reset"):
        _ = env.agents
    env.reset()
    with pytest.raises(AssertionError, match="need to call step"):
        list(env.agent_iter())


def test_pettingzoos_render_test_passes(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    zoo.render_test(lambda **options: an.env(players=1, **options))


def test_human_mode_opens_a_window_and_close_shuts_it(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = started(render_mode="human")
    assert len(np.unique(pygame.surfarray.array3d(pygame.display.get_surface()))) > 100
    env.close()
    assert not pygame.display.get_init()


def test_human_mode_prints_the_table_where_it_cannot_draw(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    env = started(render_mode="human")
    assert capsys.readouterr().out.strip() == table_text(env.game)
    with pytest.raises(an.AnachronyError, match=r"anachrony\[render\]"):
        started(render_mode="rgb_array").render()
