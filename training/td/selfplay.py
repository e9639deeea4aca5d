"""Playing games, and turning the leaves that were chosen into examples with λ-returns."""

import math

from agents.lookahead.afterstates import follow, is_leaf, prepare_root
from agents.lookahead.evaluator import (
    LeafEvaluator,
    LookaheadSettings,
    Prediction,
    predict,
    prepare_evaluator,
)
from agents.lookahead.move_values import (
    WORST,
    MoveValues,
    best_choice,
    evaluate_moves,
    evaluate_root_moves,
    next_seed,
)
from agents.lookahead.network import VP_UNIT, ValueNetwork
from agents.lookahead.summary import Summary
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Record,
    array,
    clear,
    copy,
    number,
    one_of,
    overlay,
    real,
    scratch,
    size_of,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import refresh, start, step
from anachrony_env.rules.names import ERAS, MAX_SEATS, Path, Phase
from anachrony_env.rules.rewards import Result, tally
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import WORD
from anachrony_env.rules.tasks import pop, put_in_order, queue, queue_again
from anachrony_env.rules.vocabulary import Build, Do, Good
from anachrony_env.runtime.batch_loops import game_seed

HEAD_START_VERBS = (Do.BUILD_FREE, Do.BUILD_FREE, Do.BUILD_FREE, Do.GAIN, Do.GAIN, Do.GAIN)
HEAD_START_AMOUNTS = (1, 1, 1, 2, 2, 3)
HEAD_START_NOUNS = tuple(
    map(
        int,
        (
            *(Build.POWER_PLANT, Build.BUILDING, Build.SUPERPROJECT),
            *(Good.BREAKTHROUGH, Good.MORALE, Good.PARADOX),
        ),
    )
)
"""Gifts that put a seat on a road which the policy might never try by itself."""
ANY_LEADER = 1000.0
"""A temperature at which the Leader is picked at random, so that all of them are learned."""


class Example(Record):
    """A leaf. Its arrays go clockwise from the mover."""

    summary: Summary
    seat: int = number(0, MAX_SEATS - 1)
    seat_count: int = number(2, MAX_SEATS)
    settled: Array[float] = array(MAX_SEATS, real())
    foreseen: Array[float] = array(MAX_SEATS, real())
    regret: float = real()  # what exploring has cost the seat since its last example
    targets: Array[float] = array(MAX_SEATS, real())


EXAMPLE_SIZE = size_of(Example)


class Session(Record):
    """Some games of one kind."""

    opening: State
    style: LookaheadSettings
    opponent_style: LookaheadSettings
    opponent_share: float = real()
    path: int = one_of(Path, optional=True)  # the only one to learn from
    temperature: float = real()
    trace_decay: float = real()
    head_starts: float = real()
    seed: int = number(0, 2**63 - 1)
    round: int = number(0, 2**62)
    first_lane: int = number(0, 2**62)
    games: int = number(0, 2**62)


class Report(Record):
    seats: float = real()
    scores: float = real()
    wins: float = real()
    examples: Array[float] = array(ERAS, real())
    squared_errors: Array[float] = array(ERAS, real())  # of the lead over the next seat


class Trail(Record):
    """What is kept for each seat while a game goes on."""

    learns: Array[int] = array(MAX_SEATS, number(0, 1))
    regret: Array[float] = array(MAX_SEATS, real())
    returns: Array[Array[float]] = array(MAX_SEATS, array(MAX_SEATS, real()))


def example_at(examples: Int8s, index: int) -> Example:
    return overlay(Example, examples, index * EXAMPLE_SIZE)


def uniform(seed: int, salt: int) -> float:
    return ((next_seed(seed, salt) & WORD) + 0.5) / (WORD + 1)


def explore(choices: MoveValues, temperature: float, seed: int) -> int:
    """Sample an index from the softmax of the values, by adding Gumbel noise."""
    best, highest = 0, WORST
    for index in range(choices.count):
        value = choices.values[index] - temperature * math.log(-math.log(uniform(seed, index)))
        if value > highest:
            best, highest = index, value
    return best


def give_head_start(game: State, box: Box, seat: int, seed: int) -> None:
    gift = int(uniform(seed, 0) * len(HEAD_START_VERBS))
    waiting = game.depth
    queue(game, HEAD_START_VERBS[gift], seat, HEAD_START_AMOUNTS[gift], HEAD_START_NOUNS[gift])
    queue_again(game, game.task)
    put_in_order(game, waiting)
    pop(game)
    refresh(game, box)


def seat_players(session: Session, game: State, box: Box, seed: int, trail: Trail) -> bool:
    """Choose the seats that learn. Return whether the opponent plays the others."""
    sparring = uniform(seed, 0) < session.opponent_share
    alone = int(uniform(seed, 1) * game.player_count)
    for seat in range(game.player_count):
        if session.path == NONE:
            trail.learns[seat] = not sparring or seat == alone
        else:
            trail.learns[seat] = game.players[seat].path == session.path
    for seat in range(game.player_count):
        if game.draft.kind == NONE and uniform(seed, 2 + seat) < session.head_starts:
            give_head_start(game, box, seat, next_seed(seed, 6 + seat))
    return sparring


def take_decision(
    session: Session,
    net: ValueNetwork,
    game: State,
    box: Box,
    seed: int,
    trail: Trail,
    example: Example,
) -> bool:
    """Play the learner's move. If it leads straight to a leaf, fill `example` and return true."""
    root, evaluator, choices = scratch(State), scratch(LeafEvaluator), scratch(MoveValues)
    seat = game.task.seat
    copy(root, game)
    prepare_root(root, box, seed)
    prepare_evaluator(evaluator, session.style, net, root, box)
    evaluate_root_moves(evaluator, net, root, box, seed, choices)
    temperature = ANY_LEADER if game.task.kind == Do.PICK_LEADER else session.temperature
    chosen = explore(choices, temperature, seed)
    if game.task.kind != Do.PICK_LEADER:
        trail.regret[seat] += choices.values[best_choice(choices, seed)] - choices.values[chosen]
    step(game, box, choices.moves[chosen])
    if follow(root, box, choices.moves[chosen]) or not is_leaf(root) or not trail.learns[seat]:
        return False
    prediction = scratch(Prediction)
    predict(evaluator, net, root, box, prediction)
    clear(example)
    copy(example.summary.leaf, prediction.leaf)
    copy(example.summary.setting, evaluator.root.setting)
    copy(example.settled, prediction.settled)
    copy(example.foreseen, prediction.final)
    example.seat, example.seat_count = seat, game.seat_count
    example.regret, trail.regret[seat] = trail.regret[seat], 0.0
    return True


def write_target(example: Example, trail: Trail, trace_decay: float) -> None:
    """Take the seat's return as the target, and move the return one example back.

    Adding the regret makes it the return of the best moves, and not of the explored ones.
    """
    returns = trail.returns[example.seat]
    for distance in range(example.seat_count):
        example.targets[distance] = (returns[distance] - example.settled[distance]) / VP_UNIT
        foreseen = example.foreseen[distance]
        returns[distance] = foreseen + trace_decay * (returns[distance] - foreseen)
    returns[0] += example.regret


def close_game(game: State, result: Result, trail: Trail, report: Report) -> None:
    for seat in range(game.player_count):
        for distance in range(game.seat_count):
            trail.returns[seat][distance] = result.scores[(seat + distance) % game.seat_count]
        trail.returns[seat][0] += trail.regret[seat]
        if trail.learns[seat]:
            report.seats += 1
            report.scores += result.scores[seat]
            report.wins += result.won[seat]


def note_error(example: Example, result: Result, report: Report) -> None:
    lead = result.scores[example.seat] - result.scores[(example.seat + 1) % example.seat_count]
    error = example.foreseen[0] - example.foreseen[1] - lead
    report.examples[example.summary.setting.era - 1] += 1
    report.squared_errors[example.summary.setting.era - 1] += error * error


def play_games(
    session: Session,
    net: ValueNetwork,
    opponent: ValueNetwork,
    box: Box,
    examples: Int8s,
    report: Report,
) -> int:
    """Return the number of examples written. The buffer's last place is a spare."""
    game, trail, result, choices = (
        scratch(State),
        scratch(Trail),
        scratch(Result),
        scratch(MoveValues),
    )
    count, spare = 0, len(examples) // EXAMPLE_SIZE - 1
    for lane in range(session.first_lane, session.first_lane + session.games):
        seed, first = game_seed(session.seed, lane, session.round), count
        clear(trail)
        clear(result)
        copy(game, session.opening)
        start(game, box, seed)
        sparring = seat_players(session, game, box, next_seed(seed, -1), trail)
        while game.phase != Phase.OVER:
            seed = next_seed(seed, 0)
            if sparring and not trail.learns[game.task.seat]:
                evaluate_moves(session.opponent_style, opponent, game, box, seed, choices)
                step(game, box, choices.moves[best_choice(choices, seed)])
            elif take_decision(session, net, game, box, seed, trail, example_at(examples, count)):
                count = min(count + 1, spare)
        tally(game, box, result)
        close_game(game, result, trail, report)
        for index in range(count - 1, first - 1, -1):
            write_target(example_at(examples, index), trail, session.trace_decay)
            note_error(example_at(examples, index), result, report)
    return count
