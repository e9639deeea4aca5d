"""The soak's ways to play and to start, which reach what uniform random play seldom does."""

from enum import auto

from anachrony_env.native.record import NONE, Record, number
from anachrony_env.rules.additions import TILE_OPTIONS
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import take_breakthrough
from anachrony_env.rules.building import fits_superproject
from anachrony_env.rules.engine import is_chance, refresh, sample_chance
from anachrony_env.rules.goods import gain_asset
from anachrony_env.rules.holdings import is_empty
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import (
    BREAKTHROUGHS,
    BUILDINGS_PER_ROW,
    COLUMNS,
    FIRST_SUPERPROJECT,
    SPOTS,
    SUPERPROJECTS,
    Asset,
    Index,
    Worker,
)
from anachrony_env.rules.seats import is_in_box
from anachrony_env.rules.state import State
from anachrony_env.rules.streams import WORD, hash_below


class Style(Index):
    UNIFORM = auto()
    EAGER = auto()  # rarely passes, skips or stops powering up
    RICH = auto()  # eager, and starts with goods and tiles


class Luck(Record):
    """The players' own random numbers, apart from the game's streams."""

    seed: int = number(0, 2**63 - 1)
    count: int = number(0, 2**31 - 1)


def below(luck: Luck, limit: int) -> int:
    luck.count += 1
    return hash_below((luck.seed >> 32) ^ WORD, luck.seed & WORD, luck.count, limit)


def choose(game: State, luck: Luck, style: int) -> int:
    if is_chance(game):
        return sample_chance(game)
    move = game.legal[below(luck, game.legal_count)]
    for _ in range(0 if style == Style.UNIFORM else 4):
        if ACT_OF[move] in (Act.PASS, Act.SKIP, Act.FINISH_POWER_UP):
            move = game.legal[below(luck, game.legal_count)]
    return move


def enrich(game: State, box: Box, luck: Luck) -> None:
    """Hand every player goods, Breakthroughs and unseen tiles, at a point between Actions."""
    for seat in range(game.player_count):
        me = game.players[seat]
        for asset in range(len(Asset)):
            gain_asset(me, asset, below(luck, 40 if asset == Asset.WATER else 16))
        for worker in range(len(Worker)):
            me.active[worker] += below(luck, 4)
        for _ in range(below(luck, 8)):
            breakthrough = below(luck, len(BREAKTHROUGHS))
            if game.breakthrough_supply[breakthrough] > 0:
                take_breakthrough(game, seat, breakthrough)
        for _ in range(below(luck, 3)):
            give_tile(game, seat, below(luck, len(SPOTS)), below(luck, len(SUPERPROJECTS)), 2)
        for _ in range(below(luck, 12)):
            give_tile(game, seat, below(luck, len(SPOTS)), below(luck, BUILDINGS_PER_ROW), 1)
    refresh(game, box)


def give_tile(game: State, seat: int, spot: int, choice: int, width: int) -> None:
    me = game.players[seat]
    if width == 1:
        tile = spot // COLUMNS * BUILDINGS_PER_ROW + choice if is_empty(me.spots[spot]) else NONE
    else:
        tile = FIRST_SUPERPROJECT + choice if fits_superproject(me, spot) else NONE
    if tile != NONE and is_in_box(game, TILE_OPTIONS[tile]) and not game.revealed[tile]:
        game.revealed[tile] = True
        for covered in range(spot, spot + width):
            me.spots[covered].tile = tile
