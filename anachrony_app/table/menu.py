"""The legal moves as the page lays them out.

Moves that differ only in a Worker or a Warp tile, and not in what they cost and give, share
a row, with one small button each.
"""

from dataclasses import dataclass, replace

from anachrony_env import Game
from anachrony_env.native.record import NONE
from anachrony_env.render import words
from anachrony_env.render.picture.icons import symbol_id
from anachrony_env.render.words import terms
from anachrony_env.render.words.ending import turning_point
from anachrony_env.render.words.moves import move_name, space_note, text_and_preview
from anachrony_env.render.words.preview import MOTIVATED, SWAPS, Preview
from anachrony_env.rules.moves import (
    ACT_OF,
    ACTOR_OF,
    ARG_OF,
    POWER_UP_ACTS,
    SPACE_OF,
    WARP_FIRST,
    WARP_SECOND,
    Act,
)
from anachrony_env.rules.names import RESOURCES
from anachrony_env.rules.vocabulary import Do
from anachrony_env.rules.warp import amount_on_tile

_UNSAID = (MOTIVATED, *SWAPS, "choose an Adventure deck")


@dataclass(frozen=True)
class Button:
    move: int
    name: str
    text: str
    help: str
    preview: Preview
    symbol: str = ""
    """The piece that a small button shows in place of its text."""
    column: int = 0
    label: str = ""
    """A short name to show in place of the text."""
    turning_point: str = ""

    @property
    def repeats(self) -> bool:
        """Whether people click it several times in a row, without waiting for the page."""
        return ACT_OF[self.move] in POWER_UP_ACTS


@dataclass(frozen=True)
class MoveGroup:
    name: str
    rows: dict[str, list[Button]]
    buttons: list[Button]


def button(game: Game, move: int) -> Button:
    text, preview = text_and_preview(game, move)
    return Button(
        move,
        name=game.action_name(move),
        text=text,
        help=words.move_help(game, move),
        preview=preview,
        turning_point=turning_point(game, move),
    )


def menu(game: Game) -> list[MoveGroup]:
    places = []
    for name, moves in words.grouped_moves(game).items():
        places.append(place := MoveGroup(name, {}, []))
        for move in moves:
            plain = button(game, move)
            if shared := _shared_row(game, plain):
                row, piece, column = shared
                small = replace(plain, symbol=symbol_id(piece), column=column)
                place.rows.setdefault(row, []).append(small)
            elif _goes_by_card_name(game, plain):
                place.buttons.append(replace(plain, label=words.card_name(ARG_OF[move])))
            else:
                place.buttons.append(plain)
    return places


def _goes_by_card_name(game: Game, plain: Button) -> bool:
    is_own_action = ACT_OF[plain.move] == Act.USE and game.state.task.kind == Do.TURN
    return is_own_action and not plain.turning_point


def _placement_label(game: Game, plain: Button) -> str:
    """Such as "middle, -1 Water". What goes without saying is left to the button's full text."""
    result = plain.preview
    parts = [
        plain.turning_point,
        space_note(game, SPACE_OF[ARG_OF[plain.move]]).removesuffix(" hex"),
    ]
    parts += [f"\N{MINUS SIGN}{_short(amount)}" for _, amount in result.costs]
    parts += [f"+{_short(amount)}" for amount in result.gains]
    parts += [text for text in result.deeds + result.choices if text not in _UNSAID]
    return terms.listing(filter(None, parts), "").replace("become ", "")


def _short(amount: str) -> str:
    """A Resource goes by the letter on its cube."""
    number, _, noun = amount.partition(" ")
    return f"{number}\N{NO-BREAK SPACE}{noun[0] if noun in terms.ASSETS[:RESOURCES] else noun}"


def _shared_row(game: Game, plain: Button) -> tuple[str, str, int] | None:
    """The row's label, and the piece and column of this move's button."""
    move = plain.move
    act, arg = ACT_OF[move], ARG_OF[move]
    if act == Act.PLACE:
        actor = ACTOR_OF[arg]
        return _placement_label(game, plain), terms.ACTORS[actor], actor
    # A Warp that brings more than its tiles needs a whole line to say so.
    if act == Act.WARP and WARP_SECOND[arg] != NONE and plain.text == move_name(game, move):
        first, second = WARP_FIRST[arg], WARP_SECOND[arg]
        label = terms.counted(amount_on_tile(game.box, first), terms.WARP_TILES[first])
        return f"{label} and", terms.WARP_TILES[second], second - 1
    return None
