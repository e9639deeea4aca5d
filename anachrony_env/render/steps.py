"""A move played on a copy one task at a time, so that each change can be put down to its cause."""

from dataclasses import dataclass

from anachrony_env.game import Game
from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import engine
from anachrony_env.rules.state import Task
from anachrony_env.rules.tasks import pop


@dataclass(frozen=True)
class TaskStep:
    """One task, with the position in which it was pending and the position that it left."""

    before: Game
    after: Game
    move: int
    """NONE if the task took no move."""
    waits: bool = False
    """The task is not done, as it needs a choice or a roll. Both positions are then the same."""

    @property
    def task(self) -> Task:
        return self.before.state.task

    @property
    def depth(self) -> int:
        """How many tasks were waiting beneath it. Those that it brings about lie above them."""
        return self.before.state.depth


def first_step(game: Game, move: int) -> TaskStep:
    """A legal move without what follows it. The copy never rolls a die by itself."""
    after = game.clone()
    after.state.manual_chance = True
    engine.play(after.state, after.box, move)
    return TaskStep(game, after, move)


def next_step(game: Game) -> TaskStep:
    """The task on top of the stack of a position that an earlier step left."""
    after = game.clone()
    if engine.take_next_task(after.state, after.box):
        return TaskStep(after, after, NONE, waits=True)
    before = with_next_task(game)
    copy(before.state.legal, after.state.legal)
    before.state.legal_count = after.state.legal_count
    return TaskStep(before, after, after.state.legal[0] if after.state.legal_count else NONE)


def with_next_task(game: Game) -> Game:
    """A copy in which the task on top of the stack is the pending one, with nothing done yet."""
    pending = game.clone()
    pop(pending.state)
    return pending
