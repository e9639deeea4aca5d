"""The table as plain text, for the `ansi` render mode and terminals."""

import textwrap
from collections.abc import Iterator, Sequence

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.pieces import anomalies_of, tiles_of
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.ending import conditions_in_play, ending, era_warning
from anachrony_env.render.words.impact import impact_of
from anachrony_env.render.words.moves import hex_notes
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.opponents.base import Rows
from anachrony_env.render.words.options import options_text, solo_notes
from anachrony_env.render.words.slots import exosuit_slots
from anachrony_env.render.words.terms import card_name, counted, listing, seat_name, tally
from anachrony_env.rules import names
from anachrony_env.rules.holdings import board_of, holds_tile, leader_card
from anachrony_env.rules.modules import adventures, upgrades
from anachrony_env.rules.names import Fate, Option, Phase, Suit
from anachrony_env.rules.player_board import supply_cost
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.stacks import secondary_top

WIDTH = 100
EMPTY = "-"
_LABEL = 17
_FATES = {Fate.TIRED: "", Fate.MOTIVATED: " (Motivated)", Fate.DIES: " (lost at Clean Up)"}


def table_text(game: Game, seat: int | None = None, players: Sequence[str] | None = None) -> str:
    """What `table_svg` shows for the same arguments, as text."""
    blocks = [f"{facts.heading(game.state)} ({options_text(game.config)})"]
    for heading, rows in sections(game, facts.checked_viewer(game, seat), players).items():
        if lines := [_line(label, text) for label, text in rows]:
            blocks.append("\n".join([heading, *lines]))
    if game.is_over:
        blocks.append(score_sheet_text(game))
    wrapped = (textwrap.fill(note, WIDTH) for note in [*remarks(game), facts.prompt(game)])
    return "\n\n".join([*blocks, "\n".join(wrapped)])


def sections(
    game: Game,
    viewer: int | None,
    players: Sequence[str] | None = None,
    *,
    explain_hexes: bool = False,
) -> dict[str, Rows]:
    """Each part of the table by its heading. `explain_hexes` words the collapsing ones in full."""
    state = game.state
    parts: dict[str, Rows] = {
        "Timeline": _timeline(game),
        "Main board": _main_board(game, explain_hexes),
        "Modules": _modules(game),
    }
    for owner, (name, vp) in enumerate(
        zip(facts.checked_names(game, players), game.scores(), strict=True)
    ):
        if facts.is_laid_out(state, owner):
            marks = listing([f"seat {owner}", *filter(None, [name]), *facts.badges(game, owner)])
            is_player = owner < state.player_count
            rows = _player(game, owner, viewer) if is_player else _opponent(game, owner)
            parts[f"{seat_name(state, owner)}, {vp} VP ({marks})"] = rows
    return parts


def remarks(game: Game) -> list[str]:
    """How the game ended or is about to, and any Action that is under way."""
    return [note for note in (*ending(game), era_warning(game), *facts.under_way(game)) if note]


def score_sheet_text(game: Game) -> str:
    seats = [seat_name(game.state, seat) for seat in range(game.state.seat_count)]
    rows = [(f"  {line}", list(map(str, vp))) for line, vp in facts.score_rows(game)]
    rows.insert(0, ("Score sheet", seats))
    return "\n".join(f"{line:<20}" + "".join(f"{c:>11}" for c in cells) for line, cells in rows)


def _line(label: str, text: str) -> str:
    start = f"  {label:<{_LABEL - 3}} "
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=start,
        subsequent_indent=" " * (_LABEL + 2),
        break_on_hyphens=False,
    )


def _under(label: str, texts: Sequence[str]) -> Rows:
    for index, text in enumerate(texts):
        yield ("" if index else label), text


def _timeline(game: Game) -> Rows:
    state, box, impact = game.state, game.box, impact_of(game)
    for era in range(1, names.ERAS + 1):
        notes = []
        if (tile := state.superprojects[era - 1]) != NONE:
            notes.append(cards.card_text(box, tile))
        if (experiment := state.doomsday.experiments[era - 1]) != NONE:
            notes.append(f"Experiment: {cards.experiment_text(box, experiment)}")
        if era in opponent_words(game).marked_eras(game):
            notes.append(f"The Experiment is marked by the {seat_name(state, state.player_count)}")
        if (tile := state.alternate_timeline.tiles[era - 1]) != NONE:
            notes.append(f"Warp slots: {cards.timeline_tile_text(box, tile)}")
        seats = range(state.seat_count)
        for seat in seats:
            if tiles := facts.warps_on(state, seat, era):
                shown = listing(terms.WARP_TILES[tile] for tile in tiles)
                shown = shown if seat < state.player_count else counted(len(tiles), "tile")
                notes.append(f"Warped by {seat_name(state, seat)}: {shown}")
        players = range(state.player_count)
        if focus := [seat_name(state, s) for s in players if state.players[s].focus == era]:
            notes.append(f"Focus: {listing(focus)}")
        yield from _under(f"Era {era}" + " (now)" * (era == state.era), notes or [EMPTY])
        if era == impact.era:
            yield "Impact", str(impact)


def _main_board(game: Game, explain_hexes: bool) -> Rows:
    state, box = game.state, game.box
    places: dict[str, list[str]] = {}
    for space, spot in enumerate(state.hexes):
        holder = "free" if spot.occupant == NONE else seat_name(state, spot.occupant)
        notes = listing(hex_notes(game, space, brief=not explain_hexes), "")
        shown = "closed" if spot.closed else holder + f" ({notes})" * bool(notes)
        places.setdefault(terms.space_place(space), []).append(f"{terms.hex_name(space)}: {shown}")
    for place, hexes in places.items():
        yield place, " | ".join(hexes)
    yield "Recruit pool", listing(tally(state.recruit_pool, terms.WORKERS), "empty")
    yield "Mine pool", listing(tally(state.mine_pool, terms.ASSETS[: names.RESOURCES]), "empty")
    if gone := [
        b for b, n in zip(terms.BREAKTHROUGHS, state.breakthrough_supply, strict=True) if not n
    ]:
        yield "None left of", listing(gone)
    tops = [top for stacks in state.stacks for top in (stacks.primary, secondary_top(stacks))]
    yield from _under("On offer", [cards.card_text(box, top) for top in tops if top != NONE])
    conditions = [
        f"{cards.condition_name(card)} ({box.conditions[card].vp} VP): "
        + listing((seat_name(state, seat) for seat in leaders), "-")
        for card, leaders in conditions_in_play(game).items()
    ]
    yield from _under("Endgame", conditions)
    yield from _under("Objectives", list(map(str, opponent_words(game).objectives(game))))


def _modules(game: Game) -> Rows:
    state, box = game.state, game.box
    if is_on(state, Option.DOOMSDAY):
        for tracker, name in enumerate(terms.TRACKERS):
            steps, length = state.doomsday.trackers[tracker], box.doomsday.tracks[tracker].length
            yield name, f"step {steps} of {length}. {cards.track_text(box, tracker)}"
        if state.doomsday.next_experiment != NONE:
            yield "Next", cards.experiment_text(box, state.doomsday.next_experiment)
    if is_on(state, Option.PIONEERS):
        for deck, name in enumerate(names.ADVENTURE_DECKS):
            size = counted(facts.deck_size(state, deck), "Adventure")
            yield f"{name} deck", f"{size}, {box.pioneers.deck_water[deck]} Water to draw"
        yield "Power slot", f"the next gives {adventures.power_slot_bonus(state, box):+}"
        yield from _under("Drawn", [cards.card_text(box, c) for c in facts.adventure_hand(state)])
    if is_on(state, Option.GUARDIANS):
        for slot, owner in enumerate(state.guardians.owner):
            price = terms.cost_text(box.guardians.costs[slot])
            yield f"Guardian {slot + 1}", price if owner == NONE else seat_name(state, owner)


def _holdings(game: Game, seat: int) -> Rows:
    me = game.state.players[seat]
    yield "Stock", listing(tally((*me.stock, me.vp), (*terms.ASSETS, "VP token")))
    for label, workers in (("Active", me.active), ("Tired", me.tired)):
        if any(workers):
            yield label, listing(tally(workers, terms.WORKERS))
    if busy := [
        group + note
        for fate, note in _FATES.items()
        for group in tally(me.busy[fate], terms.WORKERS)
    ]:
        yield "Busy", listing(busy)
    for suit in Suit:
        if me.suits[suit]:
            counts = f"{me.powered[suit]} powered, {me.deployed[suit]} placed"
            yield f"{terms.SUITS[suit]}s", f"{counts}, of {me.suits[suit]}"
    yield "Paradoxes", f"{me.paradoxes} of {facts.paradox_limit(game, seat)}"
    if tiles := facts.breakthroughs_of(me):
        yield "Breakthroughs", listing(terms.BREAKTHROUGHS[tile] for tile in tiles)


def _player(game: Game, seat: int, viewer: int | None) -> Rows:
    state, box, me = game.state, game.box, game.state.players[seat]
    board = board_of(state, box, me)
    if (leader := leader_card(state, me)) != NONE:
        yield "Leader", cards.card_text(box, leader)
    if me.evacuated:
        yield "Evacuation", f"done, for {me.evacuation_vp} VP"
    elif me.evacuation != NONE:
        yield "Evacuation", f"needs {cards.evacuation_terms(box, me.evacuation)}"
    yield from _holdings(game, seat)
    if slots := exosuit_slots(game, seat):
        yield "Exosuit slots", " | ".join(map(str, slots))
    supply = f"Supply costs {supply_cost(state, box, me)} Water"
    yield "Morale", f"{board.morale_vp[me.morale]:+} VP; {supply}"
    steps = counted(me.time_travel, "step")
    yield "Time Travel", f"{steps}, {board.time_travel_vp[me.time_travel]} VP"
    yield from _under("Board", list(_spots(game, seat)))
    others = range(names.FIRST_LEADER, len(names.CARDS))
    if used := [card_name(card) for card in others if me.used[card]]:
        yield "Used", listing(used)
    if me.experiments:
        yield "Experiments", str(me.experiments)
    if is_on(state, Option.PIONEERS):
        sensors = counted(upgrades.count_sensors(state, seat), "Sensor")
        yield "Upgrades", f"Power {upgrades.exosuit_power(state, box, seat)}, {sensors}"
        done = [
            card_name(card) + f": {cards.ability_text(box, card)}" * facts.is_kept(state, card)
            for card in facts.adventures_of(state, seat)
        ]
        yield from _under("Adventures", done)
    secrets = facts.secrets_of(game, seat, viewer)
    yield from _under("Sealed Warp", [secrets.warp] if secrets.warp else [])
    yield from _under("Hand", secrets.hand)
    yield from _under("Drafted", secrets.picks)


def _spots(game: Game, seat: int) -> Iterator[str]:
    me = game.state.players[seat]
    for index, spot in enumerate(me.spots):
        if holds_tile(me, index):
            mark = "used" if me.used[spot.tile] else ""
            mark = terms.WORKERS[spot.worker] if spot.worker != NONE else mark
            mark = "under an Anomaly" if spot.anomaly else mark
            vp, ability = game.box.cards[spot.tile].vp, cards.ability_text(game.box, spot.tile)
            yield f"{card_name(spot.tile)} ({vp} VP){f' [{mark}]' * bool(mark)}. {ability}."
        elif spot.anomaly:
            yield f"Anomaly on {terms.SPOTS[index]}"
    costs = board_of(game.state, game.box, me).spot_costs
    for row, place in zip(terms.ROWS, me.holdings.next_spot, strict=True):
        if place != NONE:
            yield f"Next {row}: {listing(tally(costs[place], terms.ASSETS))}"


def _opponent(game: Game, seat: int) -> Rows:
    yield from _holdings(game, seat)
    yield "Anomalies", str(anomalies_of(game.state, seat))
    yield "Built", listing(map(card_name, tiles_of(game.state, seat)))
    if is_on(game.state, Option.CHRONOBOT) and game.state.phase == Phase.ACTION_ROUNDS:
        yield "Actions", f"{game.state.opponent.actions} in this Era"
    yield from opponent_words(game).rows(game)
    yield from _under("Challenges", solo_notes(game.config))
