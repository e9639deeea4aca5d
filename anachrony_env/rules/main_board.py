"""Placing on the Main board, and its Actions other than the Capital Actions."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import bits_of, column, places_of, vector
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.capital import (
    capital_verb,
    council_water,
    free_hexes,
    hexes_of,
    is_free,
    water_needed,
)
from anachrony_env.rules.evacuation import can_evacuate, evacuate
from anachrony_env.rules.goods import can_choose, gain_asset
from anachrony_env.rules.holdings import acts_as, perk
from anachrony_env.rules.moves import ACTOR_OF, SPACE_OF, Act, placement_of
from anachrony_env.rules.names import (
    CAPITAL_HEXES,
    GUARDIAN,
    HEXES,
    HEXES_PER_ACTION,
    Asset,
    Capital,
    Fate,
    Space,
    Suit,
    Worker,
)
from anachrony_env.rules.payments import pay_water, spendable_water
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import (
    APPLY,
    OFFER,
    POSSIBLE,
    can_run,
    offer,
    offer_each,
    queue,
    queue_script,
)
from anachrony_env.rules.vocabulary import Do, Menu, Perk

CAPITAL_SPACES = (1 << CAPITAL_HEXES) - 1
MINE_SPACES = sum(1 << space for space in range(Space.MINE_UPPER, Space.MINE_LOWER + 1))


def ready_actors(me: Player) -> int:
    """One bit for each Worker type, and one for a Guardian, that can be sent out."""
    workers = bits_of(vector(me.active) > 0) * (me.powered[Suit.EXOSUIT] > 0)
    return workers | (me.powered[Suit.GUARDIAN] > 0) << GUARDIAN


def deploy(me: Player, actor: int, fate: int, count: int) -> None:
    """Send an actor out in its Exosuit. A count of -1 takes it back."""
    suit = Suit.GUARDIAN if actor == GUARDIAN else Suit.EXOSUIT
    me.powered[suit] -= count
    me.deployed[suit] += count
    if actor != GUARDIAN:
        me.active[actor] -= count
        me.busy[fate][actor] += count


def offer_space(game: State, space: int, actor: int) -> None:
    offer(game, Act.PLACE, placement_of(space, actor))


@POSSIBLE.on(Do.PLACE_ON_MAIN_BOARD)
def can_place(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    # Purify Water always has room.
    return ready_actors(game.players[seat]) != 0


@OFFER.on(Do.PLACE_ON_MAIN_BOARD)
def offer_placements(game: State, box: Box, task: Task) -> None:
    seat, me = task.seat, game.players[task.seat]
    for actor in places_of(ready_actors(me)):
        # A placed Worker or Exosuit cannot also be spent, so judge the spaces without it.
        deploy(me, actor, Fate.TIRED, 1)
        spaces = capital_spaces(game, box, seat, actor) | council_spaces(game, box, seat, actor)
        for space in places_of(spaces | outskirts_spaces(game, box, seat, actor)):
            offer_space(game, space, actor)
        hooks.OFFER_SPACES(game.options, game, box, seat, actor)
        deploy(me, actor, Fate.TIRED, -1)


# Each function down to `outskirts_spaces` gives one bit for each space.
def hexes_costing_up_to(box: Box, water: int) -> int:
    return bits_of(vector(box.main.hex_water) <= water)


def capital_spaces(game: State, box: Box, seat: int, actor: int) -> int:
    free, spaces = free_hexes(game), 0
    collapsing = free & bits_of(vector(column(game.hexes, "collapsing")) != NONE)
    for space in places_of(collapsing & CAPITAL_SPACES):
        script = box.collapsing_tiles[game.hexes[space].collapsing]
        spaces |= can_run(game, box, script, seat, actor) << space
    if game.impacted:
        return spaces
    water = spendable_water(game, game.players[seat])
    for action in range(len(Capital)):
        if hexes := free & ~collapsing & hexes_of(action):
            needed = water_needed(game, box, seat, action, actor)
            spaces |= hexes & hexes_costing_up_to(box, water - needed)
    return spaces


def council_spaces(game: State, box: Box, seat: int, actor: int) -> int:
    water = spendable_water(game, game.players[seat])
    spaces = free_hexes(game) & hexes_costing_up_to(box, water) & 1 << Space.COUNCIL_LEFT
    water -= box.main.hex_water[Space.COUNCIL_RIGHT]
    if is_free(game, Space.COUNCIL_RIGHT) and (
        council_water(game, box, seat, actor) <= water
        or hooks.HAS_COUNCIL_BUSINESS(game.options, game, box, seat, water)
    ):
        spaces |= 1 << Space.COUNCIL_RIGHT
    return spaces


def outskirts_spaces(game: State, box: Box, seat: int, actor: int) -> int:
    spaces = 1 << Space.PURIFY_WATER
    if sum(game.mine_pool) > 0:
        water = spendable_water(game, game.players[seat])
        spaces |= MINE_SPACES & free_hexes(game) & hexes_costing_up_to(box, water)
    spaces |= can_choose(game, box, seat, 1, Menu.TRADE, actor) << Space.TRADE
    return spaces | can_evacuate(game, box, seat) << Space.EVACUATE


@APPLY.on(Do.PLACE_ON_MAIN_BOARD)
def place_on_main_board(game: State, box: Box, task: Task, act: int, placement: int) -> None:
    seat, space, actor = task.seat, SPACE_OF[placement], ACTOR_OF[placement]
    me = game.players[seat]
    mining = Space.MINE_UPPER <= space <= Space.MINE_LOWER
    motivated = mining and acts_as(me, actor, Worker.ENGINEER)
    deploy(me, actor, Fate.MOTIVATED if motivated else Fate.TIRED, 1)
    if space < len(HEXES):
        game.hexes[space].occupant = seat
        tile = game.hexes[space].collapsing
        if tile != NONE:
            queue_script(game, box.collapsing_tiles[tile], seat, actor, NONE)
            return
        pay_water(game, me, box.main.hex_water[space])

    if space < CAPITAL_HEXES:
        queue(game, capital_verb(space // HEXES_PER_ACTION), seat, worker=actor)
    elif space <= Space.COUNCIL_RIGHT:
        if space == Space.COUNCIL_LEFT:
            game.first_player = seat
        queue(game, Do.WORLD_COUNCIL, seat, what=space - Space.COUNCIL_LEFT, worker=actor)
    elif mining:
        enter_mine(game, box, seat, space)
    elif space == Space.PURIFY_WATER:
        purify_water(box, me, actor)
    elif space == Space.TRADE:
        trade_with_nomads(game, seat, actor)
    elif space == Space.EVACUATE:
        evacuate(game, box, seat)
    else:
        hooks.TAKE_SPACE(game.options, game, box, seat, space, actor)


def purify_water(box: Box, me: Player, worker: int) -> None:
    water = box.main.purify_water + perk(me, Perk.PURIFY_WATER)
    if acts_as(me, worker, Worker.SCIENTIST):
        water += box.main.purify_scientist_water
    gain_asset(me, Asset.WATER, water)


def trade_with_nomads(game: State, seat: int, worker: int) -> None:
    queue(game, Do.CHOOSE, seat, 1, Menu.TRADE)
    if acts_as(game.players[seat], worker, Worker.ADMINISTRATOR):
        queue(game, Do.CHOOSE, seat, 1, Menu.TRADE, optional=True)


def enter_mine(game: State, box: Box, seat: int, space: int) -> None:
    me = game.players[seat]
    gain_asset(me, box.main.mine_resources[space - Space.MINE_UPPER], 1)
    queue(game, Do.MINE, seat)
    if perk(me, Perk.EXTRA_MINING) > 0:
        queue(game, Do.PICK_RESOURCE, seat, perk(me, Perk.EXTRA_MINING), optional=True)


@OFFER.on(Do.MINE)
def offer_mine_pool(game: State, box: Box, task: Task) -> None:
    offer_each(game, Act.TAKE, bits_of(vector(game.mine_pool) > 0))


@APPLY.on(Do.MINE)
def mine(game: State, box: Box, task: Task, act: int, resource: int) -> None:
    game.mine_pool[resource] -= 1
    gain_asset(game.players[task.seat], resource, 1)
