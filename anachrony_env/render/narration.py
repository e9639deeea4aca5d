"""One move and all that follows it up to the next, as lines that each name a cause."""

from collections import Counter
from dataclasses import dataclass, field

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render import facts
from anachrony_env.render.steps import TaskStep, first_step, next_step
from anachrony_env.render.words import cards, changes
from anachrony_env.render.words.moves import move_name, warp_text
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.terms import card_name, listing, seat_name
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.state import MAX_TASKS
from anachrony_env.rules.vocabulary import DECISIONS, FIRST_CHANCE, Do

_SECRET: dict[int, str] = {
    Do.WARP: "Chooses Warp tiles in secret",
    Do.DRAFT: "Drafts a card in secret",
    Do.DEAL_DRAFT_CARD: "Is dealt a card face down",
}
# Decisions that are told even when the engine makes them, for want of a choice.
_ALWAYS_TOLD = {Do.TURN, Do.POWER_UP, Do.WARP, Do.DRAFT, Do.PLACE_ANOMALY}
# The steps of the game's own course. They are told only if they change something.
_COURSE: dict[int, str] = {
    Do.LAY_OUT: "The boards are laid out",
    Do.TAKE_STARTING_ASSETS: "Starting assets",
    Do.RESOLVE_DRAFT: "The drafted cards are revealed",
    Do.START_GAME: "Water for the later places in the turn order",
    Do.POWER_UP_PHASE: "Powers up",
    Do.REVEAL_WARPS: "The Warps are revealed",
    Do.OPPONENT_ANOMALY: "Suffers an Anomaly",
    Do.RETRIEVE_WORKERS: "Workers and Exosuits come back",
    Do.MOVE_IMPACT: "The Trajectory is settled",
    Do.END_GAME: "Warp tiles are repaid at the end of the game",
}


@dataclass(frozen=True)
class LogLine:
    """A move or an event. `seat` is None, and `who` empty, if it concerns no one seat."""

    heading: str
    seat: int | None
    who: str
    text: str
    changes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.who}: {self.text}" if self.who else self.text


@dataclass
class _Cause:
    """A line in the making. It gathers the steps that lie above `depth` on the stack."""

    game: Game
    seat: int
    text: str
    depth: int
    is_always_told: bool
    steps: list[TaskStep] = field(default_factory=list)

    def line(self) -> LogLine:
        state, seat = self.game.state, None if self.seat == NONE else self.seat
        who = "" if seat is None else seat_name(state, seat)
        return LogLine(facts.heading(state), seat, who, self.text, _changes(self.steps))


def narrate(before: Game, move: int, viewer: int | None) -> list[LogLine]:
    """The move's own line, and then one for each event. They keep others' secrets from `viewer`."""
    name = move_name(before, move)
    step = first_step(before, move)
    causes = [_Cause(before, step.task.seat, _masked(step, name, viewer), step.depth, True, [step])]
    under_way = causes.copy()
    while step.after.state.depth and not (step := next_step(step.after)).waits:
        under_way = [cause for cause in under_way if cause.depth <= step.depth]
        if cause := _own_cause(step, viewer) or (None if under_way else _rest(step)):
            is_repeat = (cause.text, cause.seat) == (causes[-1].text, causes[-1].seat)
            if is_repeat and not cause.is_always_told:
                cause.steps = causes[-1].steps
            else:
                causes.append(cause)
            cause.steps.append(step)
            under_way = [*under_way, cause] if cause.depth < MAX_TASKS else []
        else:
            under_way[-1].steps.append(step)
    lines = [(cause.line(), cause.is_always_told) for cause in causes]
    return [line for line, is_always_told in lines if is_always_told or line.changes]


def _masked(step: TaskStep, text: str, viewer: int | None) -> str:
    is_hidden = viewer is not None and step.task.seat not in (NONE, viewer)
    return _SECRET.get(step.task.kind, text) if is_hidden else text


def _own_cause(step: TaskStep, viewer: int | None) -> _Cause | None:
    """A step that is an event in itself, whatever led up to it."""
    game, task = step.before, step.task
    if step.move != NONE and (task.kind >= FIRST_CHANCE or task.kind in _ALWAYS_TOLD):
        text = move_name(game, step.move) + ", with no other choice" * (task.kind < DECISIONS)
        return _Cause(game, task.seat, _masked(step, text, viewer), step.depth, True)
    if text := opponent_words(game).tell(step):
        return _Cause(game, task.seat, text, step.depth, True)
    if task.kind == Do.OPEN_WARP:
        warp = warp_text(game, game.state.players[task.seat].sealed_warp)
        return _Cause(game, task.seat, f"Reveals a Warp of {warp}", step.depth, True)
    if task.kind == Do.REVEAL_WARPS:
        is_alone = game.state.player_count == 1
        return None if is_alone else _Cause(game, NONE, _COURSE[task.kind], step.depth, False)
    if Do.SET_UP <= task.kind <= Do.END_GAME or task.kind in _COURSE:
        return _course(step)
    return None


def _course(step: TaskStep) -> _Cause:
    """A phase brings about all the rest of the game, so it gathers no later step."""
    before, after, task = step.before.state, step.after.state, step.task
    news = "The Impact strikes" if after.impacted > before.impacted else ""
    if drafted := [
        cards.condition_name(card)
        for card, (was, now) in enumerate(zip(before.conditions, after.conditions, strict=True))
        if now > was
    ]:
        news = f"The drafted Endgame Conditions are {listing(drafted)}"
    seat = SEAT if task.kind == Do.POWER_UP_PHASE else task.seat
    return _Cause(step.after, seat, news or _COURSE.get(task.kind, ""), MAX_TASKS, bool(news))


def _rest(step: TaskStep) -> _Cause:
    """A step that an earlier move brought about, before a choice or a roll came between."""
    game, task = step.before, step.task
    if step.move != NONE and ACT_OF[step.move] != Act.ACCEPT:
        text = move_name(game, step.move)
    elif task.kind == Do.READ_DICE:
        text = "Takes what the Research dice show"
    elif task.card != NONE:
        text = f"{'Pays for' if task.kind == Do.PAY_BILL else 'Resolves'} {card_name(task.card)}"
    else:
        rest = "Resolves the Warp" if game.state.phase == Phase.WARP else "Finishes the Action"
        text = opponent_words(game).cause(step) or rest
    return _Cause(game, task.seat, text, step.depth, False)


def _changes(steps: list[TaskStep]) -> tuple[str, ...]:
    game, found = steps[-1].after, []
    for seat in range(game.state.seat_count):
        amounts: Counter[str] = Counter()
        deeds: list[str] = []
        for step in steps:
            amounts.update(changes.amounts(step, seat))
            deeds += [deed.told() for deed in changes.deeds(step, seat)]
            deeds += opponent_words(game).deeds(step) if seat == SEAT else ()
        parts = [changes.signed(amount, noun) for noun, amount in amounts.items() if amount]
        if parts or deeds:
            found.append(f"{seat_name(game.state, seat)} {listing([*parts, *deeds])}")
    return (*found, *(change for step in steps for change in changes.shared_changes(step)))
