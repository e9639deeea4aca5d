"""Writing the features that compare the seats: scores, majorities of Warp tiles, and conditions."""

from anachrony_env.encoding.features.fields import FAR, ConditionFeatures, Features
from anachrony_env.encoding.features.seats import byte
from anachrony_env.encoding.observe_options import relative
from anachrony_env.native.record import Array, Record, array, number, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.counts import count
from anachrony_env.rules.names import ERAS, MAX_SEATS, Phase, Score
from anachrony_env.rules.scoring import Majorities, endgame_vp, score
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.solo.chronossus import objectives
from anachrony_env.rules.state import State

LEAST = -(2**20)


class BySeat(Record):
    """A number for each seat, clockwise from the observer."""

    amounts: Array[int] = array(MAX_SEATS, number(LEAST, -LEAST))


class WarpsBySeat(Record):
    eras: Array[BySeat] = array(ERAS + 1, BySeat)


def best_other(numbers: BySeat, seats: int, place: int) -> int:
    best = LEAST
    for other in range(seats):
        if other != place:
            best = max(best, numbers.amounts[other])
    return best


def write_standings(game: State, box: Box, seat: int, view: Features) -> None:
    write_warp_majorities(game, seat, view)
    for condition, in_play in enumerate(game.conditions):
        if in_play:
            write_condition(game, box, seat, condition, view)
        elif game.chronossus.objectives[condition]:
            write_objective(game, box, condition, view.conditions[condition])
    if game.phase != Phase.SETUP:
        write_scores(game, box, seat, view)


def vp_of_standings(game: State, box: Box, seat: int, place: int, view: Features) -> int:
    """The standings are already counted, which is most of the work of scoring."""
    majorities = scratch(Majorities)
    for condition, shown in enumerate(view.conditions):
        majorities.led[condition] = shown.standings[place] > FAR
    return endgame_vp(game, box, seat, majorities)


def write_scores(game: State, box: Box, seat: int, view: Features) -> None:
    totals = scratch(BySeat)
    for other in range(game.seat_count):
        place = relative(game, seat, other)
        for line in range(len(Score)):
            if line == Score.ENDGAME_CONDITIONS and is_player(game, other):
                vp = vp_of_standings(game, box, other, place, view)
            else:
                vp = score(game, box, other, line)
            totals.amounts[place] += vp
            if other == seat:
                view.own.score_sheet[line] = byte(vp)
    for place in range(game.seat_count):
        total = totals.amounts[place]
        view.seats[place].score = byte(total)
        view.seats[place].lead = byte(total - best_other(totals, game.seat_count, place))


def write_warp_majorities(game: State, seat: int, view: Features) -> None:
    warps = scratch(WarpsBySeat)
    for other in range(game.seat_count):
        for era in game.players[other].warps:
            warps.eras[era].amounts[relative(game, seat, other)] += 1
    for era in range(1, game.era + 1):
        tiles = warps.eras[era]
        own, others = tiles.amounts[0], best_other(tiles, game.seat_count, 0)
        view.eras[era - 1].own_warps, view.eras[era - 1].most_other_warps = own, others
        for place in range(game.seat_count):
            view.seats[place].paradox_rolls += tiles.amounts[place] == max(1, own, others)


def write_condition(game: State, box: Box, seat: int, condition: int, view: Features) -> None:
    held, shown = scratch(BySeat), view.conditions[condition]
    shown.in_play = True
    for other in range(game.seat_count):
        amount = count(game, box, other, box.conditions[condition].count)
        held.amounts[relative(game, seat, other)] = amount
    for place in range(game.seat_count):
        lead = held.amounts[place] - best_other(held, game.seat_count, place)
        shown.standings[place] = FAR + 1 + max(-FAR, min(lead, FAR))
        view.seats[place].conditions_led += lead >= 0


def write_objective(game: State, box: Box, objective: int, view: ConditionFeatures) -> None:
    amount = objectives.progress(game, box, objective)
    view.objective = True
    view.objective_vp = objectives.objective_vp(box, objective, amount)
    for needed in box.chronossus.objectives[objective]:
        if needed > max(0, amount) and view.objective_shortfall == 0:
            view.objective_shortfall = needed - amount
