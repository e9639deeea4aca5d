"""`anachrony soak`: play many games in every configuration, and check the invariants."""

import shlex
import time
import warnings
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from anachrony_app.commands import options
from anachrony_app.commands.groups import with_groups

if TYPE_CHECKING:
    from anachrony_env import GameConfig
    from anachrony_env.soak import Report

SHOWN_FAILURES = 10


@dataclass(frozen=True)
class SoakSetups:
    """Which configurations are played. By default, all."""

    opponent: Annotated[
        options.Names, options.names("--opponent", "Only solo games against these opponents.")
    ] = None
    modules: Annotated[
        options.Names, options.names("--modules", "Only games that have these modules.")
    ] = None
    variants: Annotated[
        options.Names, options.names("--variants", "Only games that have these variants.")
    ] = None
    challenges: options.Challenges = None
    action_tiles: options.ActionTiles = None
    handicap: options.Handicap = 0
    components: options.Components = None
    varied: options.Varied = None

    def configs(self) -> list["GameConfig"]:
        from anachrony_env import ConfigError, StandInWarning, soak

        base = options.GameOptions(components=self.components, varied=self.varied).config(players=4)
        changes: dict[str, Any] = {
            "challenges": options.listed(self.challenges),
            "action_tiles": options.listed(self.action_tiles),
            "handicap": self.handicap,
        }
        changes = {key: value for key, value in changes.items() if value}
        candidates = self._narrowed(soak.all_configs(base.components))
        if not candidates:
            raise ConfigError("no game has that opponent with those modules and variants")
        configs = []
        refusals: dict[str, ConfigError] = {}
        with warnings.catch_warnings(action="ignore", category=StandInWarning):
            for config in candidates:
                try:
                    configs.append(config.replace(**changes) if changes else config)
                except ConfigError as error:
                    refusals.setdefault(config.opponent, error)
        if not configs:
            # The last opponent takes the most options, so its refusal names the real cause.
            raise refusals.popitem()[1]
        return list(dict.fromkeys(configs))

    def _narrowed(self, configs: "tuple[GameConfig, ...]") -> list["GameConfig"]:
        from anachrony_env.config import MODULES, OPPONENTS, VARIANTS
        from anachrony_env.io.spelling import lookup

        opponents = {lookup("opponent", name, OPPONENTS) for name in options.listed(self.opponent)}
        needed = {lookup("module", name, MODULES) for name in options.listed(self.modules)}
        needed |= {lookup("variant", name, VARIANTS) for name in options.listed(self.variants)}
        return [
            config
            for config in configs
            if needed <= {*config.modules, *config.variants}
            and (not opponents or (config.players == 1 and config.opponent in opponents))
        ]

    def flags(self) -> list[str]:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return [
            f"--{key.replace('_', '-')}={','.join(value) if isinstance(value, list) else value}"
            for key, value in given.items()
            if value
        ]


@with_groups()
def soak(
    games: Annotated[int, typer.Option(help="How many games to play.")] = 1_000_000,
    seed: Annotated[int, typer.Option(help="The first game's seed.")] = 0,
    threads: options.Threads = None,
    check_every: Annotated[int, typer.Option(help="The moves between two checks.")] = 1,
    *,
    setups: SoakSetups,
) -> None:
    """Play compiled games in every configuration, checking the invariants as they go.

    --challenges, --action-tiles and --handicap are set in every game that can take them, and the
    other games are left out.
    """
    from rich.console import Console
    from rich.progress import Progress

    from anachrony_env import soak as soaking
    from anachrony_env.arguments import thread_count

    configs = setups.configs()
    soaking.SOAK.load()
    console = Console(stderr=True)
    started = time.perf_counter()
    try:
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("soak", total=games)
            report = soaking.soak(
                games, seed, thread_count(threads), configs, check_every, partial(bar.advance, task)
            )
    except soaking.SoakInterrupted as stop:
        _show(stop.report, time.perf_counter() - started, setups)
        raise
    _show(report, time.perf_counter() - started, setups)
    if report.failures:
        raise typer.Exit(1)


def _show(report: "Report", seconds: float, setups: SoakSetups) -> None:
    from anachrony_env import ACTION_NAMES

    actions = report.played[: len(ACTION_NAMES)]
    missed = [name for name, times in zip(ACTION_NAMES, actions, strict=True) if not times]
    typer.echo(
        f"{report.games:,} games in {report.configurations:,} configurations, "
        f"{actions.sum():,} decisions, {seconds:.0f} s"
    )
    typer.echo(
        f"{len(actions) - len(missed)} of {len(actions)} action ids played"
        + (f"; not: {', '.join(missed)}" if 0 < len(missed) <= 20 else "")
    )
    for failure in report.failures[:SHOWN_FAILURES]:
        typer.echo(f"FAILED {failure}")
    typer.echo(f"{len(report.failures):,} failures")
    if report.failures:
        # The configurations in play decide which of them a seed gets.
        flags = shlex.join(["--seed", str(report.failures[0].seed), *setups.flags()])
        typer.echo(f"to repeat one: anachrony soak --games 1 {flags}")
