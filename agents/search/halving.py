"""Monte Carlo search over determinized games.

The budget goes to the lookahead's best moves by sequential halving. One simulation redraws the
secrets, plays a candidate, and lets the lookahead play every seat for a few turns. All candidates
meet the same redrawn games, so that luck cancels between them.
"""

from agents.lookahead.evaluator import LeafEvaluator, LookaheadSettings, SeatEvaluators
from agents.lookahead.move_values import WORST, MoveValues, best_choice, evaluate_moves, next_seed
from anachrony_env.native.record import Int8s, Record, copy, flag, number, real, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

SIMULATIONS_PER_CALL = 64
"""A longer search takes several calls, since Python can act on Ctrl-C only between them."""


class Budget(Record):
    simulations: int = number(0, 1_000_000)  # for one move; 0 is no search
    candidates: int = number(2, 128)
    window: float = real()  # moves that look this many VP worse than the best are not searched
    turns: int = number(1, 99)  # a simulation ends after this many own turns, or with the Era
    breadth: int = number(1, 10_000)  # of the lookaheads inside a simulation
    prior: float = real()  # a move's value before the search counts as this many simulations


class SearchProgress(Record):
    """How far one search has come. It starts zeroed."""

    started: bool = flag()
    choices: MoveValues  # the candidates that are left, with their values so far
    priors: MoveValues
    rounds: int = number(0, 7)
    round: int = number(0, 7)
    worlds: int = number(0, 1_000_000)
    worlds_left: int = number(0, 1_000_000)  # in this round


def simulate(
    evaluators: SeatEvaluators,
    settings: LookaheadSettings,
    net: Int8s,
    world: State,
    box: Box,
    move: int,
    turns: int,
    seed: int,
) -> float:
    """Play on in `world`. Return the value of the mover's last decision, or WORST if none came."""
    seat, era = world.task.seat, world.era
    choices = scratch(MoveValues)
    value = WORST
    step(world, box, move)
    while world.phase != Phase.OVER and world.era == era and not world.players[seat].passed:
        seed = next_seed(seed, 0)
        evaluate_moves(evaluators.of[world.task.seat], settings, net, world, box, seed, choices)
        best = best_choice(choices, seed)
        if world.task.seat == seat:
            value = choices.values[best]
            turns -= world.task.kind == Do.TURN
            if turns == 0 or ACT_OF[choices.moves[best]] == Act.PASS:
                break
        step(world, box, choices.moves[best])
    return value


def keep_best(choices: MoveValues, most: int, floor: float) -> None:
    """Sort by value, and drop all but the `most` best, and those below `floor`."""
    for place in range(min(most, choices.count)):
        for other in range(place + 1, choices.count):
            if choices.values[other] > choices.values[place]:
                move, value = choices.moves[place], choices.values[place]
                choices.moves[place], choices.moves[other] = choices.moves[other], move
                choices.values[place], choices.values[other] = choices.values[other], value
        if choices.values[place] < floor:
            most = place
            break
    choices.count = min(most, choices.count)


def pick_candidates(budget: Budget, seed: int, progress: SearchProgress) -> None:
    choices = progress.choices
    copy(progress.priors, choices)
    top = choices.values[best_choice(choices, seed)]
    keep_best(choices, min(budget.candidates, max(2, budget.simulations)), top - budget.window)
    while 1 << progress.rounds < choices.count:
        progress.rounds += 1


def start_round(budget: Budget, progress: SearchProgress) -> None:
    choices = progress.choices
    if progress.round > 0:
        keep_best(choices, (choices.count + 1) // 2, WORST)
    progress.round += 1
    progress.worlds_left = max(1, budget.simulations // (progress.rounds * choices.count))


def search(
    settings: LookaheadSettings,
    budget: Budget,
    net: Int8s,
    game: State,
    box: Box,
    seed: int,
    progress: SearchProgress,
) -> bool:
    """Search on for a short while. Return whether `progress.choices` now holds the result."""
    choices = progress.choices
    if not progress.started:
        progress.started = True
        evaluate_moves(scratch(LeafEvaluator), settings, net, game, box, seed, choices)
        if budget.simulations == 0:
            return True
        pick_candidates(budget, seed, progress)
    world, quick, evaluators = scratch(State), scratch(LookaheadSettings), scratch(SeatEvaluators)
    copy(quick, settings)
    quick.breadth = budget.breadth
    for _ in range(max(1, SIMULATIONS_PER_CALL // choices.count)):
        if progress.worlds_left == 0:
            if progress.round == progress.rounds:
                return True
            start_round(budget, progress)
        progress.worlds_left -= 1
        progress.worlds += 1
        world_seed, weight = next_seed(seed, progress.worlds), progress.worlds + budget.prior
        for index in range(choices.count):
            move = choices.moves[index]
            copy(world, game)
            world.manual_chance = False
            determinize(world, box, game.task.seat, world_seed)
            value = simulate(evaluators, quick, net, world, box, move, budget.turns, world_seed)
            if value == WORST:
                value = value_in(progress.priors, move)
            choices.values[index] += (value - choices.values[index]) / weight
    return False


def value_in(choices: MoveValues, move: int) -> float:
    for index in range(choices.count):
        if choices.moves[index] == move:
            return choices.values[index]
    return WORST
