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
from anachrony_env.rules.moves import ACTION_COUNT
from anachrony_env.rules.names import MAX_SEATS, NOBODY, Phase
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import WORD, hash_below, mix

STATE_SIZE = size_of(State)
FIRST_BATCH_SEED = 1 << 62
"""Every batch game's seed is at least this, so smaller seeds are safe for evaluation."""


class Plan(Record):
    """What all the games of a batch share."""

    seed: int = number(0, 2**63 - 1)
    reward: int = one_of(Reward)
    auto_reset: bool = flag()
    observation_size: int = number(0, 2**20)
    opening: State


def game_at(states: Int8s, lane: int) -> State:
    return overlay(State, states, lane * STATE_SIZE)


def game_seed(seed: int, lane: int, episode: int) -> int:
    """The seed of a lane's game, which does not depend on any other lane."""
    low = mix(mix(mix(seed) + lane) ^ mix((seed >> 32) + episode))
    high = mix(mix(mix(seed >> 32) + episode + 1) ^ mix(seed + mix(lane + 1)))
    return FIRST_BATCH_SEED | (high >> 2) << 32 | low


def restart(plan: Plan, box: Box, game: State, lane: int, episodes: Int64s) -> None:
    copy(game, plan.opening)
    start(game, box, game_seed(plan.seed, lane, episodes[lane]))
    episodes[lane] += 1


def restart_lanes(
    plan: Plan, box: Box, states: Int8s, episodes: Int64s, chosen: Int8s, first: int, stop: int
) -> None:
    for lane in range(first, stop):
        if chosen[lane] != 0:
            restart(plan, box, game_at(states, lane), lane, episodes)


def show_lanes(
    plan: Plan,
    box: Box,
    states: Int8s,
    observers: Int64s,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    first: int,
    stop: int,
) -> None:
    for lane in range(first, stop):
        game = game_at(states, lane)
        show_lane(plan, box, game, lane, observers[lane], observations, masks, seats)


def show_lane(
    plan: Plan,
    box: Box,
    game: State,
    lane: int,
    observer: int,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
) -> None:
    """With no observer, show the seat to move, or seat 0 if the game is over."""
    seats[lane] = NOBODY if game.phase == Phase.OVER else game.task.seat
    seat = max(game.task.seat, 0) if observer == NONE else observer
    observe(game, box, seat, observations, lane * plan.observation_size)
    write_mask(game, seat, masks, lane * ACTION_COUNT)


def first_illegal(states: Int8s, actions: Int64s, chosen: Int8s, first: int, stop: int) -> int:
    for lane in range(first, stop):
        game = game_at(states, lane)
        if chosen[lane] != 0 and game.phase != Phase.OVER and not is_legal(game, actions[lane]):
            return lane
    return NONE


def random_actions(
    states: Int8s, seed: int, call: int, actions: Int64s, first: int, stop: int
) -> None:
    key = mix(seed + mix(call))
    for lane in range(first, stop):
        game = game_at(states, lane)
        actions[lane] = game.legal[hash_below(key, (seed >> 32) & WORD, lane, game.legal_count)]


def step_lanes(
    plan: Plan,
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
    for lane in range(first, stop):
        game = game_at(states, lane)
        if chosen[lane] == 0 or game.phase == Phase.OVER:
            if show_all:
                show_lane(plan, box, game, lane, NONE, observations, masks, seats)
            continue
        if lane + 1 < stop:
            prefetch(game_at(states, lane + 1))
        step(game, box, actions[lane])
        over = game.phase == Phase.OVER
        dones[lane] = int(over)
        if over or plan.reward == Reward.SCORE_DELTA:
            result = scratch(Result)
            tally(game, box, result)
            for seat in range(game.player_count):
                reward = final_reward(result, game.seat_count, seat, plan.reward)
                rewards[lane * game.player_count + seat] = reward - paid[lane * MAX_SEATS + seat]
                paid[lane * MAX_SEATS + seat] = 0 if over else result.scores[seat]
            if over:
                for seat in range(game.seat_count):
                    scores[lane * game.seat_count + seat] = result.scores[seat]
                    paths[lane * game.seat_count + seat] = game.players[seat].path
                if plan.auto_reset:
                    restart(plan, box, game, lane, episodes)
        show_lane(plan, box, game, lane, NONE, observations, masks, seats)
