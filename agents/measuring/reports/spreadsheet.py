"""The per-game CSV."""

import csv
from collections.abc import Sequence
from io import StringIO

from agents.matches.outcomes import GameResult
from agents.matches.stored import RecordedSetup

_GAME = "game seed version setup fingerprint stand_ins difficulty eras moves"
_SEAT = ("agent", "path", "leader", "evacuation", "win", "score", "own_moves")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def to_csv(rows: list[dict[str, object]], caveats: Sequence[str]) -> str:
    if caveats:  # in every row, so that they outlast sorting and filtering
        rows = [row | {"caveats": _as_text(". ".join(caveats))} for row in rows]
    text = StringIO()
    columns = dict.fromkeys([*_GAME.split(), *(key for row in rows for key in row)])
    # Quoting all text keeps a name in one cell where the separator is taken to be a semicolon.
    writer = csv.DictWriter(text, list(columns), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def row_of(
    game: GameResult, version: str, name: str, setup: RecordedSetup, error: str | None
) -> dict[str, object]:
    """The cells of a game that this `version` played in the setup called `name`."""
    origin = version, name, setup.fingerprint, len(setup.stand_ins)
    values = game.number, game.seed, *origin, game.difficulty, game.eras, game.moves
    row: dict[str, object] = dict(zip(_GAME.split(), values, strict=True))
    for seat in game.seats:
        cells = {key: getattr(seat, key) for key in _SEAT}
        cells |= {f"vp_{category}": vp for category, vp in seat.categories.items()}
        if seat.path:
            cells |= {**seat.counts, "built": " ".join(seat.built)}
        row |= {f"seat{seat.seat}_{key}": cell for key, cell in cells.items() if cell is not None}
    extras = {
        "box": setup.box_of(game.seed),
        "opponent_actions": game.opponent_actions,
        "error": error,
    }
    row |= {key: cell for key, cell in extras.items() if cell is not None}
    return {key: _as_text(cell) if isinstance(cell, str) else cell for key, cell in row.items()}


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
