"""How a solo opponent's Action went: its hex, what it took, the sets it traded, or its failure."""

from collections.abc import Iterable, Iterator

from anachrony_env.config import GameConfig
from anachrony_env.native.record import NONE
from anachrony_env.render.steps import TaskStep
from anachrony_env.render.words import terms
from anachrony_env.render.words.terms import counted, one, title
from anachrony_env.rules.names import RESOURCES, Space
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo_names import Command, Outcome

COVERED_COUNCIL = {
    "covered_council": ("Covered Council", "The right hex of the World Council is closed.")
}
_FAILURES = {
    Outcome.NO_SPACE: "no hex is free",
    Outcome.NOTHING_ON_OFFER: "there is none to take",
    Outcome.AT_LIMIT: "it already has as many as it may",
    Outcome.CANNOT_PAY: "it cannot pay",
    Outcome.NO_WARP_TILE: "it has no Warp tile on a past Era",
    Outcome.NO_ANOMALY: "it has no Anomaly",
    Outcome.AFTER_IMPACT: "the Impact has struck",
}
_FAILURES_OF_ONE_ACTION = {
    ("Time Travel", Outcome.AT_LIMIT): "its Time Travel track is at the end",
    ("Supply", Outcome.AT_LIMIT): "its Morale is at the top",
    ("Construct Superproject", Outcome.CANNOT_PAY): "it has no Breakthrough",
    ("Acquire Guardian", Outcome.CANNOT_PAY): "it can neither place an Exosuit nor pay a Worker",
}


def command_name(command: int) -> str:
    if command == Command.GENIUS_OR_RESEARCH:
        return "Recruit Genius or Research"
    return "Construct " * (command <= Command.SUPERPROJECT) + title(Command(command).name)


def challenge_count(config: GameConfig) -> str:
    return counted(len(config.challenges), "challenge") if config.challenges else ""


def report(step: TaskStep, action: str, set_vp: int) -> str:
    """The name of the Action that a step took, with all that came of it."""
    text = action + _place(step)
    outcome = Outcome(step.after.state.opponent.outcome)
    if outcome != Outcome.DONE:
        cause = _FAILURES_OF_ONE_ACTION.get((action, outcome), _FAILURES[outcome])
        return f"{text} fails, as {cause}"
    if taken := list(_taken(step)):
        text += f", taking {' and '.join(taken)}{traded_sets(step, set_vp)}"
    return text


def closing_turn(step: TaskStep, set_vp: int) -> str:
    """The start of a turn at which either Chronobot passes."""
    before, after = step.before.state, step.after.state
    if not after.players[SEAT].passed or before.players[SEAT].passed:
        return ""
    if after.opponent.total_actions > before.opponent.total_actions:
        return f"Has no Exosuit left: {report(step, 'Time Travel', set_vp)}, and then it passes"
    if not any(before.players[SEAT].powered):
        return "Passes, as it has no Exosuit left"
    taken = counted(before.opponent.actions, "Action")
    return f"Passes after {taken}, as {terms.seat_name(before, 0)} has passed"


def traded_sets(step: TaskStep, set_vp: int) -> str:
    """For a step in which it only gains, so that any loss is a set."""
    old, new = step.before.state.players[SEAT], step.after.state.players[SEAT]
    losses = {
        "Resources": max(_losses(list(old.stock)[:RESOURCES], list(new.stock)[:RESOURCES])),
        "Workers": max(_losses(old.active, new.active)),
    }
    return "".join(
        f"; it trades {counted(sets, 'set')} of four {kind} for {sets * set_vp} VP"
        for kind, sets in losses.items()
        if sets > 0
    )


def _losses(before: Iterable[int], after: Iterable[int]) -> list[int]:
    return [old - new for old, new in zip(before, after, strict=True)]


def _hex_taken(step: TaskStep) -> int:
    pairs = enumerate(zip(step.before.state.hexes, step.after.state.hexes, strict=True))
    return next((space for space, (old, new) in pairs if old.occupant != new.occupant), NONE)


def _place(step: TaskStep) -> str:
    if (space := _hex_taken(step)) != NONE:
        return f" on the {terms.hex_name(space)} {terms.space_place(space)} hex"
    used = [game.state.guardians.hexes_used[SEAT] for game in (step.before, step.after)]
    return " on a Guardian's own hex" * (used[1] > used[0])


def _taken(step: TaskStep) -> Iterator[str]:
    before, after = step.before.state, step.after.state
    for worker, gone in enumerate(_losses(before.recruit_pool, after.recruit_pool)):
        if gone:
            yield one(terms.WORKERS[worker])
    for resource, gone in enumerate(_losses(before.mine_pool, after.mine_pool)):
        if gone:
            own = step.before.box.main.mine_resources[_hex_taken(step) - Space.MINE_UPPER]
            yield f"1 {terms.ASSETS[resource]} from the pool"
            yield f"the hex's 1 {terms.ASSETS[own]}"
