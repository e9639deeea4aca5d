"""A table to set up positions on, for tests that read like the rules.

Moves are played by name (`rules/moves.py`, with spaces for underscores). As everywhere, a choice
with only one option plays itself: a seat whose only move is to pass, passes.
"""

import warnings
from functools import cache

import pytest

import anachrony_env as an
from anachrony_env.native.record import NONE, clear, labels
from anachrony_env.rules import names
from anachrony_env.rules.names import Asset, Phase, Suit, WarpTile, Worker
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do

COVERED = set()
PATHS = ("harmony", "dominance", "progress", "salvation")
_ASSETS = dict(
    zip(["titanium", "uranium", "gold", "neutronium", "water", "cores"], Asset, strict=True)
)
_WORKERS = dict(zip(["scientists", "engineers", "administrators", "geniuses"], Worker, strict=True))
_ABBREVIATIONS = {
    **dict(zip("TUGNWE", _ASSETS, strict=True)),
    **dict(zip(labels(Worker), _WORKERS, strict=True)),
    "VP": "vp",
    "exosuit": "exosuits",
    "paradox": "paradoxes",
}
_COUNTERS = ("vp", "paradoxes", "morale", "time_travel", "focus", "passed", "evacuated")
_IDLE_MOVES = ("pass", "finish powering up", "warp nothing", "skip", "trajectory die blank")


def covers(*proved):
    """Mark a test or parameter as the scenario of components ("305") or rulings ("ruling 12")."""
    COVERED.update(map(str, proved))
    return pytest.mark.covers(*proved)


def case(component, *values):
    """A row of a parametrised table that is the scenario of the component it starts with."""
    return pytest.param(component, *values, id=str(component), marks=covers(component))


def goods(text):
    """Amounts as the rulebook abbreviates them ("1 N, 2 W, 1 tired genius"), for `give`."""
    amounts = {}
    for item in filter(None, text.split(", ")):
        amount, *column, name = item.split()
        amounts["_".join([*column, _ABBREVIATIONS.get(name, name)])] = int(amount)
    return amounts


def _tile(name):
    return names.TILES.index(str(name))


def _tile_name(tile):
    return int(names.TILES[tile]) if tile < names.FIRST_SUPERPROJECT else names.TILES[tile]


class Seat:
    """A live view of one seat. Everything that `give` sets can be read here by the same name.

    Amounts: titanium, uranium, gold, neutronium, water, cores; scientists, engineers,
    administrators, geniuses (Active), and each with `tired_` in front; exosuits and guardians
    (powered); vp, paradoxes, morale (0 to 6 from the left), time_travel, focus, passed, evacuated.
    `record` is the raw `Player`.
    """

    def __init__(self, table, seat):
        self.table, self.seat = table, seat

    @property
    def record(self):
        return self.table.state.players[self.seat]

    def _place(self, name):
        record = self.record
        if name in _ASSETS:
            return record.stock, _ASSETS[name]
        if name.removeprefix("tired_") in _WORKERS:
            column = record.tired if name.startswith("tired_") else record.active
            return column, _WORKERS[name.removeprefix("tired_")]
        if name in ("exosuits", "guardians"):
            return record.powered, Suit[name[:-1].upper()]
        raise AttributeError(name)

    def __getattr__(self, name):
        if name in _COUNTERS:
            return getattr(self.record, name)
        values, index = self._place(name)
        return values[index]

    def set(self, name, value):
        if name in _COUNTERS:
            setattr(self.record, name, value)
        else:
            values, index = self._place(name)
            values[index] = value

    @property
    def goods(self):
        """Every Asset, Worker, powered Exosuit, VP token and Paradox held, without the zeros."""
        tired = [f"tired_{name}" for name in _WORKERS]
        kinds = (*_ASSETS, *_WORKERS, *tired, "exosuits", "vp", "paradoxes")
        return {name: getattr(self, name) for name in kinds if getattr(self, name)}

    @property
    def spots(self):
        """The tile on each spot that has one, such as {"factory_1": 201}."""
        spots = zip(names.SPOTS, self.record.spots, strict=True)
        return {name: _tile_name(spot.tile) for name, spot in spots if spot.tile != NONE}

    @property
    def buildings(self):
        return [tile for tile in self.spots.values() if isinstance(tile, int)]

    @property
    def superprojects(self):
        tiles = list(self.spots.values())
        if self.seat >= self.table.state.player_count:
            tiles += [_tile_name(t) for t in self.table.state.opponent.superprojects if t != NONE]
        return sorted({tile for tile in tiles if isinstance(tile, str)})

    @property
    def anomalies(self):
        """The names of the spots with an Anomaly."""
        return [n for n, spot in zip(names.SPOTS, self.record.spots, strict=True) if spot.anomaly]

    @property
    def warps(self):
        """The Era of each Warp tile on the Timeline, such as {"gold": 1}."""
        return {n: era for n, era in zip(labels(WarpTile), self.record.warps, strict=True) if era}

    @property
    def breakthroughs(self):
        held = zip(names.BREAKTHROUGHS, self.record.breakthroughs, strict=True)
        return [name for name, copies in held for _ in range(copies)]

    @property
    def score(self):
        """The score sheet as things stand, by the lower-case names of `Score`."""
        return self.table.game.score_sheet()[self.seat]


class Table:
    """A game at seat 0's first turn of an Era's Action rounds, with every seat's hands empty.

    Keywords go to `GameConfig`. By default the Paths are Harmony, Dominance, Progress and Salvation
    in seat order, nobody has a Leader, no Endgame Condition is in play, and all other seats (the
    Chronobot too) have passed, so that seat 0 takes turn after turn. Earlier Eras were passed
    through, so Era 5 is after the Impact. `Table.fresh` starts before the setup instead.
    """

    def __init__(self, players=2, era=1, others_pass=True, **options):
        if not options.get("leaders") and not options.get("evacuations"):
            options.setdefault("paths", PATHS[:players])
        config = _config(players, options)
        self.game = an.Game.from_state(
            config, State.from_buffer_copy(_empty_handed(config, era)), "python"
        )
        for seat in range(1, self.state.seat_count):
            self.state.players[seat].passed = others_pass
        self.game.refresh()

    @classmethod
    def fresh(cls, players=2, seed=0, **options):
        """A game that waits for its very first chance outcome."""
        table = cls.__new__(cls)
        table.game = an.Game(_config(players, options), seed, "python", manual_chance=True)
        return table

    @classmethod
    def side_b(cls, path, era=1, **options):
        """A two-player table on side B, with seat 0 on this Path."""
        other = next(name for name in PATHS if name != path)
        return cls(era=era, paths=(path, other), board_side="B", **options)

    @classmethod
    def led_by(cls, leader, era=1, **options):
        """A two-player table at which only seat 0 has a Leader."""
        return cls(era=era, leaders=(leader, None), **options)

    @property
    def state(self):
        return self.game.state

    @property
    def legal(self):
        """The names of the legal moves, or of the chance outcomes."""
        return {an.action_name(action) for action in self.game.legal_actions()}

    @property
    def odds(self):
        """The probability of each pending chance outcome, by name."""
        return {an.action_name(outcome): p for outcome, p in self.game.chance_outcomes()}

    def options(self, verb):
        """What follows a verb in the legal moves: `options("recruit")` may be {"genius"}."""
        start = f"{verb} "
        return {move.removeprefix(start) for move in self.legal if move.startswith(start)}

    def seat(self, seat=0):
        return Seat(self, seat)

    def give(
        self, seat=0, buildings=(), superprojects=(), anomalies=(), warps=(), breakthroughs=(),
        adventures=(), **amounts
    ):  # fmt: skip
        """Set amounts (see `Seat`), add pieces for nothing, and return the seat.

        `buildings=[305]` and `superprojects=["exocrawler"]` go on the first spots that fit;
        `anomalies=["lab_1"]`; `warps={"gold": 1}`; `breakthroughs=["circle_warfare"]`;
        `adventures=["old_sewers"]` are completed, with their benefit. `guardians=2` also enlists.
        """
        me, state = self.seat(seat), self.state
        spots = me.record.spots
        for spot in anomalies:
            spots[names.SPOTS.index(spot)].anomaly = True
        for name in (*buildings, *superprojects):
            self._build(spots, _tile(name))
        for tile, era in dict(warps).items():
            me.record.warps[WarpTile[tile.upper()]] = era
        for name in breakthroughs:
            me.record.breakthroughs[names.BREAKTHROUGHS.index(name)] += 1
            state.breakthrough_supply[names.BREAKTHROUGHS.index(name)] -= 1
        for card in map(names.ADVENTURES.index, adventures):
            state.pioneers.drawn[card] = state.pioneers.benefit[card] = True
            state.pioneers.owner[card] = seat
            me.record.adventures += 1
        while me.record.suits[Suit.GUARDIAN] < amounts.get("guardians", 0):
            state.guardians.owner[list(state.guardians.owner).index(NONE)] = seat
            me.record.suits[Suit.GUARDIAN] += 1
        for name, value in amounts.items():
            me.set(name, value)
        self.game.refresh()
        return me

    def cover(self, spot, seat=0):
        """Put an Anomaly on top of the tile on a spot."""
        self.give(seat, anomalies=[spot])

    def _build(self, spots, tile):
        self._withdraw(tile)
        empty = [i for i, spot in enumerate(spots) if spot.tile == NONE and not spot.anomaly]
        if tile < names.FIRST_SUPERPROJECT:
            row = tile // names.BUILDINGS_PER_ROW
            spots[next(i for i in empty if i // names.COLUMNS == row)].tile = tile
        else:
            left = next(i for i in empty if i % names.COLUMNS < 2 and i + 1 in empty)
            spots[left].tile = spots[left + 1].tile = tile

    def _withdraw(self, tile):
        """Take a tile out of play. Where it was on show, an unseen one takes its place."""
        state = self.state
        first = min(tile // names.BUILDINGS_PER_ROW, len(names.Row)) * names.BUILDINGS_PER_ROW
        was_shown, state.revealed[tile] = state.revealed[tile], True
        if not was_shown:
            return
        spare = list(state.revealed).index(False, first)
        state.revealed[spare] = True
        for stacks in state.stacks:
            stacks.primary = spare if stacks.primary == tile else stacks.primary
            stacks.secondary[:] = [spare if shown == tile else shown for shown in stacks.secondary]
        state.superprojects[:] = [
            spare if shown == tile else shown for shown in state.superprojects
        ]

    def offer(self, building=None, secondary=None, superproject=None, experiment=None, era=None):
        """Show a tile atop its primary or secondary stack, or a card at an Era (the present)."""
        state = self.state
        place = (era or state.era) - 1
        for name in (building, secondary, superproject):
            if name is not None:
                self._withdraw(_tile(name))
        if building is not None:
            state.stacks[building // 100 - 1].primary = _tile(building)
        if secondary is not None:
            stacks = state.stacks[secondary // 100 - 1]
            stacks.secondary[stacks.secondary_count - 1] = _tile(secondary)
        if superproject is not None:
            state.superprojects[place] = _tile(superproject)
        if experiment is not None:
            state.doomsday.experiments[place] = names.EXPERIMENTS.index(experiment)
            state.doomsday.drawn[names.EXPERIMENTS.index(experiment)] = True
        self.game.refresh()

    def pools(self, recruit=None, mine=None):
        """Replace a pool: `recruit=["genius", "engineer"]`, `mine=["gold", "gold"]`."""
        if recruit is not None:
            self.state.recruit_pool[:] = [recruit.count(name) for name in labels(Worker)]
        if mine is not None:
            self.state.mine_pool[:] = [mine.count(name) for name in names.RESOURCE_NAMES]
        self.game.refresh()

    def hex(self, name):
        """The raw `Hex` of a space such as "construct_upper"."""
        return self.state.hexes[names.HEXES.index(name)]

    def occupy(self, *spaces, seat=1):
        for name in spaces:
            self.hex(name).occupant = seat
        self.game.refresh()

    def collapsing(self, **tiles):
        """Lay Collapsing Capital tiles: `construct_upper="construct_again"`."""
        for name, tile in tiles.items():
            self.hex(name).collapsing = names.COLLAPSING_TILES.index(tile)
        self.game.refresh()

    def conditions(self, *in_play):
        self.state.conditions[:] = [name in in_play for name in names.CONDITIONS]

    def tokens(self, **spaces):
        """Move Chronobot tokens (`one="b4"`), and return every token's space."""
        for number, space in spaces.items():
            token = ("one", "two", "three", "four", "five", "six").index(number)
            self.state.chronobot.tokens[token] = CHRONOBOT_SPACES.index(space)
        return [CHRONOBOT_SPACES[space] for space in self.state.chronobot.tokens]

    def play(self, *moves, settle=True):
        """Play moves and chance outcomes. Unnamed chance is rolled, after the last move too."""
        for move in moves:
            while self.game.is_chance and move not in self.legal:
                self.game.step(self.game.sample_chance())
            self.game.step(move)
        while settle and self.game.is_chance:
            self.game.step(self.game.sample_chance())

    def answer(self, *moves):
        """Play all of these moves, in whatever order the game asks for them."""
        waiting = list(moves)
        while waiting:
            move = next((move for move in waiting if move in self.legal), waiting[0])
            waiting.remove(move)
            self.play(move)

    def use(self, card, worker=None, *moves, settle=True):
        """Take a card's Action, naming the Worker only if the game asks, then play `moves`."""
        self.play(f"use {card}".replace("_", " "), settle=False)
        if not self.game.is_chance and self.state.task.kind == Do.PICK_WORKER:
            self.play(f"with {worker}", settle=False)
        self.play(*moves, settle=settle)

    def play_until(self, reached):
        """Pass, power up and warp nothing, skip and roll, until `reached()` or the game's end."""
        while not reached() and not self.game.is_over:
            idle = [move for move in _IDLE_MOVES if move in self.legal]
            if self.game.is_chance and not idle:
                self.game.step(self.game.sample_chance())
            else:
                self.game.step(idle[0] if idle else self.game.legal_actions()[0])

    def go_to(self, phase, era=None):
        """Idle on to the first stop in or after a phase ("paradox") of an Era (the next one)."""
        goal = (era or self.state.era + 1, Phase[phase.upper()])
        self.play_until(lambda: (self.state.era, self.state.phase) >= goal)

    def next_era(self):
        """Idle through Clean Up, and stop in the next Preparation phase, before any gains."""
        self.go_to("preparation")

    def finish(self):
        self.play_until(lambda: False)


def _config(players, options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return an.GameConfig(players=players, **options)


@cache
def _empty_handed(config, era):
    table = Table.__new__(Table)
    table.game = an.Game(config, 0, "python", manual_chance=True)
    state = table.state
    if config.players == 1:
        _bench_chronobot(table, era)
    table.play_until(
        lambda: state.era == era and table.game.seat == 0 and state.task.kind == Do.TURN
    )
    clear(state.conditions)
    state.first_player = 0
    for seat in range(state.seat_count):
        player = state.players[seat]
        for breakthrough, copies in enumerate(player.breakthroughs):
            state.breakthrough_supply[breakthrough] += copies
        for holding in (player.stock, player.active, player.tired, player.breakthroughs):
            clear(holding)
        if seat < config.players and not (config.leaders and config.leaders[seat]):
            player.leader = NONE
    return bytes(state)


def _bench_chronobot(table, era):
    """Keep the Chronobot from acting before the table is set."""
    state = table.state
    while not (state.era == era and state.phase == Phase.ACTION_ROUNDS):
        state.players[1].passed = True
        state.first_player = 0
        if "paradox die 0" in table.legal:
            table.game.step("paradox die 0")
        else:
            before = bytes(state)
            table.play_until(lambda before=before: bytes(state) != before)
