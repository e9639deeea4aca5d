"""The compiled loops of `BatchEnv`. Each covers the games from `first` up to `stop`."""

from anachrony_env.encoding.observe import observe, write_mask
from anachrony_env.native.record import (
    NONE,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    Record,
    copy,
    flag,
    number,
    one_of,
    overlay,
    prefetch,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import is_legal, start, step
from anachrony_env.rules.names import MAX_SEATS, NOBODY, Phase
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import WORD, hash_below, mix

STATE_SIZE = size_of(State)
FIRST_BATCH_SEED = 1 << 62
"""Every batch game's seed is at least this, so smaller seeds are safe for evaluation."""


class BatchOptions(Record):
    """What all the games of a batch share."""

    seed: int = number(0, 2**63 - 1)
    reward: int = one_of(Reward)
    auto_reset: bool = flag()
    observation_size: int = number(0, 2**20)
    action_count: int = number(0, 2**20)
    opening: State


def game_at(states: Int8s, row: int) -> State:
    return overlay(State, states, row * STATE_SIZE)


def game_seed(seed: int, row: int, episode: int) -> int:
    """The seed of a row's game, which does not depend on any other row."""
    low = mix(mix(mix(seed) + row) ^ mix((seed >> 32) + episode))
    high = mix(mix(mix(seed >> 32) + episode + 1) ^ mix(seed + mix(row + 1)))
    return FIRST_BATCH_SEED | (high >> 2) << 32 | low


def restart(options: BatchOptions, box: Box, game: State, row: int, episodes: Int64s) -> None:
    copy(game, options.opening)
    start(game, box, game_seed(options.seed, row, episodes[row]))
    episodes[row] += 1


def restart_games(
    options: BatchOptions,
    box: Box,
    states: Int8s,
    episodes: Int64s,
    chosen: Int8s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        if chosen[row] != 0:
            restart(options, box, game_at(states, row), row, episodes)


def show_games(
    options: BatchOptions,
    box: Box,
    states: Int8s,
    observers: Int64s,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        game = game_at(states, row)
        show_game(options, box, game, row, observers[row], observations, masks, seats)


def show_game(
    options: BatchOptions,
    box: Box,
    game: State,
    row: int,
    observer: int,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
) -> None:
    """With no observer, show the seat to move, or seat 0 if the game is over."""
    seats[row] = NOBODY if game.phase == Phase.OVER else game.task.seat
    seat = max(game.task.seat, 0) if observer == NONE else observer
    observe(game, box, seat, observations, row * options.observation_size)
    write_mask(game, seat, masks, row * options.action_count, options.action_count)


def first_illegal(states: Int8s, actions: Int64s, chosen: Int8s, first: int, stop: int) -> int:
    for row in range(first, stop):
        game = game_at(states, row)
        if chosen[row] != 0 and game.phase != Phase.OVER and not is_legal(game, actions[row]):
            return row
    return NONE


def random_actions(
    states: Int8s, seed: int, call: int, actions: Int64s, first: int, stop: int
) -> None:
    key = mix(seed + mix(call))
    for row in range(first, stop):
        game = game_at(states, row)
        actions[row] = game.legal[hash_below(key, (seed >> 32) & WORD, row, game.legal_count)]


def step_games(
    options: BatchOptions,
    box: Box,
    states: Int8s,
    episodes: Int64s,
    paid: Int32s,
    actions: Int64s,
    chosen: Int8s,
    show_all: bool,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    rewards: Floats,
    dones: Int8s,
    scores: Int32s,
    paths: Int8s,
    first: int,
    stop: int,
) -> None:
    """Step the chosen games. The rewards and what follows come zeroed."""
    for row in range(first, stop):
        game = game_at(states, row)
        if chosen[row] == 0 or game.phase == Phase.OVER:
            if show_all:
                show_game(options, box, game, row, NONE, observations, masks, seats)
            continue
        if row + 1 < stop:
            prefetch(game_at(states, row + 1))
        step(game, box, actions[row])
        over = game.phase == Phase.OVER
        dones[row] = int(over)
        if over or options.reward == Reward.SCORE_DELTA:
            result = scratch(Result)
            tally(game, box, result)
            for seat in range(game.player_count):
                reward = final_reward(result, game.seat_count, seat, options.reward)
                rewards[row * game.player_count + seat] = reward - paid[row * MAX_SEATS + seat]
                paid[row * MAX_SEATS + seat] = 0 if over else result.scores[seat]
            if over:
                for seat in range(game.seat_count):
                    scores[row * game.seat_count + seat] = result.scores[seat]
                    paths[row * game.seat_count + seat] = game.players[seat].path
                if options.auto_reset:
                    restart(options, box, game, row, episodes)
        show_game(options, box, game, row, NONE, observations, masks, seats)
