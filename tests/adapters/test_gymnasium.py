import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import agents
import anachrony_env as an
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.backend.batch_loops import FIRST_BATCH_SEED
from anachrony_env.render import table_text
from tests.adapters.tables import DUEL, FULL, SOLO, Cheat, Spy, any_legal


def make(config=DUEL, **options):
    name = "Solo" if config.players == 1 else "Seat"
    return gymnasium.make(f"Anachrony/{name}-v0", config=config, **{"backend": "numba", **options})


def play(env, seed=None, steps=10_000):
    """Random moves. Returns the observations, the total reward and the last info."""
    rng, total = np.random.default_rng(0), 0.0
    observation, info = env.reset(seed=seed)
    seen = [observation]
    for _ in range(steps):
        assert np.array_equal(info["action_mask"], env.action_masks())
        observation, reward, over, cut, info = env.step(any_legal(env.action_masks(), rng))
        assert observation in env.observation_space
        assert not cut
        seen.append(observation)
        total += reward
        if over:
            break
    return np.array(seen), total, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("config", [SOLO, DUEL, FULL])
def test_gymnasiums_checker_passes(config):
    check_env(make(config, illegal="forfeit"), skip_render_check=True)


def test_importing_the_package_registers_the_envs_without_loading_them():
    code = (
        "import sys, gymnasium, anachrony_env; gymnasium.spec('Anachrony/Seat-v0'); "
        "assert not {'torch', 'pyspiel', 'anachrony_env.adapters.gym_env'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("config", [SOLO, FULL])
def test_the_scale_runs_from_zero_to_one_and_keeps_values_apart(config):
    scale, bounds = UnitScale(config), an.layout(config)
    assert not scale(bounds.low).any()
    assert (scale(bounds.high) == 1).all()
    assert (scale(bounds.high - 1) < 1).all()


@pytest.mark.parametrize("reward", ["win", "rank", "margin", "score_delta"])
@pytest.mark.parametrize("config", [SOLO, FULL])
def test_an_episodes_return_is_its_seats_reward(config, reward):
    env = make(config, reward=reward, seat=config.players - 1)
    _, total, info = play(env, seed=4)
    assert total == pytest.approx(env.game.rewards(reward)[env.seat])
    assert info["score"] == env.game.scores()[env.seat]
    assert info["is_success"] is (env.seat in env.game.winners())
    assert not env.action_masks().any()


def test_the_envs_seed_decides_the_opponents_moves():
    def seen(agent_seed, seed):
        return play(make(FULL, opponents=agents.load("random", agent_seed)), seed)[0]

    assert np.array_equal(seen(1, seed=5), seen(2, seed=5))
    assert not np.array_equal(seen(1, seed=5), seen(1, seed=6))


def test_a_seed_fixes_the_game_and_no_game_has_an_evaluation_seed():
    env = make(SOLO)
    env.reset(seed=7)
    assert env.game.to_json() == an.Game(SOLO, FIRST_BATCH_SEED + 7).to_json()
    env.reset()
    assert env.game.seed >= FIRST_BATCH_SEED


def test_the_learner_gets_every_seat_unless_one_is_fixed():
    drawn, fixed = make(FULL), make(FULL, seat=1)
    assert {drawn.reset(seed=seed)[1]["seat"] for seed in range(20)} == {0, 1, 2}
    assert {fixed.reset(seed=seed)[1]["seat"] for seed in range(5)} == {1}


def test_opponents_sit_clockwise_and_see_only_redrawn_copies():
    left, right = Spy(), Spy()
    env = make(FULL, opponents=[left, right], seat=1)
    play(env, seed=3)
    assert ({game.seat for game in left.shown}, {game.seat for game in right.shown}) == ({2}, {0})
    for game in left.shown:
        assert game.seed != env.game.seed
        scrambled = game.determinize(game.seat, 0)
        assert game.to_json() == scrambled.determinize(game.seat, game.seed).to_json()


def test_new_opponents_start_with_the_next_game():
    env, spy = make(), Spy()
    env.reset(seed=0)
    env.set_opponents(spy)
    for _ in range(10):
        env.step(env.action_masks().argmax())
    assert not spy.shown
    play(env, steps=10)
    assert spy.shown


def test_an_illegal_action_changes_nothing_and_points_to_masks():
    env = make()
    env.reset(seed=0)
    before = env.game.to_json()
    for action in (env.action_masks().argmin(), -1, 1.5, None):
        with pytest.raises(an.IllegalActionError, match="MaskablePPO"):
            env.step(action)
    assert env.game.to_json() == before


def test_a_forfeit_ends_the_episode():
    env = make(illegal="forfeit")
    env.reset(seed=0)
    _, reward, over, cut, info = env.step(env.action_masks().argmin())
    assert (reward, over, cut, info["is_success"]) == (-1, True, False, False)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_a_cheating_opponent_is_named_and_never_forfeits():
    with pytest.raises(an.AnachronyError, match="opponent Cheat played illegally"):
        play(make(opponents=Cheat(), illegal="forfeit"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Solo", {"players": 2}, "Seat-v0"),
        ("Solo", {"config": DUEL}, "Seat-v0"),
        ("Solo", {"opponents": Spy()}, "Chronobot"),
        ("Solo", {"modules": ["doomsday"]}, "solo game cannot use"),
        ("Seat", {"opponents": "greedy"}, "agents.load"),
        ("Seat", {"opponents": Spy}, "an object with a method act"),
        ("Seat", {"opponents": [Spy()]}, "list of 3"),
        ("Seat", {"seat": 4}, "seat must be"),
        ("Seat", {"player": 2}, "did you mean 'players'"),
    ],
)
@pytest.mark.parametrize("maker", [gymnasium.make, gymnasium.make_vec])
def test_bad_options_are_refused(maker, name, options, message):
    with pytest.raises(an.AnachronyError, match=message):
        maker(f"Anachrony/{name}-v0", **options)


def test_nothing_works_before_the_first_reset():
    with pytest.raises(ResetNeeded):
        make().step(0)
    with pytest.raises(ResetNeeded):
        make().action_masks()


def test_a_position_resumes_with_the_learner_to_move():
    first, second = make(), make(render_mode="ansi")
    seen, _, info = play(first, seed=1, steps=20)
    observation, resumed = second.reset(options={"position": first.game.to_json()})
    assert np.array_equal(observation, seen[-1])
    assert resumed["seat"] == info["seat"]
    assert second.render() == table_text(first.game, first.seat)


def test_a_pickled_env_plays_on_alike():
    env = make(opponents=agents.load("random"))
    play(env, seed=1, steps=5)
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(20):
        action = env.action_masks().argmax()
        assert np.array_equal(env.step(action)[0], twin.step(action)[0])
