"""`anachrony study`: many games, broken down in a report, in one setup or in two."""

import tomllib
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from anachrony_app import measuring, options

_LISTS = ("paths", "leaders", "evacuations", "modules", "variants")
_VERSUS = (
    "Compare with a second setup: a component file, a value such as buildings.101.vp=5, or an "
    "option such as side=B or modules=doomsday. May be repeated."
)


def study(
    agents: measuring.Agents,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The report. [default: study.html]")
    ] = None,
    versus: Annotated[list[str] | None, typer.Option(metavar="CHANGE", help=_VERSUS)] = None,
    deal_leaders: Annotated[
        bool, typer.Option("--deal-leaders", help="Deal Leaders, so that all eight are played.")
    ] = False,
    games: measuring.Games = 960,
    seed: measuring.FirstSeed = 0,
    players: measuring.Players = None,
    paths: options.Paths = None,
    leaders: options.Leaders = None,
    evacuations: options.Evacuations = None,
    side: options.Side = "A",
    modules: options.Modules = None,
    variants: options.Variants = None,
    difficulty: options.Difficulty = "normal",
    components: options.Components = None,
    threads: measuring.Threads = None,
    ray: measuring.Ray = None,
    only: measuring.Only = None,
    as_json: measuring.Json = False,
    save: measuring.Save = None,
    csv: measuring.Csv = None,
    records: measuring.Records = None,
) -> None:
    """Play many games, and write a report on Paths, Leaders, buildings and more."""
    from agents.measuring import study

    seats = measuring.seats(agents, players)
    config = options.game_config(
        seats, paths, leaders, side, modules, variants, difficulty, components, evacuations
    )
    if html is None and only is None:  # repeating one seed must not replace the whole run's report
        html = Path("study.html")
    changes = _changes(versus) if versus else None
    run = partial(
        study,
        *agents,
        config=config,
        versus=changes,
        deal_leaders=deal_leaders,
        games=games,
        seed=seed,
    )
    measuring.report(
        partial(run, threads=threads, ray=ray, only=only, records=records), as_json, save, csv, html
    )


def _changes(versus: list[str]) -> dict[str, Any]:
    from anachrony_env import ConfigError
    from anachrony_env.files import normalise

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
    if key in _LISTS:
        return [None if name.lower() == "any" else name for name in options.listed([text])] or None
    if key == "components":
        return text or None
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text  # a bare word needs no quotes
