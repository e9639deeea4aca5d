"""The stack of pending work, and the tables where each kind of task registers its rules.

A decision has an `OFFER` and an `APPLY`. A step that needs no choice has only a `RUN`.
The tasks that one step queues are done in the order that it queued them, and before any work
that was already waiting.
"""

from anachrony_env.native.dispatch import Switch
from anachrony_env.native.record import NONE, copy, reset, scratch
from anachrony_env.native.vectors import places_of
from anachrony_env.rules.box import Box, Script
from anachrony_env.rules.moves import Act, move_of
from anachrony_env.rules.state import State, Task


@Switch
def RUN(game: State, box: Box, task: Task) -> None:
    """Carry out a task that needs no choice."""


@Switch
def POSSIBLE(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    """Whether an effect could be carried out. An Action is legal only if its effects can."""
    return True


@Switch
def OFFER(game: State, box: Box, task: Task) -> None:
    """List a decision's moves. A task with none is dropped."""
    if POSSIBLE(task.kind, game, box, task.seat, task.amount, task.what, task.worker):
        offer(game, Act.ACCEPT)


@Switch
def APPLY(game: State, box: Box, task: Task, act: int, arg: int) -> None:
    """Play one of the moves that `OFFER` listed."""
    RUN(task.kind, game, box, task)


def offer(game: State, act: int, arg: int = 0) -> None:
    game.legal[game.legal_count] = move_of(act, arg)
    game.legal_count += 1


def offer_each(game: State, act: int, args: int) -> None:
    """Offer a move for each bit of `args`, which costs less than a test for each."""
    for arg in places_of(args):
        offer(game, act, arg)


def queue(
    game: State,
    kind: int,
    seat: int = NONE,
    amount: int = 0,
    what: int = NONE,
    worker: int = NONE,
    card: int = NONE,
    optional: bool = False,
    era: int = NONE,
    space: int = NONE,
    warp_set: int = NONE,
) -> None:
    task = game.stack[game.depth]
    task.kind = kind
    task.seat = seat
    task.amount = amount
    task.what = what
    task.worker = worker
    task.card = card
    task.optional = optional
    task.era = era
    task.space = space
    task.warp_set = warp_set
    game.depth += 1


def queue_again(game: State, task: Task) -> None:
    copy(game.stack[game.depth], task)
    game.depth += 1


def repeat(game: State, task: Task) -> None:
    """Come back to a task that is done one unit at a time, if any are left."""
    if task.amount > 1:
        queue_again(game, task)
        game.stack[game.depth - 1].amount -= 1


def put_in_order(game: State, waiting: int) -> None:
    """Turn over what a step queued above the `waiting` tasks, so that its first is on top."""
    low, high = waiting, game.depth - 1
    held = scratch(Task)
    while low < high:
        copy(held, game.stack[low])
        copy(game.stack[low], game.stack[high])
        copy(game.stack[high], held)
        low, high = low + 1, high - 1


def pop(game: State) -> None:
    game.depth -= 1
    copy(game.task, game.stack[game.depth])
    reset(game.stack[game.depth])


def queue_script(game: State, script: Script, seat: int, worker: int, card: int) -> None:
    for index in range(script.count):
        effect = script.effects[index]
        queue(game, effect.kind, seat, effect.amount, effect.what, worker, card, effect.optional)


def can_run(game: State, box: Box, script: Script, seat: int, worker: int) -> bool:
    """Whether every mandatory effect of a script is possible."""
    for index in range(script.count - 1, -1, -1):
        effect = script.effects[index]
        if not effect.optional and not POSSIBLE(
            effect.kind, game, box, seat, effect.amount, effect.what, worker
        ):
            return False
    return True
