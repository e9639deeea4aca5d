"""`anachrony study`: many games, broken down in a report, in one setup or in two."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.packages import require_ours

if TYPE_CHECKING:
    from training import Adapter

_LISTS = ("paths", "leaders", "evacuations", "modules", "variants", "challenges", "action_tiles")
_VERSUS = (
    "Compare with a second setup: a component file, a value such as buildings.101.vp=5, or an "
    "option such as side=B or challenges=all. May be repeated."
)
_ADAPT = (
    "First fine-tune each learned agent for each setup, with this budget; 0 skips that. By "
    "default 6,000 where component values differ."
)


@with_groups()
def study(
    agents: measuring.Agents,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The report. By default, a new study.html.")
    ] = None,
    versus: Annotated[list[str] | None, typer.Option(metavar="CHANGE", help=_VERSUS)] = None,
    adapt: Annotated[int | None, options.option("--adapt", _ADAPT, "GAMES")] = None,
    deal_leaders: measuring.DealLeaders = False,
    *,
    schedule: measuring.ScheduleFlags,
    game: options.GameOptions,
    run: measuring.RunFlags,
) -> None:
    """Play many games, and write a report on Paths, Leaders, buildings and more."""
    require_ours("agents")
    from agents.measuring import study
    from anachrony_env.io.paths import unused

    config = measuring.config_for(agents, schedule.players, game)
    if html is None and run.only is None:  # one repeated seed is not worth a report
        html = unused(Path("study.html"))
    changes = _changes(versus) if versus else None
    may_adapt = adapt != 0 and bool(adapt or versus or config.components)
    measure = partial(
        study,
        *agents,
        config=config,
        versus=changes,
        deal_leaders=deal_leaders,
        adapt=_adapter(adapt, run) if may_adapt else None,
        games=schedule.games,
        seed=schedule.seed,
    )
    measuring.report(measure, run, [*agents, game.components, *(versus or ())], html)


def _adapter(games: int | None, run: measuring.RunFlags) -> "Adapter":
    require_ours("training")
    from training import Adapter

    return Adapter(games, threads=run.threads, ray=run.ray)


def _changes(versus: list[str]) -> dict[str, Any]:
    from anachrony_env import ConfigError
    from anachrony_env.io.spelling import normalise

    changes: dict[str, Any] = {}
    for change in versus:
        key, equals, text = (part.strip() for part in change.partition("="))
        if not equals or Path(change).is_file():
            key, text = "components", change
        if "." not in key:
            key = {"side": "board_side"}.get(normalise(key), normalise(key))
        if key in changes:
            raise ConfigError(f"--versus: {key} is given twice")
        changes[key] = _value(key, text)
    return changes


def _value(key: str, text: str) -> Any:
    from anachrony_env.io.options import option_value

    if key in _LISTS:
        return options.listed([text]) or None
    if key == "components":
        return text or None
    return option_value(text)
