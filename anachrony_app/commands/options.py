"""The options that describe a game, shared by every command that plays one."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from anachrony_env import GameConfig


Names = list[str] | None


def option(flag: str, text: str, metavar: str | None = None, **limits: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, show_default=False, **limits)


def names(flag: str, text: str) -> Any:
    return option(flag, text, "NAME,...")


Components = Annotated[
    Path | None,
    typer.Option("--components", metavar="FILE", help="A TOML file that overrides printed values."),
]
Varied = Annotated[
    str | None, option("--varied", "Each game draws made-up values: train, test or far.", "SPLIT")
]
Threads = Annotated[int | None, typer.Option("--threads", help="By default one a core, up to 8.")]
Challenges = Annotated[
    Names, names("--challenges", "Solo: the opponent's harder options, or all for the hardest mix.")
]
ActionTiles = Annotated[
    Names, names("--action-tiles", "Solo: the Chronossus's tiles for slots I to III, or random.")
]
Handicap = Annotated[
    int, option("--handicap", "Solo: VP that the opponent starts with (unofficial).", "VP")
]
SOLO_ONLY = ("opponent", "difficulty", "challenges", "action_tiles", "handicap")
"""The fields of `GameOptions` that only a solo game has."""
_OPPONENT = "Solo: chronobot (the original, and the default), revised_chronobot or chronossus."


@dataclass(frozen=True)
class GameOptions:
    """All but the number of players, whose default depends on the command."""

    paths: Annotated[Names, names("--paths", "One Path a player; 'any' or a/b is dealt.")] = None
    leaders: Annotated[Names, names("--leaders", "One Leader a player; 'any' is picked.")] = None
    evacuations: Annotated[
        Names, names("--evacuations", "One Evacuation condition a player; 'any' is dealt.")
    ] = None
    side: Annotated[str, typer.Option("--side", metavar="A|B", help="The Player boards' side.")] = (
        "A"
    )
    modules: Annotated[Names, names("--modules", "Of doomsday, pioneers and guardians.")] = None
    variants: Annotated[Names, names("--variants", "Such as alternate_timeline.")] = None
    difficulty: Annotated[
        str, option("--difficulty", "The original Chronobot: beginner, normal or expert.", "NAME")
    ] = "normal"
    components: Components = None
    varied: Varied = None
    opponent: Annotated[str | None, option("--opponent", _OPPONENT, "NAME")] = None
    challenges: Challenges = None
    action_tiles: ActionTiles = None
    handicap: Handicap = 0

    @property
    def is_solo(self) -> bool:
        """Whether an option is set that only a solo game has."""
        return any(getattr(self, key) != getattr(GameOptions, key) for key in SOLO_ONLY)

    def config(self, players: int) -> "GameConfig":
        from anachrony_env import GameConfig, varied

        config = GameConfig(
            players=players,
            paths=listed(self.paths) or None,
            leaders=listed(self.leaders) or None,
            evacuations=listed(self.evacuations) or None,
            board_side=self.side,
            modules=listed(self.modules),
            variants=listed(self.variants),
            difficulty=self.difficulty,
            components=self.components,
            opponent=GameConfig.opponent if self.opponent is None else self.opponent,
            challenges=listed(self.challenges),
            action_tiles=listed(self.action_tiles) or None,
            handicap=self.handicap,
        )
        return config if self.varied is None else varied(config, self.varied).config


def listed(values: Names) -> list[str]:
    """The names of an option that may be repeated, separated by commas, or both."""
    from anachrony_env.io.options import typed_names

    return [name for value in values or () for name in typed_names(value)]
