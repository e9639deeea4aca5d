"""Writing the features that compare the seats: scores, majorities of Warp tiles, and conditions."""

import numpy as np

from anachrony_env.encoding.features.cache import FeatureCache
from anachrony_env.encoding.features.fields import FAR, ConditionFeatures, Features, byte
from anachrony_env.encoding.features.seat_summary import LARGE, LEAST
from anachrony_env.native.hints import unrolled
from anachrony_env.native.record import Array, Record, array, scratch
from anachrony_env.native.vectors import column, places_of, rolled, store, sum_of, vector
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import MAX_SEATS, Option, Phase, Score
from anachrony_env.rules.scoring import majorities_vp, score, total_score
from anachrony_env.rules.seats import is_on, is_player
from anachrony_env.rules.solo.chronossus import objectives
from anachrony_env.rules.state import State


class BySeat(Record):
    """A number for each seat, clockwise from the observer. The empty seats come last."""

    of: Array[int] = array(MAX_SEATS, LARGE)


class Majorities(Record):
    led: BySeat  # the Endgame Conditions that it leads in
    won: BySeat  # their VP


def write_standings(game: State, box: Box, seat: int, cache: FeatureCache, view: Features) -> None:
    seats, majorities = scratch(BySeat), scratch(Majorities)
    for place in range(MAX_SEATS):
        seats.of[place] = place if place >= game.seat_count else seat_after(game, seat, place)
    write_warp_majorities(seats, cache, view)
    for condition in places_of(vector(game.conditions)):
        write_condition(box, condition, seats, cache, majorities, view.conditions[condition])
    store(column(view.seats, "conditions_led"), vector(majorities.led.of))
    if is_on(game, Option.CHRONOSSUS):
        for objective in places_of(vector(game.chronossus.objectives) & ~vector(game.conditions)):
            write_objective(game, box, objective, view.conditions[objective])
    if game.phase != Phase.SETUP:
        write_scores(game, box, seats, majorities, cache, view)


def seat_after(game: State, seat: int, places: int) -> int:
    return seat + places - game.seat_count * (seat + places >= game.seat_count)


def find_leads(amounts: BySeat, leads: BySeat) -> None:
    """Each seat's amount, less the best of the others'."""
    own = vector(amounts.of)
    store(leads.of, own - np.maximum(np.maximum(rolled(own, 1), rolled(own, 2)), rolled(own, 3)))


@unrolled
def write_warp_majorities(seats: BySeat, cache: FeatureCache, view: Features) -> None:
    own, others = vector(cache.seats[seats.of[0]].warps), vector(cache.seats[seats.of[1]].warps)
    for place in range(2, MAX_SEATS):
        others = np.maximum(others, vector(cache.seats[seats.of[place]].warps))
    store(column(view.eras, "own_warps"), own)
    store(column(view.eras, "most_other_warps"), others)
    most = np.maximum(np.maximum(own, others), 1)
    for place, seat in enumerate(seats.of):
        view.seats[place].paradox_rolls = sum_of(vector(cache.seats[seat].warps) == most)


def write_condition(
    box: Box,
    condition: int,
    seats: BySeat,
    cache: FeatureCache,
    majorities: Majorities,
    view: ConditionFeatures,
) -> None:
    card, held, leads = box.conditions[condition], scratch(BySeat), scratch(BySeat)
    for place, seat in enumerate(seats.of):
        held.of[place] = cache.seats[seat].counts[card.count]
    find_leads(held, leads)
    lead, is_present = vector(leads.of), vector(held.of) != LEAST
    view.in_play = True
    store(view.standings, is_present * (FAR + 1 + np.minimum(np.maximum(lead, -FAR), FAR)))
    store(majorities.led.of, vector(majorities.led.of) + (lead >= 0))
    store(majorities.won.of, vector(majorities.won.of) + (lead >= 0) * card.vp)


def write_objective(game: State, box: Box, objective: int, view: ConditionFeatures) -> None:
    amount = objectives.progress(game, box, objective)
    view.objective = True
    view.objective_vp = objectives.objective_vp(box, objective, amount)
    for needed in box.chronossus.objectives[objective]:
        if needed > max(0, amount) and view.objective_shortfall == 0:
            view.objective_shortfall = needed - amount


def write_scores(
    game: State,
    box: Box,
    seats: BySeat,
    majorities: Majorities,
    cache: FeatureCache,
    view: Features,
) -> None:
    totals, leads, in_play = scratch(BySeat), scratch(BySeat), sum_of(vector(game.conditions))
    objectives_vp = hooks.SCORE_OBJECTIVES(game.options, game, box)
    for place, seat in enumerate(seats.of):
        if is_player(game, seat):
            has_missed = majorities.led.of[place] < in_play
            vp = majorities_vp(game.players[seat], majorities.won.of[place], has_missed)
            totals.of[place] = cache.seats[seat].vp + vp + objectives_vp
        else:
            totals.of[place] = total_score(game, box, seat) if seat < game.seat_count else LEAST
    find_leads(totals, leads)
    is_present = vector(totals.of) != LEAST
    store(column(view.seats, "score"), is_present * vector(totals.of))
    store(column(view.seats, "lead"), is_present * vector(leads.of))
    observer, sheet = seats.of[0], view.own.score_sheet
    if is_player(game, observer):
        store(sheet, vector(cache.seats[observer].lines))
        sheet[Score.ENDGAME_CONDITIONS] = byte(totals.of[0] - cache.seats[observer].vp)
    else:
        for line in range(len(Score)):
            sheet[line] = byte(score(game, box, observer, line))
