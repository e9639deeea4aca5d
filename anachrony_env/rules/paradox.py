"""Phase 2: Paradox rolls."""

from anachrony_env.native.vectors import sum_of, vector
from anachrony_env.rules import hooks
from anachrony_env.rules.anomalies import gain_paradoxes
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Option, Phase
from anachrony_env.rules.seats import in_turn_order, is_on, is_player
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue
from anachrony_env.rules.vocabulary import Do


def warps_on(me: Player, era: int) -> int:
    return sum_of(vector(me.warps) == era)


def has_most_warps(game: State, seat: int, era: int) -> bool:
    mine = warps_on(game.players[seat], era)
    if mine == 0:
        return False
    for other in range(game.seat_count):
        if warps_on(game.players[other], era) > mine:
            return False
    return True


@RUN.on(Do.PARADOX_PHASE)
def paradox_phase(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.PARADOX
    for era in range(1, game.era):
        queue(game, Do.CHECK_WARPS, era=era)
    hooks.OPPONENT_PARADOXES(game.options, game, box)
    queue(game, Do.SUFFER_ANOMALIES)
    queue(game, Do.POWER_UP_PHASE)


@RUN.on(Do.CHECK_WARPS)
def check_warps(game: State, box: Box, task: Task) -> None:
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        if is_player(game, seat) and has_most_warps(game, seat, task.era):
            queue(game, Do.ROLL_PARADOX, seat)


def offer_paradox_die(game: State, box: Box) -> None:
    for face in box.main.paradox_die:
        offer(game, Act.PARADOX_DIE, face)


@OFFER.on(Do.ROLL_PARADOX)
def offer_paradox_roll(game: State, box: Box, task: Task) -> None:
    if game.players[task.seat].anomaly_due:
        return
    if is_on(game, Option.FIXED_PARADOX):
        offer(game, Act.PARADOX_DIE, 1)
    else:
        offer_paradox_die(game, box)


@APPLY.on(Do.ROLL_PARADOX)
def roll_paradox(game: State, box: Box, task: Task, act: int, face: int) -> None:
    gain_paradoxes(game, box, task.seat, face)


@RUN.on(Do.SUFFER_ANOMALIES)
def suffer_anomalies(game: State, box: Box, task: Task) -> None:
    """Anomalies wait for everyone's rolls, since retrieving a Warp tile changes majorities."""
    for place in range(game.seat_count):
        seat = in_turn_order(game, place)
        if game.players[seat].anomaly_due:
            game.players[seat].anomaly_due = False
            queue(game, Do.PLACE_ANOMALY, seat)
