"""The per-game CSV."""

import csv
from collections.abc import Mapping, Sequence
from io import StringIO

from agents.matches.outcomes import GameResult
from agents.matches.stored import RecordedSetup

_GAME = (
    "game",
    "seed",
    "version",
    "setup",
    "fingerprint",
    "stand_ins",
    "difficulty",
    "eras",
    "moves",
)
_SEAT = ("agent", "path", "leader", "evacuation", "win", "score", "own_moves")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def to_csv(
    games: Sequence[GameResult],
    setups: Sequence[tuple[str, RecordedSetup]],
    version: str,
    errors: Mapping[int, str],
    caveats: Sequence[str],
) -> str:
    """`setups` gives each one's name too, and `errors` the error of each failed game's number."""
    rows = [_row(game, *setups[game.setup], version, errors.get(game.number)) for game in games]
    if caveats:  # in every row, so that they outlast sorting and filtering
        rows = [row | {"caveats": _as_text(". ".join(caveats))} for row in rows]
    text = StringIO()
    columns = dict.fromkeys([*_GAME, *(key for row in rows for key in row)])
    # Quoting all text keeps a name in one cell where the separator is taken to be a semicolon.
    writer = csv.DictWriter(text, list(columns), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(
    game: GameResult, name: str, setup: RecordedSetup, version: str, error: str | None
) -> dict[str, object]:
    origin = version, name, setup.fingerprint, len(setup.stand_ins)
    values = game.number, game.seed, *origin, game.difficulty, game.eras, game.moves
    row: dict[str, object] = dict(zip(_GAME, values, strict=True))
    for seat in game.seats:
        cells = {key: getattr(seat, key) for key in _SEAT}
        cells |= {f"vp_{category}": vp for category, vp in seat.categories.items()}
        if seat.path:
            cells |= {**seat.counts, "built": " ".join(seat.built)}
        row |= {f"seat{seat.seat}_{key}": cell for key, cell in cells.items() if cell is not None}
    extras = {"opponent_actions": game.opponent_actions, "error": error}
    row |= {key: cell for key, cell in extras.items() if cell is not None}
    return {key: _as_text(cell) if isinstance(cell, str) else cell for key, cell in row.items()}


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
