"""The lookahead's compiled entry points."""

from agents.lookahead import horizon, judge, turn
from agents.lookahead.judge import Forecast, Style
from agents.lookahead.network import Network
from agents.lookahead.search import Budget, next_seed, search
from agents.lookahead.turn import Choices, best_choice
from anachrony_env.native.record import Int8s, Int64s, copy, scratch
from anachrony_env.native.unit import Unit
from anachrony_env.rules import engine
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import State
from anachrony_env.runtime.batch_loops import game_at


def choose(style: Style, budget: Budget, net: Network, game: State, box: Box, seed: int) -> int:
    choices = scratch(Choices)
    search(style, budget, net, game, box, seed, choices)
    return choices.moves[best_choice(choices, seed)]


def choose_in_lanes(
    style: Style,
    budget: Budget,
    net: Network,
    states: Int8s,
    box: Box,
    seed: int,
    lanes: Int64s,
    actions: Int64s,
) -> None:
    for index in range(len(lanes)):
        lane = lanes[index]
        game = game_at(states, lane)
        if game.phase != Phase.OVER:
            actions[lane] = choose(style, budget, net, game, box, next_seed(seed, lane))


def foresee_best(
    style: Style, net: Network, game: State, box: Box, seed: int, forecast: Forecast
) -> None:
    """Fill a zeroed `forecast` for the leaf that the mover's best moves lead to."""
    line, view, choices = scratch(State), scratch(judge.Judge), scratch(Choices)
    copy(line, game)
    horizon.imagine(line, box, seed)
    judge.brief(view, style, net, line, box)
    while not horizon.is_leaf(line):
        turn.value_moves(view, net, line, box, seed, choices)
        horizon.follow(line, box, choices.moves[best_choice(choices, seed)])
    judge.foresee(view, net, line, box, forecast)


# The rules are compiled in again, and not called in the engine's unit, so that they inline.
LOOKAHEAD = Unit(
    "lookahead",
    [
        choose,
        choose_in_lanes,
        search,
        foresee_best,
        # For learners, which play their own games.
        engine.start,
        engine.step,
        horizon.imagine,
        horizon.follow,
        judge.brief,
        judge.foresee,
        turn.value_moves,
    ],
)
