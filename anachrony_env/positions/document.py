"""A state as the table of a position's keys, and back."""

from dataclasses import replace
from typing import Any

from anachrony_env.arguments import MAX_SEED
from anachrony_env.backend.opening import opening_state
from anachrony_env.components.notation import nouns_of
from anachrony_env.config import OPPONENTS, GameConfig
from anachrony_env.errors import PositionError
from anachrony_env.native.record import NONE, copy, number, one_of
from anachrony_env.positions import defaults
from anachrony_env.positions.derived import derive
from anachrony_env.positions.forms import BLOCKS, DRAWS, OPPONENT, PLAYER, STATE, TASK
from anachrony_env.positions.values import Fields, entries, listed, read, scalar, write
from anachrony_env.rules.names import Phase
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.state import MAX_REDRAWS, MAX_TASKS, State, Task
from anachrony_env.rules.streams import seed_of, seed_streams

_KEYS = (*STATE.fields, "pending", "random")


def _blocks_on(state: State) -> set[str]:
    return {key for key, options in BLOCKS.items() if any(is_on(state, o) for o in options)}


def pending_tasks(state: State) -> list[Task]:
    """The work that is left, in the order that it will be done."""
    following = [state.stack[index] for index in reversed(range(state.depth))]
    return following if state.phase == Phase.OVER else [state.task, *following]


def write_state(state: State) -> dict[str, Any]:
    data = write(replace(STATE, always=STATE.always | (_blocks_on(state) - {"draft"})), state)
    for opponent in _blocks_on(state) & {*OPPONENTS}:
        data[opponent] |= write(OPPONENT, state.opponent)
    data["players"] = [write(PLAYER, state.players[seat]) for seat in range(state.seat_count)]
    random = {"seed": seed_of(state), "draws": write(DRAWS, state.streams.draws)}
    if state.streams.redraws:
        random["redraws"] = state.streams.redraws
    return dict(data) | {
        "pending": [_write_task(task) for task in pending_tasks(state)],
        "random": random,
    }


def _write_task(task: Task) -> dict[str, Any]:
    noun = {} if task.what == NONE else {"what": nouns_of(task.kind)[task.what]}
    return dict(write(TASK, task)) | noun


def read_state(data: dict[str, Any], config: GameConfig) -> State:
    """The state that `data` describes. Its fields are in range, but it may yet be impossible."""
    given, state = entries(data, _KEYS, ""), opening_state(config)
    for key in sorted(given.keys() & BLOCKS.keys() - _blocks_on(state)):
        raise PositionError(f"{key}: `config` does not switch this on")
    listed(given.get("players", []), state.seat_count, "players")
    fields = {key: value for key, value in given.items() if key in STATE.fields}
    if config.opponent in fields:
        fields[config.opponent] = _read_opponent(state, fields[config.opponent], config.opponent)
    # Many defaults depend on the Era, the phase and the Paths, so those are read first.
    sketch = opening_state(config)
    read(STATE, sketch, fields, "")
    defaults.prepare(state, sketch, config.printed.box)
    read(STATE, state, fields, "")
    _check_config(state, config)
    if "impacted" not in given:
        state.impacted = state.era > state.impact_after
    if "pending" in given:
        _read_pending(state, given["pending"])
    else:
        defaults.add_pending(state)
    _read_random(state, given.get("random", {}))
    derive(state, config.printed.box, config.opponent)
    return state


def _read_opponent(state: State, data: object, name: str) -> dict[str, Any]:
    """Read the keys that every opponent has, and return this one's own."""
    own = STATE.fields[name]
    assert isinstance(own, Fields)
    given = entries(data, (*own.fields, *OPPONENT.fields), name)
    read(OPPONENT, state.opponent, {k: v for k, v in given.items() if k in OPPONENT.fields}, name)
    return {key: value for key, value in given.items() if key in own.fields}


def _check_config(state: State, config: GameConfig) -> None:
    for seat, fixed in enumerate(opening_state(config).players):
        for key in ("path", "leader", "evacuation"):
            if getattr(fixed, key) not in (NONE, getattr(state.players[seat], key)):
                raise PositionError(f"players[{seat}].{key}: `config` gives this seat another")


def _read_pending(state: State, data: object) -> None:
    written = listed(data, MAX_TASKS, "pending")
    tasks = [_read_task(item, f"pending[{index}]") for index, item in enumerate(written)]
    if bool(tasks) == (state.phase == Phase.OVER):
        raise PositionError("pending: a game has work left until it is over, and none after")
    copy(state.task, tasks[0] if tasks else Task.blank())
    for task in reversed(tasks[1:]):
        copy(state.stack[state.depth], task)
        state.depth += 1


def _read_task(data: object, key: str) -> Task:
    given, task = entries(data, (*TASK.fields, "what"), key), Task.blank()
    if "kind" not in given:
        raise PositionError(f"{key}.kind: every task has one")
    noun = given.pop("what", None)
    read(TASK, task, given, key)
    if noun is not None:
        if not nouns_of(task.kind):
            raise PositionError(f"{key}.what: this kind of task has none")
        task.what = scalar(one_of(nouns_of(task.kind)), noun, f"{key}.what")
    return task


def _read_random(state: State, data: object) -> None:
    given = entries(data, ("seed", "draws", "redraws"), "random")
    seed_streams(state, scalar(number(0, MAX_SEED), given.get("seed", 0), "random.seed"))
    read(DRAWS, state.streams.draws, given.get("draws", {}), "random.draws")
    redraws = given.get("redraws", 0)
    state.streams.redraws = scalar(number(0, MAX_REDRAWS), redraws, "random.redraws")
