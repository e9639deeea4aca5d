"""Where the Impact will strike. A tracker can settle that before the rules move its tile."""

from typing import NamedTuple

from anachrony_env.game import Game
from anachrony_env.rules.modules.doomsday import is_at_end
from anachrony_env.rules.names import Option, Tracker
from anachrony_env.rules.seats import is_on


class Impact(NamedTuple):
    era: int
    """The Era that it follows on the Timeline."""
    status: str
    """One of "struck", "averted", "sealed", "may move" and "ahead"."""

    def __str__(self) -> str:
        when = f"at the end of Era {self.era}"
        return {
            "struck": "has struck",
            "averted": "never strikes, as Earth is saved",
            "sealed": f"strikes {when}, as Earth's fate is sealed",
            "may move": f"strikes {when}, unless the Doomsday track moves it",
            "ahead": f"strikes {when}",
        }[self.status]


def impact_of(game: Game) -> Impact:
    state = game.state
    if state.impacted:
        return Impact(state.impact_after, "struck")
    if not is_on(state, Option.DOOMSDAY):
        return Impact(state.impact_after, "ahead")
    if is_at_end(state, game.box, Tracker.SAVE_EARTH):
        return Impact(state.impact_after, "averted")
    if is_at_end(state, game.box, Tracker.SEAL_FATE):
        return Impact(state.era, "sealed")
    return Impact(state.impact_after, "may move")
