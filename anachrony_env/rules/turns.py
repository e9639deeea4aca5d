"""Phase 5: the turns of the Action rounds."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box, Use
from anachrony_env.rules.holdings import action_of
from anachrony_env.rules.main_board import offer_placements, place_on_main_board
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.player_board import offer_own_actions, take_free_action
from anachrony_env.rules.seats import is_player
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, queue_again
from anachrony_env.rules.vocabulary import Do


@RUN.on(Do.ACTION_ROUNDS)
def action_rounds(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.ACTION_ROUNDS
    queue(game, Do.START_TURN, game.first_player)


@RUN.on(Do.START_TURN)
def start_turn(game: State, box: Box, task: Task) -> None:
    game.turn_seat = task.seat
    game.water_paid = False
    if is_player(game, task.seat):
        queue(game, Do.TURN, task.seat)
    else:
        hooks.OPPONENT_TURN(game.options, game, box)
    queue(game, Do.END_TURN, task.seat)


@OFFER.on(Do.TURN)
def offer_turn(game: State, box: Box, task: Task) -> None:
    offer(game, Act.PASS)
    offer_placements(game, box, task)
    offer_own_actions(game, box, task.seat, free_actions=True)


@APPLY.on(Do.TURN)
def take_turn(game: State, box: Box, task: Task, act: int, arg: int) -> None:
    me = game.players[task.seat]
    if act == Act.PASS:
        me.passed = True
    elif act == Act.PLACE:
        place_on_main_board(game, box, task, act, arg)
    elif action_of(game, box, me, arg).use == Use.WORKER:
        queue(game, Do.PICK_WORKER, task.seat, card=arg)
    else:
        take_free_action(game, box, task.seat, arg)
        queue_again(game, task)


@RUN.on(Do.END_TURN)
def end_turn(game: State, box: Box, task: Task) -> None:
    game.turn_seat = NONE
    game.water_paid = True
    seat = task.seat
    for _ in range(game.seat_count):
        seat = seat + 1 if seat + 1 < game.seat_count else 0
        if not game.players[seat].passed:
            queue(game, Do.START_TURN, seat)
            return
    queue(game, Do.CLEAN_UP)
