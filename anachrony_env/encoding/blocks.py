"""The blocks that follow the base block of an observation, each only when its option is on."""

from typing import NamedTuple

from anachrony_env.encoding import views
from anachrony_env.native.dispatch import Switch
from anachrony_env.native.record import NONE, Int8s, Record
from anachrony_env.rules.additions import (
    ADDED_DECISIONS,
    ADDED_EXPERIMENTS,
    ADDED_SUPERPROJECTS,
    in_release_order,
    options_bringing,
)
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import EXPERIMENTS, TILES, Option
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do


class Block(NamedTuple):
    name: str
    options: int
    """One bit for each option that switches it on."""
    view: type[Record]
    subject: int = NONE
    """The card or verb that it shows, where several blocks share a view."""


def _of(name: str, view: type[Record], *options: Option) -> Block:
    return Block(name, sum(1 << option for option in options), view)


def _added(name: str, view: type[Record], subject: int) -> Block:
    return Block(name, options_bringing(name), view, subject)


BLOCKS = sorted(
    [
        _of("chronobot", views.ChronobotView, Option.CHRONOBOT),
        _of("doomsday", views.DoomsdayView, Option.DOOMSDAY),
        _of("pioneers", views.PioneersView, Option.PIONEERS),
        _of("guardians", views.GuardiansView, Option.GUARDIANS),
        _of("alternate_timeline", views.AlternateTimelineView, Option.ALTERNATE_TIMELINE),
        _of("draft", views.DraftView, Option.STARTING_ASSET_DRAFT, Option.ENDGAME_CONDITION_DRAFT),
        _of("revised_chronobot", views.RevisedChronobotView, Option.REVISED_CHRONOBOT),
        _of("chronossus", views.ChronossusView, Option.CHRONOSSUS),
        *(_added(n, views.AddedExperimentView, EXPERIMENTS.index(n)) for n in ADDED_EXPERIMENTS),
        *(_added(n, views.AddedSuperprojectView, TILES.index(n)) for n in ADDED_SUPERPROJECTS),
        *(_added(n, views.AddedDecisionView, int(Do[n.upper()])) for n in ADDED_DECISIONS),
    ],
    key=lambda block: in_release_order(block.options),
)


def key_of(view: type[Record]) -> int:
    """The number under which a view's writer is registered."""
    shared = (views.AddedExperimentView, views.AddedSuperprojectView, views.AddedDecisionView)
    return [*shared, *(block.view for block in BLOCKS)].index(view)


@Switch
def OBSERVE_BLOCK(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    """Write one block."""
