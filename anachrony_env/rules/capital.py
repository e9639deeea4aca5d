"""Choosing among the Capital Actions, and the World Council."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import bits_of, column, vector
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.construct import NEVER, least_water_to_construct
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import HEXES_PER_ACTION, Capital, CouncilSpace
from anachrony_env.rules.payments import spendable_water
from anachrony_env.rules.recruit import can_recruit
from anachrony_env.rules.research import can_research
from anachrony_env.rules.state import Hex, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue
from anachrony_env.rules.vocabulary import Do

VERBS = (Do.CONSTRUCT, Do.RECRUIT, Do.RESEARCH)


def capital_verb(action: int) -> int:
    return VERBS[action]


def is_vacant(space: Hex) -> bool:
    return (space.occupant == NONE) & (not space.closed)


def is_free(game: State, space: int) -> bool:
    return is_vacant(game.hexes[space])


def free_hexes(game: State) -> int:
    """One bit for each."""
    is_empty = vector(column(game.hexes, "occupant")) == NONE
    return bits_of(is_empty & ~vector(column(game.hexes, "closed")))


def hexes_of(action: int) -> int:
    """One bit for each hex of a Capital Action."""
    return ((1 << HEXES_PER_ACTION) - 1) << action * HEXES_PER_ACTION


def has_free_hex(game: State, action: int) -> bool:
    return free_hexes(game) & hexes_of(action) != 0


def water_needed(game: State, box: Box, seat: int, action: int, worker: int) -> int:
    """The least Water with which this Worker completes a standard Capital Action, or NEVER."""
    if action == Capital.CONSTRUCT:
        return least_water_to_construct(game, box, seat, 0, NONE, worker)
    if action == Capital.RECRUIT:
        return 0 if can_recruit(game, box, seat, 0, NONE, worker) else NEVER
    return 0 if can_research(game, box, seat, 0, NONE, worker) else NEVER


def can_complete(game: State, box: Box, seat: int, action: int, worker: int) -> bool:
    water = spendable_water(game, game.players[seat])
    return water_needed(game, box, seat, action, worker) <= water


@OFFER.on(Do.CAPITAL_ACTION)
def offer_capital_actions(game: State, box: Box, task: Task) -> None:
    for action in range(len(Capital)):
        if can_complete(game, box, task.seat, action, task.worker):
            offer(game, Act.CAPITAL, action)


@APPLY.on(Do.CAPITAL_ACTION)
def take_capital_action(game: State, box: Box, task: Task, act: int, action: int) -> None:
    queue(game, capital_verb(action), task.seat, worker=task.worker, card=task.card)


def council_water(game: State, box: Box, seat: int, worker: int) -> int:
    """The least Water with which this Worker can copy a full Capital Action, or NEVER."""
    least, free = NEVER, free_hexes(game)
    for action in range(len(Capital)):
        if free & hexes_of(action) == 0:
            least = min(least, water_needed(game, box, seat, action, worker))
    return least


@OFFER.on(Do.WORLD_COUNCIL)
def offer_full_actions(game: State, box: Box, task: Task) -> None:
    for action in range(len(Capital)):
        if not has_free_hex(game, action) and can_complete(
            game, box, task.seat, action, task.worker
        ):
            offer(game, Act.CAPITAL, action)
    water = spendable_water(game, game.players[task.seat])
    if task.what == CouncilSpace.LEFT or hooks.HAS_COUNCIL_BUSINESS(
        game.options, game, box, task.seat, water
    ):
        offer(game, Act.SKIP)


@APPLY.on(Do.WORLD_COUNCIL)
def world_council(game: State, box: Box, task: Task, act: int, action: int) -> None:
    copying = act == Act.CAPITAL
    if copying:
        take_capital_action(game, box, task, act, action)
    # The right space must achieve something.
    optional = copying or task.what == CouncilSpace.LEFT
    hooks.AFTER_COUNCIL(game.options, game, box, task.seat, optional)
