"""The named points where the base rules meet modules, variants and the solo opponent.

Each is called with `game.options`, and reaches what is registered for the options that are on.
"""

from anachrony_env.native.dispatch import AnyHook, ExclusiveHook, Hook
from anachrony_env.rules.box import Box
from anachrony_env.rules.state import State


@Hook
def SET_UP(game: State, box: Box) -> None:
    """Lay out further components, once the Paths are known."""


@Hook
def DEAL_TIMELINE(game: State, box: Box) -> None:
    """Deal other Timeline tiles."""


@ExclusiveHook
def DEAL_CONDITIONS(game: State, box: Box) -> bool:
    """Choose the Endgame Conditions another way, and return true."""
    return False


@ExclusiveHook
def DEAL_STARTING_ASSETS(game: State, box: Box) -> bool:
    """Give out the starting assets another way, and return true."""
    return False


@Hook
def PREPARE(game: State, box: Box) -> None:
    """Add to the Preparation phase."""


@ExclusiveHook
def PLACE_WARPS(game: State, box: Box) -> bool:
    """Place the sealed Warp tiles another way, and return true."""
    return False


@Hook
def HOLD_CARDS(game: State, box: Box, seat: int) -> None:
    """Add a seat's further cards to its holdings."""


@Hook
def OFFER_SPACES(game: State, box: Box, seat: int, actor: int) -> None:
    """Offer further Main board spaces."""


@Hook
def TAKE_SPACE(game: State, box: Box, seat: int, space: int, actor: int) -> None:
    """Take the Action of such a space."""


@AnyHook
def HAS_COUNCIL_BUSINESS(game: State, box: Box, seat: int, water: int) -> bool:
    """Whether the World Council has something to do, with this Water, besides copying."""
    return False


@Hook
def AFTER_COUNCIL(game: State, box: Box, seat: int, optional: bool) -> None:
    """Do that business."""


@Hook
def RETRIEVE(game: State, box: Box) -> None:
    """Add to the retrieval of Workers and Path markers."""


@Hook
def BEFORE_IMPACT_CHECK(game: State, box: Box) -> None:
    """Queue what happens just before the check for Impact."""


@Hook
def REDRAW_SECRETS(game: State, box: Box, seat: int) -> None:
    """Redraw whatever else this seat cannot see."""


@Hook
def EXPERIMENT_CLAIMED(game: State, era: int) -> None:
    """React to a player's claim of an Era's Experiment."""


@ExclusiveHook
def SCORE_OBJECTIVES(game: State, box: Box) -> int:
    """What the player scores in place of Endgame Conditions."""
    return 0


# A solo opponent sits in the seat after the player's, and answers the rest.


@Hook
def OPPONENT_SET_UP(game: State, box: Box) -> None:
    """Lay out its own components, after the modules'."""


@Hook
def OPPONENT_PARADOXES(game: State, box: Box) -> None:
    """Roll for Paradoxes, after the player."""


@Hook
def OPPONENT_POWER_UP(game: State, box: Box) -> None:
    """Power up Exosuits, in turn order."""


@Hook
def OPPONENT_WARP(game: State, box: Box) -> None:
    """Place Warp tiles, in turn order."""


@Hook
def OPPONENT_PLACES_WARP(game: State, box: Box, tile: int) -> None:
    """React to one of its Warp tiles, just before it is put on the present Era."""


@Hook
def OPPONENT_TURN(game: State, box: Box) -> None:
    """Take a turn of the Action rounds, or pass."""


@ExclusiveHook
def OPPONENT_SCORE(game: State, box: Box, category: int) -> int:
    """One line of its score sheet."""
    return 0


@AnyHook
def OPPONENT_WINS_TIES(game: State) -> bool:
    """Whether it wins a tie on VP, in place of the usual tie-breaks."""
    return False
