"""The ladder: eight solo opponents, all in the base game."""

from collections.abc import Collection
from dataclasses import dataclass

from agents.matches.outcomes import Count, Text
from anachrony_env import GameConfig

LADDER_VERSION = 1
"""Changes whenever a rung does, or the suite of its opponent."""
GAMES_PER_RUNG = 400


@dataclass(frozen=True)
class Rung:
    number: Count
    """From 1."""
    title: Text


_REVISED = GameConfig(players=1, opponent="revised_chronobot")
_CHRONOSSUS = GameConfig(players=1, opponent="chronossus")
LADDER = {
    Rung(1, "Beginner Chronobot"): GameConfig(players=1, difficulty="beginner"),
    Rung(2, "Expert Chronobot"): GameConfig(players=1, difficulty="expert"),
    Rung(3, "Revised Chronobot"): _REVISED,
    Rung(4, "Chronossus"): _CHRONOSSUS,
    Rung(5, "Chronossus, B sides"): _CHRONOSSUS.replace(challenges="b_sides"),
    Rung(6, "Chronossus, B sides, 3 Cores"): _CHRONOSSUS.replace(
        challenges=("b_sides", "extra_cores_3")
    ),
    Rung(7, "Hardest revised Chronobot"): _REVISED.replace(challenges="all"),
    Rung(8, "Hardest Chronossus"): _CHRONOSSUS.replace(challenges="all"),
}


def ladder_configs(numbers: Collection[int], handicap: int) -> dict[Rung, GameConfig]:
    """The rungs with these numbers. A handicap shows in their titles."""
    suffix = f" + {handicap} VP" if handicap else ""
    return {
        Rung(rung.number, rung.title + suffix): config.replace(handicap=handicap)
        for rung, config in LADDER.items()
        if rung.number in numbers
    }
