"""The Doomsday module: Experiments, the Doomsday track and the moving Impact."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.additions import EXPERIMENT_OPTIONS
from anachrony_env.rules.box import Box, Experiment
from anachrony_env.rules.counts import meets
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.main_board import offer_space
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import (
    ERAS,
    EXPERIMENTS_PER_LEVEL,
    Level,
    Option,
    Path,
    Space,
    Tracker,
)
from anachrony_env.rules.payments import can_pay, lose_worker, offer_to_lose, pay, spendable_water
from anachrony_env.rules.seats import is_in_box, is_on
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import (
    APPLY,
    OFFER,
    POSSIBLE,
    RUN,
    offer,
    queue,
    queue_script,
    repeat,
)
from anachrony_env.rules.vocabulary import Do

TOP_OF_STACK = NONE
"""In place of an Era: the face-up top of the Level 2 stack."""


@hooks.SET_UP.on(Option.DOOMSDAY)
def set_up(game: State, box: Box) -> None:
    game.impact_after = box.doomsday.impact_after
    queue(game, Do.REVEAL_EXPERIMENT, era=1, what=Level.LEVEL_1)
    if is_on(game, Option.PLANNED_EXPERIMENTS):
        queue(game, Do.REVEAL_EXPERIMENT, era=TOP_OF_STACK, what=Level.LEVEL_2)


@hooks.PREPARE.on(Option.DOOMSDAY)
def prepare(game: State, box: Box) -> None:
    if game.era < ERAS:
        queue(game, Do.REVEAL_EXPERIMENT, era=game.era + 1, what=Level.LEVEL_1)
    if not is_on(game, Option.PLANNED_EXPERIMENTS):
        for era in range(1, game.era + 1):
            if game.doomsday.experiments[era - 1] == NONE:
                queue(game, Do.REVEAL_EXPERIMENT, era=era, what=Level.LEVEL_2)


def level_of(experiment: int) -> int:
    return Level.LEVEL_1 if experiment < EXPERIMENTS_PER_LEVEL else Level.LEVEL_2


@OFFER.on(Do.REVEAL_EXPERIMENT)
def offer_unseen_experiments(game: State, box: Box, task: Task) -> None:
    for experiment, options in enumerate(EXPERIMENT_OPTIONS):
        is_unseen = not game.doomsday.drawn[experiment] and is_in_box(game, options)
        if is_unseen and level_of(experiment) == task.what:
            offer(game, Act.EXPERIMENT, experiment)


@APPLY.on(Do.REVEAL_EXPERIMENT)
def reveal_experiment(game: State, box: Box, task: Task, act: int, experiment: int) -> None:
    game.doomsday.drawn[experiment] = True
    if task.era == TOP_OF_STACK:
        game.doomsday.next_experiment = experiment
    else:
        game.doomsday.experiments[task.era - 1] = experiment


def experiment_in_focus(game: State, me: Player) -> int:
    return game.doomsday.experiments[me.focus - 1]


def has_worker_instead(me: Player, printed: Experiment) -> bool:
    worker = printed.or_worker
    return worker != NONE and me.active[worker] + me.tired[worker] > 0


def can_complete(game: State, box: Box, seat: int, experiment: int) -> bool:
    me, printed = game.players[seat], box.doomsday.experiments[experiment]
    for quota in printed.needs:
        if not meets(game, box, seat, quota):
            return False
    return can_pay(me, printed.cost, spendable_water(game, me)) or has_worker_instead(me, printed)


@hooks.OFFER_SPACES.on(Option.DOOMSDAY)
def offer_experiment(game: State, box: Box, seat: int, actor: int) -> None:
    experiment = experiment_in_focus(game, game.players[seat])
    if experiment != NONE and can_complete(game, box, seat, experiment):
        offer_space(game, Space.EXPERIMENT, actor)


@hooks.TAKE_SPACE.on(Option.DOOMSDAY)
def start_experiment(game: State, box: Box, seat: int, space: int, actor: int) -> None:
    if space != Space.EXPERIMENT:
        return
    printed = box.doomsday.experiments[experiment_in_focus(game, game.players[seat])]
    if printed.or_worker == NONE:
        pay(game, seat, printed.cost, NONE)
        claim_experiment(game, seat, printed)
    else:
        queue(game, Do.PAY_EXPERIMENT, seat)


@OFFER.on(Do.PAY_EXPERIMENT)
def offer_payments(game: State, box: Box, task: Task) -> None:
    """Skipping keeps the Worker, and pays the printed cost."""
    me = game.players[task.seat]
    printed = box.doomsday.experiments[experiment_in_focus(game, me)]
    offer_to_lose(game, me, printed.or_worker)
    if can_pay(me, printed.cost, spendable_water(game, me)):
        offer(game, Act.SKIP)


@APPLY.on(Do.PAY_EXPERIMENT)
def pay_for_experiment(game: State, box: Box, task: Task, act: int, worker: int) -> None:
    printed = box.doomsday.experiments[experiment_in_focus(game, game.players[task.seat])]
    if act == Act.SKIP:
        pay(game, task.seat, printed.cost, NONE)
    else:
        lose_worker(game, box, task, act, worker)
    claim_experiment(game, task.seat, printed)


def claim_experiment(game: State, seat: int, printed: Experiment) -> None:
    me = game.players[seat]
    queue_script(game, printed.script, seat, NONE, NONE)
    me.experiments += 1
    gain_vp(me, printed.vp)
    queue(game, Do.MOVE_TRACKER, seat, optional=True)
    replace_experiment(game, me.focus)
    hooks.EXPERIMENT_CLAIMED(game.options, game, me.focus)


def replace_experiment(game: State, era: int) -> None:
    """Only Planned Experiments shows a next card, which fills the gap at once."""
    doomsday = game.doomsday
    doomsday.experiments[era - 1] = doomsday.next_experiment
    if doomsday.next_experiment != NONE:
        doomsday.next_experiment = NONE
        queue(game, Do.REVEAL_EXPERIMENT, era=TOP_OF_STACK, what=Level.LEVEL_2)


def is_at_end(game: State, box: Box, tracker: int) -> bool:
    return game.doomsday.trackers[tracker] >= box.doomsday.tracks[tracker].length


def is_decided(game: State, box: Box) -> bool:
    return is_at_end(game, box, Tracker.SAVE_EARTH) or is_at_end(game, box, Tracker.SEAL_FATE)


def is_locked(game: State, box: Box) -> bool:
    return game.impacted or is_decided(game, box)


def tracker_of(path: int) -> int:
    return Tracker.SAVE_EARTH if path in (Path.HARMONY, Path.DOMINANCE) else Tracker.SEAL_FATE


@POSSIBLE.on(Do.MOVE_TRACKER)
def can_move(game: State, box: Box, seat: int, amount: int, what: int, worker: int) -> bool:
    return not is_locked(game, box)


@RUN.on(Do.MOVE_TRACKER)
def move_tracker(game: State, box: Box, task: Task) -> None:
    me = game.players[task.seat]
    tracker = tracker_of(me.path)
    gain_vp(me, box.doomsday.tracks[tracker].vp[me.path][game.doomsday.trackers[tracker]])
    game.doomsday.trackers[tracker] += 1


@hooks.BEFORE_IMPACT_CHECK.on(Option.DOOMSDAY)
def check_trajectory(game: State, box: Box) -> None:
    if not game.impacted:
        if not is_decided(game, box):
            queue(game, Do.ROLL_TRAJECTORY, amount=2)
        queue(game, Do.MOVE_IMPACT)


@OFFER.on(Do.ROLL_TRAJECTORY)
def offer_trajectory_die(game: State, box: Box, task: Task) -> None:
    for symbol in box.doomsday.trajectory_die:
        offer(game, Act.TRAJECTORY_DIE, symbol + 1)


@APPLY.on(Do.ROLL_TRAJECTORY)
def roll_trajectory(game: State, box: Box, task: Task, act: int, face: int) -> None:
    game.doomsday.trajectory += face - 1
    repeat(game, task)


def symbols(game: State, box: Box, tracker: int) -> int:
    steps = game.doomsday.trackers[tracker]
    return box.doomsday.tracks[tracker].symbols[steps - 1] if steps > 0 else 0


@RUN.on(Do.MOVE_IMPACT)
def move_impact(game: State, box: Box, task: Task) -> None:
    balance = symbols(game, box, Tracker.SAVE_EARTH) - symbols(game, box, Tracker.SEAL_FATE)
    balance += game.doomsday.trajectory
    game.doomsday.trajectory = 0
    if is_at_end(game, box, Tracker.SAVE_EARTH):
        game.doomsday.earth_saved = True
        queue(game, Do.END_GAME)
    elif is_at_end(game, box, Tracker.SEAL_FATE):
        game.impact_after = game.era
    elif balance > 0:
        game.impact_after = min(game.impact_after + 1, ERAS)
    elif balance < 0:
        game.impact_after = max(game.impact_after - 1, game.era)
