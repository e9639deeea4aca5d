"""The loop that works through the stack until someone has a real choice."""

import importlib

from anachrony_env.native.record import clear, reset
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import update_holdings
from anachrony_env.rules.moves import ACT_OF, ARG_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import advance_stream, peek, seed_streams, stream_of
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, pop, put_in_order, queue_again
from anachrony_env.rules.vocabulary import DECISIONS, FIRST_CHANCE

# Importing a topic registers its rules. These reach all the others.
for _topic in ("setup", "preparation", "power_up", "turns", "clean_up", "modules", "solo"):
    importlib.import_module(f"{__package__}.{_topic}")

MAX_STEPS = 100_000


def is_chance(game: State) -> bool:
    return game.phase != Phase.OVER and game.task.kind >= FIRST_CHANCE


def is_legal(game: State, move: int) -> bool:
    for index in range(game.legal_count):
        if game.legal[index] == move:
            return True
    return False


def sample_chance(game: State) -> int:
    """The outcome that the game's own streams give for the pending chance task."""
    return game.legal[peek(game, stream_of(game, ACT_OF[game.legal[0]]), game.legal_count)]


def play(game: State, box: Box, move: int) -> None:
    act = ACT_OF[move]
    if act >= Act.PATH:
        advance_stream(game, stream_of(game, act))
    if not (act == Act.SKIP and game.task.optional):
        waiting = game.depth
        APPLY(game.task.kind, game, box, game.task, act, ARG_OF[move])
        put_in_order(game, waiting)


def take_next_task(game: State, box: Box) -> bool:
    """Pop a task, and carry it out unless it needs a choice. Return whether it does."""
    task = game.task
    game.legal_count = 0
    pop(game)
    if DECISIONS <= task.kind < FIRST_CHANCE:
        waiting = game.depth
        RUN(task.kind, game, box, task)
        put_in_order(game, waiting)
        return False
    OFFER(task.kind, game, box, task)
    if game.legal_count == 0:
        return False
    if task.optional:
        offer(game, Act.SKIP)
    if game.legal_count == 1:
        play(game, box, game.legal[0])
    elif task.kind >= FIRST_CHANCE and not game.manual_chance:
        play(game, box, sample_chance(game))
    else:
        return True
    return False


def advance(game: State, box: Box) -> None:
    """Play every step, forced move and automatic roll up to the next choice, or the end."""
    for _ in range(MAX_STEPS):
        if game.depth == 0:
            if game.phase != Phase.OVER:
                raise RuntimeError("the game has no pending work, yet it is not over")
            game.legal_count = 0
            reset(game.task)
            return
        if take_next_task(game, box):
            return
    raise RuntimeError("the game goes on for ever without a choice")


def step(game: State, box: Box, move: int) -> bool:
    """Play a move and advance. If it is not legal, change nothing and return false."""
    if not is_legal(game, move):
        return False
    play(game, box, move)
    advance(game, box)
    return True


def refresh(game: State, box: Box) -> None:
    """Recompute what is derived, after an edit. A choice that has vanished is played on."""
    for seat in range(game.seat_count):
        update_holdings(game, box, seat)
    clear(game.legal)
    if game.phase != Phase.OVER:
        queue_again(game, game.task)
    advance(game, box)


def start(game: State, box: Box, seed: int) -> None:
    """Seed a fresh state, and advance to its first choice."""
    seed_streams(game, seed)
    refresh(game, box)
