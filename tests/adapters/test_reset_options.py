"""`reset` applies `options["config"]`, or refuses it, in every environment."""

import copy

import gymnasium
import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from anachrony_env.records import GameRecord
from tests.adapters.tables import DUEL, FULL, SOLO, BatchSpy, Spy, vector_env

OTHER = an.GameConfig(players=2, board_side="B", components={"main.purify_water": 9})
FOUR = an.GameConfig(players=4)


def single_env(config=DUEL, **options):
    name = "Solo" if config.players == 1 else "Seat"
    return gymnasium.make(f"Anachrony/{name}-v0", config=config, **options)


def sb3_env(config=DUEL, **options):
    return AnachronyVecEnv(4, config, **options)


def reset(env, **options):
    if not isinstance(env, AnachronyVecEnv):
        return env.reset(seed=3, options=options)
    env.seed(3)
    env.set_options(options)
    return env.reset()


def play(env, steps):
    """What a Gymnasium or SB3 env shows over some steps."""
    shown = []
    for _ in range(steps):
        observation, reward, over, *_ = env.step(env.action_masks().argmax(-1))
        shown.append((observation.tobytes(), np.asarray(reward).tobytes()))
        if over is True:
            env.reset()
    return shown


def configs_of(env):
    return [env._games.batch.game(row).config for row in range(env.num_envs)]


@pytest.mark.parametrize("make", [an.env, an.parallel_env, single_env, vector_env, sb3_env])
def test_it_starts_the_game_of_an_env_that_was_made_with_it(make):
    env, made = (make(config, render_mode="ansi") for config in (DUEL, OTHER))
    reset(env, config=OTHER, unknown=1)
    reset(made)
    assert env.config == OTHER
    for _ in range(2):
        shown = (e.env_method("render") if make is sb3_env else e.render() for e in (env, made))
        assert next(shown) == next(shown)
        reset(env)  # it stays


@pytest.mark.parametrize("make", [an.env, an.parallel_env, single_env])
def test_a_field_of_the_configuration_is_applied_like_a_whole_one(make):
    env = make(DUEL)
    reset(env, board_side="B")
    assert env.unwrapped.game.config == env.config == DUEL.replace(board_side="B")


@pytest.mark.parametrize("make", [vector_env, sb3_env])
def test_a_vector_env_refuses_a_field_of_the_configuration(make):
    with pytest.raises(an.ConfigError, match=r"board_side: .* takes a GameConfig"):
        reset(make(DUEL), board_side="B")


@pytest.mark.parametrize("make", [an.env, an.parallel_env, single_env])
@pytest.mark.parametrize("asked", [{"config": OTHER}, {"board_side": "B"}], ids=str)
def test_a_position_that_contradicts_the_configuration_asked_for_is_refused(make, asked):
    env, position = make(DUEL), an.Game(DUEL, seed=0).to_json()
    with pytest.raises(an.PositionError, match="board_side=A"):
        reset(env, position=position, **asked)
    assert env.config == DUEL
    reset(env, position=position, config=DUEL)


def test_a_record_of_the_game_has_the_new_configuration():
    env, actions = an.env(DUEL), []
    reset(env, config=OTHER)
    game = env.unwrapped.game
    while not game.is_over:
        actions.append(game.legal_actions()[0])
        env.step(actions[-1])
    record = GameRecord.from_actions(env.config, game.seed, actions)
    assert (record.config, record.last_position().scores()) == (OTHER, game.scores())


@pytest.mark.parametrize("make", [single_env, vector_env, sb3_env])
@pytest.mark.parametrize("kind", [Spy, BatchSpy])
def test_the_opponents_follow_also_to_another_number_of_players(make, kind):
    spy = kind()
    env, made = make(DUEL, opponents=spy), make(FOUR, opponents=kind())
    reset(env)
    spy.shown.clear()
    reset(env, config=FOUR)
    reset(made)
    assert play(env, 60) == play(made, 60)
    assert {game.config for game in spy.shown} == {FOUR}
    assert len({game.seat for game in spy.shown}) >= 3


@pytest.mark.parametrize("make", [single_env, vector_env])
def test_the_opponents_wait_during_solo_games(make):
    spy = Spy()
    env = make(DUEL, opponents=spy, observation="features")
    for config, plays in ((SOLO, False), (FULL, True)):
        reset(env, config=config)
        play(env, 10)
        assert bool(spy.shown) == plays


@pytest.mark.parametrize("make", [an.env, an.parallel_env, single_env, vector_env, sb3_env])
@pytest.mark.parametrize(
    ("config", "message"),
    [(FULL.replace(players=2), "spaces cannot change"), ({"players": 2}, "must be a GameConfig")],
)
def test_other_spaces_are_refused(make, config, message):
    env = make(DUEL)
    with pytest.raises(an.ConfigError, match=message):
        reset(env, config=config)
    assert env.config == DUEL


@pytest.mark.parametrize("make", [an.env, an.parallel_env])
def test_other_agents_are_refused(make):
    with pytest.raises(an.ConfigError, match="agents cannot change"):
        reset(make(DUEL), config=FOUR)


@pytest.mark.parametrize("make", [single_env, vector_env])
@pytest.mark.parametrize(
    ("own", "options", "new", "message"),
    [
        (FOUR, {"seat": 3}, DUEL, "seat must be"),
        (DUEL, {"opponents": [None]}, FOUR, "a list of 3"),
        (SOLO, {"observation": "features"}, DUEL, "Solo-v0 has 1"),
    ],
)
def test_a_refusal_leaves_the_games_as_they_were(make, own, options, new, message):
    env = make(own, **options)
    reset(env)
    twin = copy.deepcopy(env)
    with pytest.raises(an.AnachronyError, match=message):
        reset(env, config=new)
    assert play(env, 20) == play(twin, 20)


def test_a_position_must_fit_the_new_configuration():
    env, position = single_env(DUEL), an.Game(FOUR, 0).to_json()
    with pytest.raises(an.PositionError, match="players"):
        reset(env, config=OTHER, position=position)
    assert env.config == DUEL
    reset(env, config=FOUR, position=position)
    assert env.game.to_json() != position
    assert env.game.key() == an.Game(FOUR, 0).key()


def test_some_games_of_a_vector_env_can_get_another_configuration():
    spy = BatchSpy()
    env, mask = vector_env(opponents=spy), np.array([False, True, False, True])
    reset(env)
    play(env, 9)
    before = env.step(env.action_masks().argmax(1))[0]
    after, _ = env.reset(options={"config": FOUR, "reset_mask": mask})
    assert np.array_equal(after[~mask], before[~mask])
    play(env, 80)
    assert configs_of(env) == [DUEL, FOUR, DUEL, FOUR]
    assert all(game.state.player_count == game.config.players for game in spy.shown)


def test_sb3_gives_each_game_its_own_options():
    env = sb3_env()
    env.set_options([{"config": OTHER}, {}, {"config": FOUR}, {}])
    env.reset()
    play(env, 80)
    assert configs_of(env) == [OTHER, DUEL, FOUR, DUEL]


@pytest.mark.parametrize("mode", ["same_step", "next_step"])
def test_a_vector_env_works_through_a_long_list(mode):
    configs = [SOLO, DUEL, FULL, OTHER, FOUR]
    spy, met = BatchSpy(), set()
    options = {"opponents": spy, "observation": "features", "autoreset_mode": mode}
    env = gymnasium.make_vec("Anachrony/Seat-v0", 2, config=configs, max_cycles=5, **options)
    env.reset(seed=0)
    for _ in range(30):
        play(env, 1)
        met.update(configs_of(env))
    assert met == set(configs)
    assert {game.config for game in spy.shown} == met - {SOLO}
    assert all(game.state.options == game.config.option_bits for game in spy.shown)


@pytest.mark.parametrize("config", [SOLO, FULL])
def test_a_list_of_seeds_starts_each_game_as_a_single_env_does(config):
    seeds, env = [5, 9, 5, 0], vector_env(config, reward="score_delta")
    observations, info = env.reset(seed=seeds)
    for row, seed in enumerate(seeds):
        observation, own = single_env(config).reset(seed=seed)
        assert np.array_equal(observations[row], observation)
        assert info["seat"][row] == own["seat"]
    shown = play(env, 20)
    env.reset(seed=np.array(seeds))
    assert play(env, 20) == shown

    env.reset(seed=[1, None, 2, 3])
    over, earned = [False], 0
    while not over[0]:
        _, rewards, over, _, info = env.step(env.action_masks().argmax(1))
        earned += rewards[0]
    assert earned == info["final_info"]["score"][0]
    with pytest.raises(an.ConfigError, match="a list of 4"):
        env.reset(seed=[1, 2])


def test_no_opponent_is_shown_a_copy_that_was_redrawn_for_another():
    class Nosy(BatchSpy):
        def act_batch(self, batch, only):
            games = map(batch.game, range(batch.num_games))
            self.seats |= {game.seat for game in games if game.state.streams.redraws}
            return super().act_batch(batch, only)

    left, right = Nosy(), Nosy()
    left.seats, right.seats = set(), set()
    env = vector_env(FULL, opponents=[left, right], seat=0)
    env.reset(seed=0)
    play(env, 20)
    assert (left.seats, right.seats) == ({1}, {2})
