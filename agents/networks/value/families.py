"""A checkpoint may hold a value network for each family of games, as `FAMILY/first` and so on."""

from collections.abc import Collection
from dataclasses import replace

from agents.checkpoint import Arrays, Checkpoint, CheckpointError
from agents.storage.trained_on import TrainedOn
from anachrony_env import GameConfig

SOLO_FAMILIES = ("chronobots", "chronossus")
FAMILIES = ("two_players", "more_players", *SOLO_FAMILIES, "pioneers")
GENERAL = ""
"""The network for every game whose family has none."""


def family_of(config: GameConfig | TrainedOn) -> str:
    """Adventures change the whole economy, so games with Pioneers are alike whoever plays them."""
    return "pioneers" if "pioneers" in config.modules else _family_by_seats(config)


def _family_by_seats(config: GameConfig | TrainedOn) -> str:
    if config.players == 1:
        return "chronossus" if config.opponent == "chronossus" else "chronobots"
    return "two_players" if config.players == 2 else "more_players"


def nearest_family(config: GameConfig, families: Collection[str]) -> str:
    """The one among these whose network plays this game."""
    for family in family_of(config), GENERAL:
        if family in families:
            return family
    alike = SOLO_FAMILIES if config.players == 1 else ()
    return next(each for each in (_family_by_seats(config), *alike, *FAMILIES) if each in families)


def networks_in(checkpoint: Checkpoint) -> dict[str, Checkpoint]:
    """A checkpoint of one network for each family that has one."""
    found: dict[str, Arrays] = {}
    for key, array in checkpoint.weights.items():
        family, _, name = key.rpartition("/")
        if family not in (GENERAL, *FAMILIES):
            raise CheckpointError(f"{checkpoint.source}: unknown family of games {family!r:.40}")
        found.setdefault(family, {})[name] = array
    if found.keys() <= {GENERAL}:
        return {GENERAL: checkpoint}
    return {
        family: replace(checkpoint, weights=arrays, games=_games_of(family, checkpoint.games))
        for family, arrays in found.items()
    }


def _games_of(family: str, games: tuple[TrainedOn, ...]) -> tuple[TrainedOn, ...]:
    return tuple(game for game in games if family_of(game) == family) or games


def named_for(family: str, arrays: Arrays) -> Arrays:
    return {f"{family}/{name}" if family else name: array for name, array in arrays.items()}
