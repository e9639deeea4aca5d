"""What `--adjust-luck` saves, and whether it can be fooled: `python -m benchmarks.luck`."""

import warnings
from collections import defaultdict
from dataclasses import replace
from statistics import fmean, stdev
from time import process_time
from typing import Annotated, Any
from unittest.mock import patch

import numpy as np
import typer

import agents
from agents.matches.luck import JUDGE
from agents.measuring import FailureWarning, GameResult, Results, SeatLuck, run
from agents.measuring.statistics.luck import without_luck
from agents.measuring.statistics.samples import MARGIN, WIN, entries_of
from anachrony_env import Game, GameConfig

CHRONOSSUS = GameConfig(players=1, opponent="chronossus")
SUITES: dict[str, dict[str, Any]] = {
    "Chronobot's suite": {},
    "Expert Chronobot": {"difficulties": "expert"},
    "Chronossus": {"config": CHRONOSSUS},
    "Hardest Chronossus": {"config": CHRONOSSUS.replace(challenges="all")},
}
SMALL_RUN = 32
"""Two games in each cell, where a fitted multiple of the luck would show its bias most."""


class Fooler:
    """It plays as the judge does, until the judge finds in Era 4 that it has been lucky or not."""

    def __init__(self, judge: str) -> None:
        self.judge = agents.load(judge)
        self.first_value: float | None = None
        self.is_lucky: bool | None = None

    def act(self, game: Game) -> int:
        if self.first_value is None or (self.is_lucky is None and game.era == 4):
            value = max(self.judge.action_values(game).values())
            if self.first_value is None:
                self.first_value = value
            else:
                self.is_lucky = value > self.first_value
        if self.is_lucky is not None and self.gives_up():
            return self.give_up(game)
        return self.judge.act(game)

    def gives_up(self) -> bool:
        return True

    def give_up(self, game: Game) -> int:
        return game.legal_actions()[0]


class Sulks(Fooler):
    """It throws its unlucky games, so luck counts for far more than the judge thinks."""

    def gives_up(self) -> bool:
        return not self.is_lucky


class Squanders(Fooler):
    """It throws its lucky games, so luck counts against it."""

    def gives_up(self) -> bool:
        return bool(self.is_lucky)


class Crashes(Sulks):
    """It fails in its unlucky games, in the hope that their luck goes uncounted."""

    def give_up(self, game: Game) -> int:
        raise RuntimeError("unlucky")


def savings(player: str, games: int) -> None:
    print(f"{player}: times fewer games for a win rate, and for a margin")
    for title, options in SUITES.items():
        begun = process_time()
        results = agents.solo(player, games=games, adjust_luck=True, threads=1, **options)
        taken = process_time() - begun
        playing = sum(results.seconds.values())
        entries = entries_of(results.games)
        wins, margins = (without_luck(results, each).worth(entries) for each in (WIN, MARGIN))
        print(
            f"  {title:20} {wins:5.2f} {margins:5.2f}   "
            f"wins {results.win_rate().value:.1%}; CPU ms a game: {1000 * playing / games:.1f} "
            f"to play, {1000 * (taken - playing) / games:.1f} for all else"
        )


def small_runs(results: Results, runs: int) -> tuple[list[float], list[bool]]:
    """Resample within the cells: each run's shift in the margin, and whether it holds the truth.

    The pool stands for all games, so its luck is given the mean of 0 that theirs has.
    """
    cells: defaultdict[int, list[GameResult]] = defaultdict(list)
    for game in results.counted_games:
        cells[game.seed % (SMALL_RUN // 2)].append(game)
    centre = fmean(luck[0].margin for luck in results.luck.values())
    truth = results.mean_margin().value
    rng = np.random.default_rng(0)
    shifts = []
    holds = []
    for _ in range(runs):
        drawn = [cell[row] for cell in cells.values() for row in rng.integers(len(cell), size=2)]
        lucks = [(SeatLuck(results.luck[game.number][0].margin - centre, 0),) * 2 for game in drawn]
        small = replace(
            results,
            games=tuple(replace(game, number=n, seed=n) for n, game in enumerate(drawn)),
            failures=(),
            luck=dict(enumerate(lucks)),
        )
        value, low, high, _ = small.mean_margin(adjust_luck=True)
        shifts.append(value - small.mean_margin().value)
        holds.append(low is not None and high is not None and low <= truth <= high)
    return shifts, holds


def _with_error(values: list[float], digits: int = 2) -> str:
    return f"{fmean(values):+.{digits}f} ± {2 * stdev(values) / len(values) ** 0.5:.{digits}f}"


def fooling(judge: str, games: int, runs: int) -> None:
    print("Bots that try to fool it, against the Chronossus. ± is two standard errors.")
    for kind in (Fooler, Sulks, Squanders, Crashes):
        bot = agents.load(kind, judge=judge)
        with warnings.catch_warnings(action="ignore", category=FailureWarning):
            results = agents.solo(bot, config=CHRONOSSUS, games=games, adjust_luck=True, threads=1)
        margins, wins = zip(*(luck[0] for luck in results.luck.values()), strict=True)
        shifts, holds = small_runs(results, runs)
        print(
            f"  {kind.__name__:10} margin {results.mean_margin().value:+.2f}, adjusted "
            f"{results.mean_margin(adjust_luck=True).value:+.2f}; mean luck "
            f"{_with_error([*margins])} VP and {_with_error([*wins], 4)} wins; in runs of "
            f"{SMALL_RUN}, a shift of {_with_error(shifts)} VP and {fmean(holds):.1%} coverage"
        )


def main(
    player: Annotated[list[str] | None, typer.Option(help="By default the judge.")] = None,
    judge: str = JUDGE,
    games: Annotated[int, typer.Option(help="Of each player in each suite.")] = 4800,
    fooling_games: Annotated[int, typer.Option(help="Of each bot. With 0, none play.")] = 4800,
    runs: Annotated[int, typer.Option(help="Small runs that are resampled from those.")] = 4000,
) -> None:
    with patch.object(run, "JUDGE", judge):
        for each in (player or [judge]) if games else ():
            savings(each, games)
        if fooling_games:
            fooling(judge, fooling_games, runs)


if __name__ == "__main__":
    typer.run(main)
