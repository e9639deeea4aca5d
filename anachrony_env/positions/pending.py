"""What each pending task needs of itself and of the position."""

from collections.abc import Iterator, Sequence

from anachrony_env.errors import PositionError
from anachrony_env.native.record import NONE, copy
from anachrony_env.rules import names
from anachrony_env.rules.box import Box, Cost, Use
from anachrony_env.rules.holdings import action_of, is_building, spot_of
from anachrony_env.rules.moves import WARP_SETS
from anachrony_env.rules.names import ERAS, FIRST_ADVENTURE, GUARDIAN, Option, Phase
from anachrony_env.rules.payments import can_pay, spendable_water
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.solo.chronossus.energy import DRAWS
from anachrony_env.rules.solo.commands import obstacle_to_superproject
from anachrony_env.rules.solo_names import Outcome
from anachrony_env.rules.stacks import row_of, secondary_top
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.vocabulary import DECISIONS, Do


def _verbs(text: str) -> set[Do]:
    return {Do[word.upper()] for word in text.split()}


_OF_OPTIONS = {
    Option.CHRONOBOT: _verbs("chronobot_turn chronobot_research"),
    Option.REVISED_CHRONOBOT: {Do.REVISED_CHRONOBOT_TURN},
    Option.CHRONOSSUS: {verb for verb in Do if verb.name.startswith("CHRONOSSUS")}
    | _verbs("draw_core deal_action_tile deal_objective"),
    Option.MORE_EXPERIMENTS: {Do.PAY_EXPERIMENT},
    Option.DOOMSDAY: _verbs("move_tracker move_impact reveal_experiment roll_trajectory"),
    Option.PIONEERS: {v for v in Do if "ADVENTURE" in v.name or v.name.startswith("UPGRADE")}
    | _verbs("keep_benefit chronossus_build chronossus_upgrade"),
    Option.GUARDIANS: {Do.ENLIST},
    Option.ALTERNATE_TIMELINE: _verbs("order_warps open_warp place_warp deal_alternate_tile"),
}
_OF_OPPONENTS = {Do.DRAW_CORE} | {
    verb for verb in Do if "CHRONO" in verb.name or verb.name.startswith("OPPONENT")
}
_SEATLESS = _verbs("""set_up lay_out take_starting_assets start_game preparation paradox_phase
    check_warps suffer_anomalies power_up_phase warp_phase action_rounds clean_up retrieve_workers
    check_impact end_era resolve_draft move_impact deal_condition reveal_building
    reveal_superproject draw_recruit_card draw_mine_card draw_collapsing_tile reveal_experiment
    roll_trajectory draw_adventure deal_alternate_tile deal_action_tile deal_objective""")
_WITH_NOUN = _verbs("""gain lose choose world_council build_free place_warp reveal_building
    reveal_experiment draw_adventure chronossus_move chronossus_build""")
_MANDATORY = _verbs("""pick_leader power_up warp turn pick_worker discount pay_breakthroughs
    place_superproject pick_icon reroll pick_adventure order_warps draft pay_experiment""")
_SUBJECTS: dict[str, dict[Do, Sequence[int]]] = {
    "era": {
        Do.CHECK_WARPS: range(1, ERAS),
        Do.REVEAL_SUPERPROJECT: range(1, ERAS + 1),
        Do.DEAL_ALTERNATE_TILE: range(1, ERAS + 1),
        Do.REVEAL_EXPERIMENT: (NONE, *range(1, ERAS + 1)),
    },
    "space": {Do.DRAW_COLLAPSING_TILE: range(names.CAPITAL_HEXES)},
    "warp_set": {Do.ORDER_WARPS: range(len(WARP_SETS))},
}
"""The fields that only some verbs have, and the values that each of those verbs takes."""
_AMOUNTS = {
    Do.ROLL_TRAJECTORY: range(1, 3),
    **dict.fromkeys((Do.DRAW_CORE, Do.DEAL_ACTION_TILE, Do.DEAL_OBJECTIVE), range(1, 4)),
    Do.DEAL_CONDITION: range(1, names.CONDITIONS_IN_PLAY + 1),
}
_USUAL_AMOUNTS = range(41)


def check_tasks(state: State, box: Box, tasks: Sequence[Task]) -> None:
    for index, task in enumerate(tasks):
        for holds, message in _needs(state, box, task):
            if not holds:
                raise PositionError(f"pending[{index}]{message}")
    if state.phase == Phase.WARP and state.task.kind != Do.WARP_PHASE:
        _check_sealed(state, tasks)


def _seats(state: State, verb: Do) -> Sequence[int]:
    players = range(state.player_count)
    if verb in _SEATLESS:
        return [NONE]
    if verb in _OF_OPPONENTS:
        is_due = state.phase != Phase.ACTION_ROUNDS or state.turn_seat == state.player_count
        return range(state.player_count, state.seat_count if is_due else 0)
    if verb == Do.DEAL_DRAFT_CARD:
        return [NONE, *players]
    if verb in (Do.START_TURN, Do.END_TURN, Do.DRAW_BREAKTHROUGH):
        players = range(state.seat_count)
    on_turn = state.phase == Phase.ACTION_ROUNDS
    return [seat for seat in players if seat == state.turn_seat or not on_turn]


def _needs(state: State, box: Box, task: Task) -> Iterator[tuple[bool, str]]:
    """Each need with its message. A later one may rely on those before it."""
    verb = Do(task.kind)
    for option, its_own in _OF_OPTIONS.items():
        yield verb not in its_own or is_on(state, option), f".kind: it needs {option.name.lower()}"
    yield task.seat in _seats(state, verb), ".seat: this task cannot fall to this seat now"
    yield task.what != NONE or verb not in _WITH_NOUN, ".what: this task needs one"
    can_skip = verb < DECISIONS and verb not in _MANDATORY
    yield can_skip or not task.optional, ".optional: this task cannot be skipped"
    amounts = _AMOUNTS.get(verb, _USUAL_AMOUNTS)
    yield task.amount in amounts, f".amount: expected {amounts[0]} to {amounts[-1]}"
    for field, verbs in _SUBJECTS.items():
        problem = "it is missing, or this task cannot take it"
        yield getattr(task, field) in verbs.get(verb, [NONE]), f".{field}: {problem}"
    yield from _own_needs(state, box, task)


def _own_needs(state: State, box: Box, task: Task) -> Iterator[tuple[bool, str]]:
    me, card, pioneers = state.players[max(task.seat, 0)], task.card, state.pioneers
    match task.kind:
        case Do.TURN | Do.START_TURN:
            yield not me.passed, ".seat: this seat has passed"
        case Do.PICK_LEADER:
            yield me.leader == NONE, ".seat: this seat has a Leader"
        case Do.DEAL_PATH:
            yield me.path == NONE, ".seat: this seat has a Path"
        case Do.PICK_WORKER:
            held = list(me.holdings.actions)[: me.holdings.action_count]
            yield card in held and not me.used[card], ".card: the seat has no such unused card"
            yield action_of(state, box, me, card).use == Use.WORKER, ".card: it takes no Worker"
        case Do.COPY_ACTION:
            yield card != NONE and spot_of(me, card) != NONE, ".card: the seat has no such tile"
            yield 0 <= task.worker < GUARDIAN, ".worker: this task needs a Worker"
        case Do.CLONE_WORKER:
            yield task.worker < GUARDIAN, ".worker: a Guardian cannot be cloned"
        case Do.PAY_BILL:
            yield _is_buildable(state, task), ".card: the seat cannot build this now"
            cost = Cost()
            copy(cost.assets, state.bill)
            affordable = can_pay(me, cost, spendable_water(state, me), state.task.amount)
            yield affordable, ": the seat cannot pay the `bill`"
        case Do.PAY_BREAKTHROUGHS | Do.PLACE_SUPERPROJECT:
            yield card != NONE and card in state.superprojects, ".card: it is not on the Timeline"
        case Do.KEEP_BENEFIT:
            owners = dict(enumerate(pioneers.owner, start=FIRST_ADVENTURE))
            yield owners.get(card) == task.seat, ".card: the seat has no such Adventure"
        case Do.DRAW_ADVENTURE:
            room = len(pioneers.hand) - pioneers.hand_count
            yield 0 < task.amount <= room, ".amount: `pioneers.hand` cannot hold so many"
        case Do.ROLL_ADVENTURE:
            yield pioneers.hand_count == 1, ": `pioneers.hand` must hold the one card attempted"
        case Do.ROLL_SHAPE | Do.ROLL_ICON | Do.PICK_ICON | Do.REROLL:
            rolling = {task.kind, state.stack[state.depth - 1].kind}
            yield state.dice.shape != NONE or Do.ROLL_SHAPE in rolling | {state.task.kind}, _DICE
            yield state.dice.icon != NONE or Do.ROLL_ICON in rolling, _DICE
        case Do.PAY_EXPERIMENT:
            shown = state.doomsday.experiments[me.focus - 1]
            has_choice = shown != NONE and box.doomsday.experiments[shown].or_worker != NONE
            yield has_choice, ": the Experiment in Focus has no choice of cost"
        case Do.DRAW_CORE:
            yield sum(state.chronossus.drawn) + task.amount <= DRAWS, ".amount: it draws three"
        case Do.CHRONOBOT_TURN | Do.REVISED_CHRONOBOT_TURN:
            yield sum(me.powered) > 0, ": it rolls only while it has a powered Exosuit"
        case Do.OPPONENT_RESEARCH | Do.OPPONENT_SUPERPROJECT:
            yield (
                not is_on(state, Option.CHRONOBOT),
                ".kind: the original Chronobot has no such task",
            )
            if task.kind == Do.OPPONENT_SUPERPROJECT:
                yield obstacle_to_superproject(state, box) == Outcome.DONE, ": it cannot build one"
        case Do.DRAW_COLLAPSING_TILE:
            yield state.hexes[task.space].collapsing == NONE, ".space: that hex has a tile"


_DICE = ": `dice` must show the die that is not being rolled"


def _is_buildable(state: State, task: Task) -> bool:
    if not is_building(task.card):
        return task.card != NONE and task.card in state.superprojects
    row = row_of(task.card)
    has_room = state.players[task.seat].holdings.next_spot[row] != NONE
    return has_room and task.card in (state.stacks[row].primary, secondary_top(state.stacks[row]))


def _check_sealed(state: State, tasks: Sequence[Task]) -> None:
    """Until the last choice is made, every player has either sealed one or has it still to make."""
    choosing = [task.seat for task in tasks if task.kind == Do.WARP]
    opening = [task.seat for task in tasks if task.kind == Do.OPEN_WARP]
    if len({*choosing, *opening}) < len(choosing) + len(opening):
        raise PositionError("pending: a seat warps once in an Era")
    for seat in range(state.player_count):
        sealed = seat not in choosing if choosing else seat in opening
        if (state.players[seat].sealed_warp != NONE) != sealed:
            raise PositionError(f"players[{seat}].sealed_warp: it does not fit `pending`")
