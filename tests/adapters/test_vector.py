import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import agents
import anachrony_env as an
from anachrony_env.adapters.seat_batch import SeatBatch
from tests.adapters.tables import DUEL, FULL, SOLO, BatchSpy, Cheat, Spy, any_legal, vector_env


def play(env, steps, seed=0):
    rng = np.random.default_rng(0)
    env.reset(seed=seed)
    return [env.step(any_legal(env.unwrapped.action_masks(), rng)) for _ in range(steps)]


LINEUPS = {
    "default": lambda: None,
    "compiled": lambda: agents.load("random"),
    "two agents": lambda: [agents.load("greedy"), agents.load("random")],
    "a bot and the default": lambda: [Spy(), None],
    "an agent and a batch": lambda: [agents.load("random"), BatchSpy()],
}


@pytest.mark.parametrize(("config", "lineup"), [(SOLO, "default"), *((FULL, n) for n in LINEUPS)])
def test_each_return_is_the_learners_score(config, lineup):
    env = vector_env(config, reward="score_delta", opponents=LINEUPS[lineup]())
    assert env.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    returns, ended = np.zeros(4), 0
    for observations, rewards, over, cut, info in play(env, 300):
        assert observations in env.observation_space
        assert info["action_mask"].any(1).all()
        assert not cut.any()
        returns += rewards
        for row in np.flatnonzero(over):
            assert returns[row] == info["final_info"]["score"][row]
            assert info["final_obs"][row] in env.single_observation_space
            assert not np.array_equal(info["final_obs"][row], observations[row])
            returns[row], ended = 0, ended + 1
    assert ended >= 8


@pytest.mark.parametrize("lineup", ["default", "compiled"])
def test_a_win_is_paid_to_the_learners_seat(lineup):
    env = vector_env(count=16, opponents=LINEUPS[lineup]())
    results = [
        (rewards[row], info["final_info"]["is_success"][row])
        for _, rewards, over, _, info in play(env, 150)
        for row in np.flatnonzero(over)
    ]
    assert {(1, True), (-1, False)} <= set(results) <= {(1, True), (0, True), (-1, False)}


@pytest.mark.parametrize(
    ("configs", "lineup", "observation"),
    [*((FULL, name, "raw") for name in LINEUPS), ([FULL, DUEL, SOLO] * 3, "compiled", "features")],
)
def test_the_learner_sees_its_own_seat_and_is_always_to_move(configs, lineup, observation):
    games = SeatBatch(5, configs, opponents=LINEUPS[lineup](), observation=observation)
    rng = np.random.default_rng(0)
    games.reset(0)
    for _ in range(150):
        observations, *_ = games.step(any_legal(games.action_masks(), rng))
        for row, seat in enumerate(games.seats):
            game = games.batch.game(row)
            assert game.seat == seat
            assert np.array_equal(observations[row], games.scale.observe(game, seat))
            assert np.array_equal(games.action_masks()[row], game.action_mask())
    assert len(set(games.seats)) > 1


def test_the_seed_decides_everything_and_arrays_are_never_reused():
    def seen(agent_seed, seed, threads):
        env = vector_env(count=256, opponents=agents.load("random", agent_seed), threads=threads)
        steps = play(env, 4, seed)
        env.close()
        assert not np.array_equal(steps[0][4]["action_mask"], steps[-1][4]["action_mask"])
        return np.array([step[0] for step in steps])

    assert np.array_equal(seen(1, 5, threads=1), seen(2, 5, threads=2))
    assert not np.array_equal(seen(1, 5, threads=1), seen(1, 6, threads=1))


@pytest.mark.parametrize("kind", [Spy, BatchSpy])
def test_opponents_sit_clockwise_and_see_only_redrawn_copies(kind):
    left, right = kind(), kind()
    games = SeatBatch(2, FULL, opponents=[left, right], seat=1)
    games.reset(0)
    for _ in range(25):
        games.step(games.action_masks().argmax(1))
    assert ({game.seat for game in left.shown}, {game.seat for game in right.shown}) == ({2}, {0})
    for game in left.shown:
        assert game.seed not in (games.batch.game(0).seed, games.batch.game(1).seed)
        scrambled = game.determinize(game.seat, 0)
        assert game.to_json() == scrambled.determinize(game.seat, game.seed).to_json()


def test_a_compiled_opponent_beats_random_play():
    steps = play(vector_env(opponents=agents.load("greedy"), reward="margin"), 100)
    assert sum(step[1].sum() for step in steps) < -40


def test_a_compiled_opponent_plays_only_its_own_seat_and_a_replaced_act_is_asked():
    spy, replaced = Spy(), agents.load("greedy")
    replaced.act = spy.act
    play(vector_env(FULL, opponents=[agents.load("greedy"), replaced], seat=0), 20)
    assert {game.seat for game in spy.shown} == {2}


@pytest.mark.parametrize("name", ["random", "greedy", "champion"])
def test_a_subclass_of_a_compiled_agent_is_asked_for_its_moves(name):
    spy, agent = Spy(), agents.load(name)
    agent.__class__ = type("Mine", (type(agent),), {"act": staticmethod(spy.act)})
    play(vector_env(opponents=agent), 5)
    assert spy.shown


def test_a_bot_with_its_own_autoplay_never_gets_the_live_game():
    class Bot(Spy):
        def autoplay(self, *arguments):
            raise AssertionError

    bot = Bot()
    play(vector_env(opponents=bot), 5)
    assert bot.shown


def test_a_pickled_env_plays_on_alike_against_compiled_opponents():
    env = vector_env(count=64, opponents=agents.load("heuristic"))
    play(env, 3)
    copy = pickle.loads(pickle.dumps(env))
    for _ in range(10):
        actions = env.action_masks().argmax(1)
        assert np.array_equal(env.step(actions)[0], copy.step(actions)[0])


def test_an_illegal_action_changes_no_game():
    games = SeatBatch(3, DUEL)
    games.reset(0)
    before, actions = games.batch.states.copy(), games.action_masks().argmax(1)
    actions[2] = games.action_masks()[2].argmin()
    with pytest.raises(an.IllegalActionError, match=r"game 2: .*MaskablePPO"):
        games.step(actions)
    assert np.array_equal(games.batch.states, before)
    games.step(games.action_masks().argmax(1))


def test_a_forfeit_ends_only_its_own_game():
    env = vector_env(illegal="forfeit")
    masks = env.reset(seed=0)[1]["action_mask"]
    actions = masks.argmax(1)
    actions[1] = masks[1].argmin()
    _, rewards, over, _, _ = env.step(actions)
    assert (rewards.tolist(), over.tolist()) == ([0, -1, 0, 0], [False, True, False, False])
    for wrong in ([0, 0, 0, -1], [0, 0, 0, 10**6], [0.5] * 4, [0]):
        with pytest.raises(an.IllegalActionError):
            env.step(wrong)


def test_a_cheating_opponent_is_named_and_a_reset_must_follow():
    env = vector_env(opponents=Cheat())
    with pytest.raises(an.AnachronyError, match="opponent Cheat played illegally") as caught:
        play(env, 5)
    assert str(caught.value).count("played illegally") == 1
    with pytest.raises(ResetNeeded):
        env.step([0] * 4)
    env.set_opponents(None)
    assert len(play(env, 5)) == 5


def test_gymnasiums_wrappers_read_the_infos():
    env = DictInfoToList(RecordEpisodeStatistics(vector_env(SOLO, reward="score_delta")))
    ends = [info for step in play(env, 150) for info in step[4] if "episode" in info]
    assert ends
    assert all(info["episode"]["r"] == info["final_info"]["score"] for info in ends)


def test_it_renders_each_game_and_refuses_what_it_cannot_do():
    env = vector_env(count=2, render_mode="ansi")
    env.reset(seed=0)
    assert len(set(env.render())) == 2
    with pytest.raises(an.ConfigError, match="position"):
        env.reset(options={"position": "{}"})
    with pytest.raises(an.ConfigError, match="render_mode"):
        vector_env(render_mode="human")
