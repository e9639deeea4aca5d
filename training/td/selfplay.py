"""Playing games, and turning the leaves that were chosen into examples with λ-returns."""

import math

from agents.networks.value.layers import VP_UNIT, shape_of
from agents.scores import LEAST_TO_COME
from agents.search.lookahead.afterstates import follow, is_leaf, prepare_root
from agents.search.lookahead.leaves import (
    Leaves,
    LookaheadSettings,
    Prediction,
    SeatLeaves,
    predict,
    prepare_leaves,
)
from agents.search.lookahead.move_values import (
    WORST,
    MoveValues,
    best_choice,
    choose,
    evaluate_root_moves,
    next_seed,
)
from agents.search.sequential_halving import Budget
from anachrony_env.encoding.features.components import write_components
from anachrony_env.encoding.features.writing import Bounds
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Record,
    array,
    bytes_of,
    copy,
    flag,
    number,
    one_of,
    real,
    scratch,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import refresh, start, step
from anachrony_env.rules.moves import ACT_OF, ARG_OF, SPACE_OF, Act
from anachrony_env.rules.names import ERAS, MAX_SEATS, Path, Phase
from anachrony_env.rules.rewards import Result, tally
from anachrony_env.rules.scoring import total_score
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.streams import WORD
from anachrony_env.rules.tasks import pop, put_in_order, queue, queue_again
from anachrony_env.rules.vocabulary import Build, Do, Good
from training.td.demonstrations import (
    DEMONSTRATION_SIZE,
    demonstration_at,
    finish_demonstrations,
    write_demonstration,
)
from training.td.examples import Example, example_at, room_in, write_example
from training.td.searching import search_moves, write_candidates

HEAD_STARTS = (
    (Do.BUILD_FREE, 1, Build.POWER_PLANT),
    (Do.BUILD_FREE, 1, Build.BUILDING),
    (Do.BUILD_FREE, 1, Build.SUPERPROJECT),
    (Do.GAIN, 2, Good.BREAKTHROUGH),
    (Do.GAIN, 2, Good.MORALE),
    (Do.GAIN, 3, Good.PARADOX),
)
"""Bonuses at the start of a game, which lead a seat to strategies that it might never try."""
BONUS_VERBS, BONUS_AMOUNTS, BONUS_NOUNS = (
    tuple(map(int, column)) for column in zip(*HEAD_STARTS, strict=True)
)
ANY_LEADER = 1000.0
"""A temperature at which the Leader is picked at random, so that all of them are learned."""


class SelfPlayOptions(Record):
    """How to play one round's games."""

    bounds: Bounds
    lookahead: LookaheadSettings
    opponent_lookahead: LookaheadSettings
    shows_components: bool = flag()
    has_opponent: bool = flag()
    has_compiled_opponent: bool = flag()
    path: int = one_of(Path, optional=True)  # the only Path to learn from
    temperature: float = real()
    whims: float = real()
    trace_decay: float = real()
    remove_luck: bool = flag()
    head_starts: float = real()
    own_returns: bool = flag()
    search_share: float = real()
    budget: Budget


class SelfPlayTotals(Record):
    """Sums over the learner's seats in one game. The arrays have an entry for each Era."""

    example_count: int = number(0, 2**31 - 1)
    candidate_count: int = number(0, 2**31 - 1)
    demonstration_count: int = number(0, 2**31 - 1)
    seats: float = real()
    scores: float = real()
    wins: float = real()
    examples: Array[float] = array(ERAS, real())
    squared_errors: Array[float] = array(ERAS, real())  # of the lead, for each VP to come


class SeatReturns(Record):
    """For each seat of a game: whether it learns, what exploring has cost it, and its returns."""

    learns: Array[int] = array(MAX_SEATS, number(0, 1))
    regret: Array[float] = array(MAX_SEATS, real())
    expected: Array[float] = array(MAX_SEATS, real())  # of a roll under way, or 0
    whim_seeds: Array[int] = array(MAX_SEATS, number(0, 2**63 - 1))
    returns: Array[Array[float]] = array(MAX_SEATS, array(MAX_SEATS, real()))


class Progress(Record):
    """What a game keeps while it waits for an opponent in Python."""

    seats: SeatReturns
    totals: SelfPlayTotals
    seed: int = number(0, 2**63 - 1)


def uniform(seed: int, salt: int) -> float:
    return ((next_seed(seed, salt) & WORD) + 0.5) / (WORD + 1)


def whim_for(move: int, seed: int) -> float:
    """A logistic draw, which is the same for every Worker on one space."""
    share = uniform(seed, -1 - SPACE_OF[ARG_OF[move]] if ACT_OF[move] == Act.PLACE else move)
    return math.log(share / (1 - share))


def explore(
    choices: MoveValues, temperature: float, seed: int, whims: float, whim_seed: int
) -> int:
    """Sample an index from the softmax of the values, by adding Gumbel noise.

    A seat's whims last for the whole game, so they can lead it through all the steps of a plan.
    """
    best = 0
    highest = WORST
    for index in range(choices.count):
        value = choices.values[index] - temperature * math.log(-math.log(uniform(seed, index)))
        value += whims * whim_for(choices.moves[index], whim_seed)
        if value > highest:
            best = index
            highest = value
    return best


def give_head_start(game: State, box: Box, seat: int, seed: int) -> None:
    bonus = int(uniform(seed, 0) * len(BONUS_VERBS))
    waiting = game.depth
    queue(game, BONUS_VERBS[bonus], seat, BONUS_AMOUNTS[bonus], BONUS_NOUNS[bonus])
    queue_again(game, game.task)
    put_in_order(game, waiting)
    pop(game)
    refresh(game, box)


def deal(options: SelfPlayOptions, game: State, box: Box, seed: int, progress: Progress) -> None:
    """Start a game, and choose the seats that learn. Any opponent has the others."""
    start(game, box, seed)
    progress.seed = seed
    seed = next_seed(seed, -1)
    seats = progress.seats
    learning_seat = int(uniform(seed, 1) * game.player_count)
    for seat in range(game.player_count):
        seats.whim_seeds[seat] = next_seed(seed, 10 + seat)
        if options.path == NONE:
            seats.learns[seat] = not options.has_opponent or seat == learning_seat
        else:
            seats.learns[seat] = game.players[seat].path == options.path
    for seat in range(game.player_count):
        if game.draft.kind == NONE and uniform(seed, 2 + seat) < options.head_starts:
            give_head_start(game, box, seat, next_seed(seed, 6 + seat))


def take_decision(
    leaves: Leaves,
    options: SelfPlayOptions,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    seats: SeatReturns,
    examples: Int8s,
    candidates: Int8s,
    demonstrations: Int8s,
    totals: SelfPlayTotals,
) -> None:
    """Play the learner's move. If it leads straight to a leaf, write an example."""
    root = scratch(State)
    choices = scratch(MoveValues)
    seat = game.task.seat
    copy(root, game)
    prepare_root(root, box, seed)
    prepare_leaves(leaves, options.lookahead, net, root, box)
    evaluate_root_moves(leaves, net, root, box, seed, choices)
    if (
        seats.learns[seat]
        and totals.demonstration_count < len(demonstrations) // DEMONSTRATION_SIZE
    ):
        shown = demonstration_at(demonstrations, totals.demonstration_count)
        write_demonstration(game, box, options.bounds, choices, shown)
        if options.shows_components:
            write_components(game, box, seat, bytes_of(shown), 0)
        shown.examples_before = totals.example_count
        totals.demonstration_count += 1
    temperature = ANY_LEADER if game.task.kind == Do.PICK_LEADER else options.temperature
    best = choices.values[best_choice(choices, seed)]
    judged = choices
    if seats.learns[seat] and uniform(seed, MAX_OPTIONS) < options.search_share:
        judged = scratch(MoveValues)
        corrections = scratch(MoveValues)
        copy(judged, choices)
        search_moves(leaves, options.budget, net, game, box, seed, judged, corrections)
        totals.candidate_count = write_candidates(
            leaves, net, root, box, seed, corrections, candidates, totals.candidate_count
        )
    chosen = explore(judged, temperature, seed, options.whims, seats.whim_seeds[seat])
    if game.task.kind != Do.PICK_LEADER:
        seats.regret[seat] += judged.values[best_choice(judged, seed)] - judged.values[chosen]
    if seats.expected[seat] != 0 and game.task.kind != Do.TURN:
        seats.regret[seat] += seats.expected[seat] - best
    # The move is chosen, so its leaf may follow the game's true luck.
    copy(root.streams, game.streams)
    step(game, box, choices.moves[chosen])
    is_lucky = follow(root, box, choices.moves[chosen]) and options.remove_luck
    seats.expected[seat] = choices.values[chosen] if is_lucky and not is_leaf(root) else 0.0
    if not is_leaf(root) or not seats.learns[seat]:
        return
    if totals.example_count == room_in(shape_of(net), examples):
        return
    prediction = scratch(Prediction)
    example = example_at(shape_of(net), examples, totals.example_count)
    lead = predict(leaves, net, root, box, prediction)
    if is_lucky:
        seats.regret[seat] += choices.values[chosen] - lead
    write_example(leaves, root, prediction, example)
    for distance in range(game.seat_count):
        present = total_score(root, box, (seat + distance) % game.seat_count)
        example.to_come += abs(prediction.final[distance] - present) / game.seat_count
    example.regret = seats.regret[seat]
    seats.regret[seat] = 0.0
    totals.example_count += 1


def write_target(
    example: Example, seats: SeatReturns, trace_decay: float, own_returns: bool = False
) -> None:
    """Set the example's targets to the returns, then work out the previous example's returns.

    Adding the regret makes it the return of the best moves with mean luck in the seat's own rolls.
    """
    returns = seats.returns[example.seat]
    for distance in range(example.seat_count):
        other = (example.seat + distance) % example.seat_count
        final = (
            seats.returns[other][0] if own_returns and seats.learns[other] else returns[distance]
        )
        example.targets[distance] = (final - example.settled[distance]) / VP_UNIT
        predicted = example.predicted[distance]
        returns[distance] = predicted + trace_decay * (returns[distance] - predicted)
    returns[0] += example.regret


def finish_game(game: State, result: Result, seats: SeatReturns, totals: SelfPlayTotals) -> None:
    for seat in range(game.player_count):
        for distance in range(game.seat_count):
            seats.returns[seat][distance] = result.scores[(seat + distance) % game.seat_count]
        seats.returns[seat][0] += seats.regret[seat]
        if seats.learns[seat]:
            totals.seats += 1
            totals.scores += result.scores[seat]
            totals.wins += result.won[seat]


def add_error(example: Example, result: Result, totals: SelfPlayTotals) -> None:
    lead = result.scores[example.seat] - result.scores[(example.seat + 1) % example.seat_count]
    error = example.predicted[0] - example.predicted[1] - lead
    totals.examples[example.era - 1] += 1
    totals.squared_errors[example.era - 1] += error * error / (example.to_come + LEAST_TO_COME)


def play_on(
    options: SelfPlayOptions,
    net: Int8s,
    opponent: Int8s,
    game: State,
    box: Box,
    progress: Progress,
    examples: Int8s,
    candidates: Int8s,
    demonstrations: Int8s,
) -> None:
    """Play to the end, or to the move of an opponent that is not compiled.

    It writes as many examples and demonstrations as there is room for. Those of a search go to
    `candidates`, since they have no part in the λ-returns.
    """
    seats = progress.seats
    totals = progress.totals
    seat_leaves = scratch(SeatLeaves)
    while game.phase != Phase.OVER:
        progress.seed = seed = next_seed(progress.seed, 0)
        if not options.has_opponent or seats.learns[game.task.seat]:
            take_decision(
                seat_leaves.of[game.task.seat],
                options,
                net,
                game,
                box,
                seed,
                seats,
                examples,
                candidates,
                demonstrations,
                totals,
            )
        elif options.has_compiled_opponent:
            move = choose(seat_leaves, options.opponent_lookahead, opponent, game, box, seed)
            step(game, box, move)
        else:
            return
    result = scratch(Result)
    tally(game, box, result)
    finish_game(game, result, seats, totals)
    for index in range(totals.example_count - 1, -1, -1):
        example = example_at(shape_of(net), examples, index)
        write_target(example, seats, options.trace_decay, options.own_returns)
        add_error(example, result, totals)
    finish_demonstrations(
        game, box, net, examples, totals.example_count, demonstrations, totals.demonstration_count
    )
