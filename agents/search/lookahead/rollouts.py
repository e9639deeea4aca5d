"""`RolloutSearch` in compiled code, where the lookahead plays every seat.

A lookahead's luck follows from the search's seed and the position, and with a temperature from the
world too. So a rollout comes out the same in whichever lane it is played, and each thread can have
a lane.
"""

from agents.decision import VP_FOR_WINNING
from agents.search.lookahead.afterstates import has_cheaper_hex, prepare_root, reopen_warps
from agents.search.lookahead.last_round import LastRound, add_gap, is_settled, worlds_between_looks
from agents.search.lookahead.leaves import Leaves, LookaheadSettings, SeatLeaves, prepare_leaves
from agents.search.lookahead.move_values import (
    MoveValues,
    best_choice,
    evaluate_moves,
    evaluate_root_moves,
    next_seed,
    sampled_choice,
    value_in,
    value_of_move,
)
from agents.search.sequential_halving import (
    Budget,
    Halving,
    add_rollout,
    pick_candidates,
    start_round,
    start_world,
)
from anachrony_env.backend.keys import position_key
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    clear,
    copy,
    flag,
    number,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.vocabulary import Do

KNOWN_MOVES = 1024
ROLLOUTS_PER_CALL = 32
"""A longer search takes several calls, since Python can act on Ctrl-C only between them."""


class KnownMove(Record):
    """What the lookahead chose in one position. Until luck parts them, rollouts go the same way."""

    key: int = number(0, 2**63 - 1)
    move: int = number(0, 9999)
    value: float = real()  # of the best move
    regret: float = real()  # how far behind it the chosen one is


class Lane(Record):
    seat_leaves: SeatLeaves
    known: Array[KnownMove] = array(KNOWN_MOVES, KnownMove)


class RolloutEnd(Record):
    value: float = real()  # of the mover's last decision, or its final lead
    is_last_era: bool = flag()  # the game has ended in the Era of the search
    reward: float = real()  # if so, the mover's `win` reward


class SearchProgress(Record):
    """How far one search has come. It starts zeroed."""

    started: bool = flag()
    halving: Halving
    priors: MoveValues
    last_round: LastRound
    worlds_due: int = number(0, ROLLOUTS_PER_CALL)  # those that the lanes play next
    outcomes: Array[RolloutEnd] = array(MAX_OPTIONS, RolloutEnd)  # by candidate, and then by world


LANE_SIZE = size_of(Lane)


def look_ahead(
    lane: Lane,
    settings: LookaheadSettings,
    net: Int8s,
    world: State,
    box: Box,
    seed: int,
    temperature: float,
    luck: int,
) -> KnownMove:
    """With a temperature, a move's noise is the same throughout one Era of one world."""
    key = position_key(world, box, world.task.seat, bytes_of(scratch(State)))
    key ^= luck if temperature > 0 else 0
    chosen = lane.known[key % KNOWN_MOVES]
    if chosen.key != key:
        choices = scratch(MoveValues)
        seed = next_seed(seed ^ key, 0)
        evaluate_moves(
            lane.seat_leaves.of[world.task.seat], settings, net, world, box, seed, choices
        )
        index = best_choice(choices, seed)
        chosen.value = choices.values[index]
        if temperature > 0:
            index = sampled_choice(choices, temperature, next_seed(luck, world.era))
        chosen.key = key
        chosen.move = choices.moves[index]
        chosen.regret = chosen.value - choices.values[index]
    return chosen


def roll_out(
    lane: Lane,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    world: State,
    box: Box,
    move: int,
    seed: int,
    luck: int,
    outcome: RolloutEnd,
) -> None:
    """Play on in `world`. If the mover has no further decision, the value stays as it is.

    What a rival gives away by its temperature is taken off the value.
    """
    seat = world.task.seat
    era = world.era
    turns = budget.turns
    eras_on = 0
    weight = 1.0  # of the latest value
    earlier = 0.0  # the weighted values at the starts of the Eras before it, less the gifts
    step(world, box, move)
    while world.phase != Phase.OVER:
        if budget.eras == 0 and (world.era != era or world.players[seat].passed):
            return
        temperature = 0.0 if world.task.seat == seat else budget.rival_temperature
        chosen = look_ahead(lane, settings, net, world, box, seed, temperature, luck)
        earlier -= weight * chosen.regret / (world.seat_count - 1)
        if world.task.seat == seat:
            outcome.value = earlier + weight * chosen.value
            is_turn = world.task.kind == Do.TURN
            turns -= is_turn
            if budget.eras == 0 and (turns == 0 or ACT_OF[chosen.move] == Act.PASS):
                return
            if is_turn and world.era > era + eras_on:
                eras_on = world.era - era
                if eras_on >= budget.eras:
                    return
                earlier += weight / budget.eras * chosen.value
                weight -= weight / budget.eras
        step(world, box, chosen.move)
    if budget.eras > 0:
        result = scratch(Result)
        tally(world, box, result)
        lead = final_reward(result, world.seat_count, seat, Reward.MARGIN)
        outcome.value = earlier + weight * lead
        outcome.reward = final_reward(result, world.seat_count, seat, Reward.WIN)
        outcome.is_last_era = world.era == era


def play_lanes(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
    lanes: Int8s,
    first: int,
    stop: int,
) -> None:
    """Play these lanes' shares of the rollouts that are due."""
    quick = scratch(LookaheadSettings)
    copy(quick, settings)
    quick.breadth = min(budget.breadth, settings.breadth)
    world = scratch(State)
    halving = progress.halving
    due = progress.worlds_due * halving.ranked.count
    lane_count = len(lanes) // LANE_SIZE
    for index in range(first, stop):
        lane = overlay(Lane, lanes, index * LANE_SIZE)
        if halving.worlds == 0:
            clear(lane.known)
        for rollout in range(due * index // lane_count, due * (index + 1) // lane_count):
            move = halving.ranked.moves[rollout // progress.worlds_due]
            luck = next_seed(seed, halving.worlds + 1 + rollout % progress.worlds_due)
            copy(world, game)
            world.manual_chance = False
            determinize(world, box, game.task.seat, luck)
            if budget.eras > 0:
                reopen_warps(world)
            outcome = progress.outcomes[rollout]
            clear(outcome)
            outcome.value = value_in(progress.priors, move)
            roll_out(lane, quick, budget, net, world, box, move, seed, luck, outcome)


def add_outcomes(budget: Budget, progress: SearchProgress) -> None:
    """In a world where every candidate's game ends with this Era, the win counts most."""
    halving = progress.halving
    for world in range(progress.worlds_due):
        start_world(halving)
        is_last_era = True
        best_reward = -1.0
        for place in range(halving.ranked.count):
            outcome = progress.outcomes[place * progress.worlds_due + world]
            is_last_era &= outcome.is_last_era
            best_reward = max(best_reward, outcome.reward)
        for place in range(halving.ranked.count):
            outcome = progress.outcomes[place * progress.worlds_due + world]
            if is_last_era:
                outcome.value -= VP_FOR_WINNING * (best_reward - outcome.reward)
            add_rollout(budget, halving, place, outcome.value)
        if halving.ranked.count == 2:
            second = progress.outcomes[progress.worlds_due + world]
            add_gap(progress.last_round, progress.outcomes[world].value - second.value)


def start_search(
    leaves: Leaves,
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
) -> None:
    root = scratch(State)
    halving = progress.halving
    copy(root, game)
    prepare_root(root, box, seed)
    prepare_leaves(leaves, settings, net, root, box)
    evaluate_root_moves(leaves, net, root, box, seed, halving.ranked)
    copy(progress.priors, halving.ranked)
    pick_candidates(budget, halving)
    # The moves that the lookahead skips are never candidates, but they too get a value.
    for index in range(root.legal_count):
        move = root.legal[index]
        if has_cheaper_hex(root, box, move):
            halving.ranked.moves[halving.moves] = move
            value = value_of_move(leaves, net, root, box, move, seed, halving.leader_value)
            halving.ranked.values[halving.moves] = value
            halving.moves += 1
    progress.started = True


def search(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
    lanes: Int8s,
) -> int:
    """Return the best move, or NONE if the lanes must first play some more rollouts."""
    if not progress.started:
        leaves = overlay(Lane, lanes, 0).seat_leaves.of[game.task.seat]
        start_search(leaves, settings, budget, net, game, box, seed, progress)
    add_outcomes(budget, progress)
    halving = progress.halving
    ranked = halving.ranked
    if budget.eras > 0 and is_settled(budget, halving, progress.last_round):
        halving.worlds_left = 0
    if halving.worlds_left == 0 and not start_round(budget, halving):
        return ranked.moves[best_choice(ranked, seed)]
    due = min(halving.worlds_left, max(1, ROLLOUTS_PER_CALL // ranked.count))
    if budget.eras > 0 and ranked.count == 2:
        due = min(due, worlds_between_looks(halving, progress.last_round))
    progress.worlds_due = due
    return NONE
