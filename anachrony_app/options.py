"""The options that describe a game, shared by every command that plays one.

A command declares those it takes, such as `players: Players = 4` or `paths: Paths = None`, and
hands them to `game_config`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from anachrony_env import GameConfig


def _names(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="NAME,...", help=text, show_default=False)


Players = Annotated[int, typer.Option("--players", help="1 (against the Chronobot) to 4.")]
Paths = Annotated[list[str] | None, _names("--paths", "One Path a player; 'any' is dealt.")]
Leaders = Annotated[list[str] | None, _names("--leaders", "One Leader a player; 'any' is picked.")]
Evacuations = Annotated[
    list[str] | None, _names("--evacuations", "One Evacuation condition a player; 'any' is dealt.")
]
Side = Annotated[str, typer.Option("--side", metavar="A|B", help="The Player boards' side.")]
Modules = Annotated[list[str] | None, _names("--modules", "Of doomsday, pioneers and guardians.")]
Variants = Annotated[list[str] | None, _names("--variants", "Such as alternate_timeline.")]
Difficulty = Annotated[
    str, typer.Option("--difficulty", metavar="NAME", help="Solo: beginner, normal or expert.")
]
Components = Annotated[
    Path | None,
    typer.Option("--components", metavar="FILE", help="A TOML file that overrides printed values."),
]
Threads = Annotated[int | None, typer.Option("--threads", help="By default one a core, up to 8.")]


def game_config(
    players: int = 4,
    paths: list[str] | None = None,
    leaders: list[str] | None = None,
    side: str = "A",
    modules: list[str] | None = None,
    variants: list[str] | None = None,
    difficulty: str = "normal",
    components: Path | None = None,
    evacuations: list[str] | None = None,
) -> "GameConfig":
    """The game that these options describe."""
    from anachrony_env import GameConfig

    return GameConfig(
        players=players,
        paths=_per_player(paths),
        leaders=_per_player(leaders),
        evacuations=_per_player(evacuations),
        board_side=side,
        modules=listed(modules),
        variants=listed(variants),
        difficulty=difficulty,
        components=components,
    )


def listed(values: list[str] | None) -> list[str]:
    """The names of an option that may be repeated, separated by commas, or both."""
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def _per_player(values: list[str] | None) -> list[str | None] | None:
    return [None if name.lower() == "any" else name for name in listed(values)] or None
