"""The legal moves as the page lays them out.

Moves that differ only in a Worker or a Warp tile share a row, with one small button each.
"""

from dataclasses import dataclass, replace

from anachrony_env import Game
from anachrony_env.native.record import NONE
from anachrony_env.render import words
from anachrony_env.render.picture.icons import symbol_id
from anachrony_env.render.words import terms
from anachrony_env.rules.moves import ACT_OF, ARG_OF, WARP_FIRST, WARP_SECOND, Act
from anachrony_env.rules.vocabulary import Do
from anachrony_env.rules.warp import amount_on_tile


@dataclass(frozen=True)
class Button:
    move: int
    name: str
    text: str
    help: str
    symbol: str = ""
    """The piece that a small button shows in place of its text."""
    column: int = 0
    label: str = ""
    """A short name to show in place of the text."""


@dataclass(frozen=True)
class MoveGroup:
    name: str
    rows: dict[str, list[Button]]
    buttons: list[Button]


def button(game: Game, move: int) -> Button:
    texts = game.action_name(move), words.move_text(game, move), words.move_help(game, move)
    return Button(move, *texts)


def menu(game: Game) -> list[MoveGroup]:
    places = []
    for name, moves in words.grouped_moves(game).items():
        places.append(place := MoveGroup(name, {}, []))
        for move in moves:
            plain = button(game, move)
            if shared := _shared_row(game, move):
                row, piece, column = shared
                small = replace(plain, symbol=symbol_id(piece), column=column)
                place.rows.setdefault(row, []).append(small)
            elif ACT_OF[move] == Act.USE and game.state.task.kind == Do.TURN:
                place.buttons.append(replace(plain, label=words.card_name(ARG_OF[move])))
            else:
                place.buttons.append(plain)
    return places


def _shared_row(game: Game, move: int) -> tuple[str, str, int] | None:
    """The row's label, and the piece and column of this move's button."""
    act, arg = ACT_OF[move], ARG_OF[move]
    if act == Act.PLACE:
        actor = arg % len(terms.ACTORS)
        notes = words.move_text(game, move).partition(" (")[2].removesuffix(")")
        return notes.replace(" hex", "", 1), terms.ACTORS[actor], actor
    if act == Act.WARP and WARP_SECOND[arg] != NONE:
        first, second = WARP_FIRST[arg], WARP_SECOND[arg]
        label = terms.counted(amount_on_tile(game.box, first), terms.WARP_TILES[first])
        return f"{label} and", terms.WARP_TILES[second], second - 1
    return None
