"""Where a position differs from the plain form of the state's records."""

from dataclasses import replace
from typing import Any

from anachrony_env.native.record import Record
from anachrony_env.positions.values import Fields, Items, form_of
from anachrony_env.rules import state
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import MAX_SEATS, Option
from anachrony_env.rules.streams import SECRETS_STREAM, first_stream

_RECORDS: dict[type[Record], Fields] = {}


def _from_one(count: float) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(int(count)))


def _numbered(form: Any) -> Any:
    """Eras, cards and slots count from 1, as they do in the names of moves."""
    if isinstance(form, Items):
        return replace(form, keys=_from_one(form.length))
    return replace(form, names=_from_one(form.high + 1))


def _whole(form: Any) -> Any:
    return replace(form, whole=True)


def _table(record: type[Record], derived: str = "", always: str = "", **changes: Any) -> Fields:
    fields = {name: form_of(spec, _RECORDS) for name, spec in record.SPECS.items()}
    for name in derived.split():
        del fields[name]
    for name, change in changes.items():
        fields[name] = change(fields[name])
    _RECORDS[record] = Fields(fields, frozenset(always.split()))
    return _RECORDS[record]


PLAYER = _table(
    state.Player,
    derived="suits holdings adventures",
    always="path leader evacuation stock active tired vp paradoxes morale time_travel focus "
    "powered warps breakthroughs spots",
    stock=_whole,
    active=_whole,
    tired=_whole,
    filled_slots=_numbered,
)
_table(state.Stacks, derived="secondary_count returned_count", always="primary secondary")
OPPONENT = _table(state.SoloOpponent, always="anomalies")
"""These are written under the name of the opponent in play, beside its own."""
_table(state.Chronobot, always="tokens", tokens=lambda form: _whole(_numbered(form)))
_table(state.RevisedChronobot, always="tokens", tokens=_whole)
_table(
    state.Chronossus,
    always="tokens tiles pool objectives markers",
    tokens=_whole,
    tiles=_whole,
    pool=_whole,
    markers=lambda form: replace(_numbered(form), replaces=True),
)
_table(state.Doomsday, always="experiments trackers", experiments=_numbered, trackers=_whole)
_table(state.AdventureDeck, derived="returned_count")
_table(state.UpgradeBoard, slots=_numbered)
_table(state.Pioneers, derived="drawn hand_count", always="owner benefit upgrades")
_table(state.Guardians, always="owner", owner=_numbered)
_table(
    state.AlternateTimeline,
    always="tiles",
    tiles=lambda form: _numbered(replace(form, item=_numbered(form.item))),
)
_table(state.Draft, hand=_numbered, picked_in=_numbered)

TASK = _table(state.Task, derived="what", always="kind")
"""A task's noun is written by its verb's own names, so it is not among these fields."""

STATE = _table(
    state.State,
    derived="options player_count seat_count side difficulty challenges shuffled_tiles "
    "opponent breakthrough_supply revealed task depth stack legal_count legal streams",
    always="era phase impact_after impacted first_player turn_seat water_paid recruit_pool "
    "mine_pool superprojects conditions players",
    recruit_card=_numbered,
    recruit_cards_drawn=_numbered,
    mine_cards_drawn=_numbered,
    superprojects=_numbered,
)

BLOCKS = {
    "chronobot": (Option.CHRONOBOT,),
    "revised_chronobot": (Option.REVISED_CHRONOBOT,),
    "chronossus": (Option.CHRONOSSUS,),
    "doomsday": (Option.DOOMSDAY,),
    "pioneers": (Option.PIONEERS,),
    "guardians": (Option.GUARDIANS,),
    "alternate_timeline": (Option.ALTERNATE_TIMELINE,),
    "draft": (Option.STARTING_ASSET_DRAFT, Option.ENDGAME_CONDITION_DRAFT),
}
"""The keys that need an option to be on, each with the options that bring it."""


_STREAM_NAMES = {SECRETS_STREAM: "secrets"} | {
    first_stream(act) + which: f"{act.name.lower()}_{which}"
    for act in Act
    if act >= Act.PATH
    for which in range(MAX_SEATS)
}
_DRAWS: Any = form_of(state.Streams.SPECS["draws"], _RECORDS)
DRAWS: Items = replace(
    _DRAWS, keys=tuple(_STREAM_NAMES.get(n, f"spare_{n}") for n in range(state.STREAMS))
)
