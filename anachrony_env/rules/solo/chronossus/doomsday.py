"""The Chronossus with Doomsday: its Experiment Action and its markers."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.modules.doomsday import (
    is_locked,
    level_of,
    replace_experiment,
    tracker_of,
)
from anachrony_env.rules.names import Level, Option, Path, Tracker
from anachrony_env.rules.solo.actions import PLAYER, SEAT, deploy, next_suit
from anachrony_env.rules.solo_names import Outcome
from anachrony_env.rules.state import State


def oldest(game: State, level: int, marked: bool, first_era: int) -> int:
    """The oldest Era, up to the present, that shows such an Experiment, or NONE."""
    for era in range(first_era, game.era + 1):
        card = game.doomsday.experiments[era - 1]
        if card != NONE and level_of(card) == level and game.chronossus.markers[era - 1] == marked:
            return era
    return NONE


def place_marker(game: State, first_era: int) -> bool:
    for level in range(len(Level)):
        era = oldest(game, level, marked=False, first_era=first_era)
        if era != NONE:
            game.chronossus.markers[era - 1] = True
            return True
    return False


def experiment(game: State, box: Box, level: int) -> int:
    bot = game.players[SEAT]
    deploy(bot, next_suit(bot))
    era = oldest(game, level, marked=True, first_era=1)
    if era != NONE:
        game.chronossus.markers[era - 1] = False
        bot.experiments += 1
        gain_vp(bot, box.doomsday.experiments[game.doomsday.experiments[era - 1]].vp)
        move_other_tracker(game, box)
        replace_experiment(game, era)
    has_marked = place_marker(game, first_era=1)
    return Outcome.DONE if era != NONE or has_marked else Outcome.NOTHING_ON_OFFER


def move_other_tracker(game: State, box: Box) -> None:
    """It moves the tracker that the player does not use, for the VP of both its Paths."""
    if is_locked(game, box):
        return
    saves_earth = tracker_of(game.players[PLAYER].path) == Tracker.SEAL_FATE
    tracker = Tracker.SAVE_EARTH if saves_earth else Tracker.SEAL_FATE
    for path in range(len(Path)):
        vp = box.doomsday.tracks[tracker].vp[path][game.doomsday.trackers[tracker]]
        gain_vp(game.players[SEAT], vp)
    game.doomsday.trackers[tracker] += 1


@hooks.EXPERIMENT_CLAIMED.on(Option.CHRONOSSUS)
def displace_marker(game: State, era: int) -> None:
    if game.chronossus.markers[era - 1]:
        game.chronossus.markers[era - 1] = False
        place_marker(game, first_era=era + 1)
