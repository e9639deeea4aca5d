"""The Chronossus's board: its four loops with their Action tiles, its pool and its upgrades."""

from anachrony_env.native.record import NONE
from anachrony_env.render.picture.canvas import NORMAL, SMALL, Rect
from anachrony_env.render.picture.icons import FAINT, NEUTRAL, SHADE, TILE_COLOURS
from anachrony_env.render.picture.opponents.board import (
    OCCUPIED,
    draw_shared,
    draw_time_travel,
    draw_token,
)
from anachrony_env.render.picture.parts import Painter
from anachrony_env.render.words import terms
from anachrony_env.render.words.opponents import chronossus_board as words
from anachrony_env.rules.names import Option, Suit
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo.chronossus import turns
from anachrony_env.rules.solo.chronossus.pioneers import exosuit_power
from anachrony_env.rules.solo_names import STEPS, TOKENS, Core

_SHORTER = {
    "Construct ": "",
    "Recruit Genius or ": "Genius/",
    "Level ": "L",
    "Experiment": "Exp.",
    "Acquire Guardian": "+Guardian",
    "Gain ": "",
    " and ": " ",
    ", Autoleap": "",
    ",": "",
}
_AUTOLEAP = " A token that arrives here acts at once, and moves on."


def draw(pen: Painter, box: Rect) -> None:
    state, bot = pen.state, pen.state.players[SEAT]
    tracks, spaces, foot = draw_shared(pen, box, len(state.opponent.superprojects))
    draw_time_travel(pen, tracks, pen.values.solo.time_travel_vp)
    _pool(pen, tracks.x, tracks.y + 52)
    counts = (bot.experiments, bot.suits[Suit.GUARDIAN], bot.adventures)
    held = terms.listing(terms.tally(counts, ("Experiment", "Guardian", "Adventure")), "")
    pen.text(held, tracks.x, tracks.y + 75, SMALL, FAINT)
    for token, row in enumerate(spaces.rows(len(TOKENS), gap=3)):
        _loop(pen, token, row)
    if is_on(state, Option.PIONEERS):
        _upgrades(pen, foot)


def _pool(pen: Painter, x: float, y: float) -> None:
    pool = pen.state.chronossus.pool
    with pen.hover(
        f"Energy Pool: {words.pool_text(pen.game)}. It draws three tokens an Era, and each Energy"
        " Core powers one more Exosuit."
    ):
        x += 8 + pen.text("Energy Pool", x, y, SMALL, FAINT)
        pen.symbol("Energy Core", x + 9, y)
        x += 32 + pen.text(str(pool[Core.ENERGY]), x + 21, y, 14, bold=True)
        pen.text(f"and {pool[Core.EXHAUSTED]} Exhausted", x, y, SMALL)


def _loop(pen: Painter, token: int, row: Rect) -> None:
    loop, y = words.loop_of(pen.game, token), row.y + row.height / 2
    for step, (space, cell) in enumerate(
        zip(loop, row.columns(*[1] * len(STEPS), gap=10), strict=False)
    ):
        here, tile = pen.state.chronossus.tokens[token] == step, turns.tile_on(pen.state, space)
        text = label = words.space_text(pen.game, space)
        for long, short in _SHORTER.items():
            label = label.replace(long, short)
        leaps = turns.has_autoleap(pen.state, tile)
        with pen.hover(f"Token {TOKENS[token]}, step {step + 1}. {text}.{_AUTOLEAP * leaps}"):
            fill = TILE_COLOURS[-1] if tile != NONE else OCCUPIED if here else SHADE
            pen.rect(cell, fill, NEUTRAL if here else "none")
            if here:
                draw_token(pen, TOKENS[token], cell.x + 11, y, 21)
            elif leaps:
                pen.text("!", cell.x + 11, y, 15, bold=True, anchor="middle")
            indent = 22 if here or leaps else 6
            label = label.replace(":", "").replace(" +", " " if "VP" in label else " +")
            pen.flow(label, Rect(cell.x + indent, y - 7.5, cell.width, 15), size=10.5)
        if step < len(loop) - 1:
            pen.symbol("->", cell.right + 5, y, 10)


def _upgrades(pen: Painter, box: Rect) -> None:
    chronossus, y = pen.state.chronossus, box.y + 11
    with pen.hover(f"Its Upgrade board: {words.upgrades_text(pen.game)}"):
        pen.text(f"Power {exosuit_power(pen.state, pen.values)}", box.x + 2, y, NORMAL, bold=True)
        for resource, filled in enumerate(chronossus.upgrades):
            pen.symbol(terms.ASSETS[resource], box.x + 70 + 19 * resource, y, 17, faded=not filled)
        pen.text(f"and {terms.counted(chronossus.power_tokens, 'VP token')}", box.x + 144, y, SMALL)
