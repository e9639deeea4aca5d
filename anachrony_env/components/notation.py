"""How a value is written in a component file: numbers, names, costs, effects and lists of them."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

from anachrony_env.errors import ComponentError
from anachrony_env.io.spelling import lookup, normalise
from anachrony_env.native.record import NONE, Names, Record, Repeated, Scalar, Spec, labels
from anachrony_env.rules.box import (
    MAX_EFFECTS,
    Bundle,
    Cost,
    Effect,
    ExosuitSlot,
    PowerSlot,
    Quota,
    Script,
    WarpSlot,
)
from anachrony_env.rules.names import Asset, Worker
from anachrony_env.rules.vocabulary import NOUNS, Count, Do

Places: TypeAlias = Mapping[str, tuple[str, int | None]]
"""For each word of a tally, the field that counts it, and its index there if that is an array."""

_ASSETS, _WORKERS, _COUNTS, _VERBS = labels(Asset), labels(Worker), labels(Count), labels(Do)
_EMPTY = {"free", "none", "nothing"}


def _items(field: str, words: tuple[str, ...], prefix: str = "") -> Places:
    return {prefix + word: (field, index) for index, word in enumerate(words)}


_COST: Places = {
    **_items("assets", _ASSETS),
    **_items("workers", _WORKERS),
    "common": ("commons", None),
    "worker": ("any_workers", None),
}
_BUNDLE: Places = {
    **_items("assets", _ASSETS),
    **_items("active", _WORKERS),
    **_items("tired", _WORKERS, "tired_"),
    "breakthrough": ("breakthroughs", None),
}
_PRICES: Places = {
    "energy_core": ("cores", None),
    "water": ("water", None),
    "common": ("common", None),
}


def is_value(spec: Spec) -> bool:
    """Whether this is written as one value. Everything else is a table of keys."""
    if isinstance(spec, Repeated):
        if spec.keys:
            return spec.keys in (_ASSETS, _WORKERS)
        return isinstance(spec.item, Scalar) or spec.item in (Quota, ExosuitSlot, PowerSlot)
    return isinstance(spec, Scalar) or spec in _READERS


def encode(spec: Spec, value: object) -> bytes:
    """The bytes that a written value stands for. A `ComponentError` says what is wrong with it."""
    if isinstance(spec, Scalar):
        return bytes(spec.ctype(_scalar(spec, value)))
    if isinstance(spec, Repeated):
        return b"".join(encode(spec.item, item) for item in _list(spec, value))
    return bytes(_READERS[spec](value))


def _refusal(expected: str, value: object) -> ComponentError:
    return ComponentError(f"expected {expected}, not {value!r:.60}")


def _index(kind: str, name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        plain = normalise(name)
        # "2 scientists" and "1 lab" read better than the vocabulary's own singular or plural.
        forms = (
            plain,
            plain.removesuffix("s"),
            plain.removesuffix("es"),
            f"{plain}s",
            f"{plain}es",
        )
        name = next((form for form in forms if form in names), name)
    return names.index(lookup(kind, name, names, ComponentError))


def _scalar(spec: Scalar, value: object) -> int:
    if spec.names is None:
        if type(value) is not int or not spec.low <= value <= spec.high:
            raise _refusal(f"a whole number from {spec.low} to {spec.high}", value)
        return value
    name = _text(value, spec.names[0])
    if spec.low == NONE and normalise(name) in ("none", "any"):
        return NONE
    return _index("name", name, spec.names)


def _text(value: object, example: str) -> str:
    if not isinstance(value, str):
        raise _refusal(f'text such as "{example}"', value)
    return value


def _list(spec: Repeated, value: object) -> list[Any]:
    """The items of an array, one for each place in it."""
    if spec.keys:
        tally = _tally(value, spec.keys)
        return [tally.get(key, 0) for key in spec.keys]
    if spec.item is Quota:
        value = [f"{amount} {word}" for word, amount in _tally(value, _COUNTS).items()]
    if not isinstance(value, list):
        raise _refusal(f"a list of {spec.length} entries", value)
    filler = _filler(spec.item)
    if len(value) > spec.length or (len(value) < spec.length and filler is None):
        most = "at most " if filler else ""
        raise ComponentError(f"expected {most}{spec.length} entries, not {len(value)}")
    return value + [filler] * (spec.length - len(value))


def _filler(item: Spec) -> str | None:
    """What the rest of a short list holds, if the list may be short."""
    if isinstance(item, Scalar):
        return "blank" if item.names == labels(WarpSlot) else None
    return "none" if item in (Quota, PowerSlot) else None


def _tally(value: object, words: tuple[str, ...]) -> dict[str, int]:
    """The amounts in text such as "2 titanium, 1 water"."""
    example = f"2 {words[0]}, 1 {words[1]}"
    text = _text(value, example)
    tally: dict[str, int] = {}
    for part in [] if text.strip().lower() in _EMPTY else text.split(","):
        match = re.fullmatch(r"([0-9]{1,6})\s+(\S.*)", part.strip())
        if not match:
            raise _refusal(f'amounts and names, such as "{example}" or "none"', text)
        word = words[_index("name", match[2], words)]
        if word in tally:
            raise ComponentError(f"{word} is given twice")
        tally[word] = int(match[1])
    return tally


def _fill(record: Record, places: Places, value: object) -> Any:
    for word, amount in _tally(value, tuple(places)).items():
        field, index = places[word]
        spec: Any = record.SPECS[field]
        limit = (spec if index is None else spec.item).high
        if amount > limit:
            raise ComponentError(f"expected at most {limit} {word}, not {amount}")
        if index is None:
            setattr(record, field, amount)
        else:
            getattr(record, field)[index] = amount
    return record


def _store(record: Record, field: str, value: object) -> None:
    spec = record.SPECS[field]
    assert isinstance(spec, Scalar)
    setattr(record, field, _scalar(spec, value))


def _quota(value: object) -> Quota:
    quota, tally = Quota.blank(), _tally(value, _COUNTS)
    if len(tally) > 1:
        raise _refusal("one amount and name", value)
    for word, amount in tally.items():
        _store(quota, "count", word)
        _store(quota, "amount", amount)
    return quota


def _exosuit_slot(value: object) -> ExosuitSlot:
    example = "1 energy_core or 3 water, lost_at_impact"
    prices, comma, remark = _text(value, example).lower().partition(",")
    if comma and normalise(remark) != "lost_at_impact":
        raise _refusal(f'text such as "{example}"', value)
    slot: ExosuitSlot = _fill(ExosuitSlot.blank(), _PRICES, prices.replace(" or ", ","))
    slot.lost_at_impact = bool(comma)
    return slot


def _power_slot(value: object) -> PowerSlot:
    slot, text = PowerSlot.blank(), _text(value, "gold +3").strip()
    if text.lower() != "none":
        match = re.fullmatch(r"([^\W\d]+)\s*\+?\s?([0-9]{1,6})", text)
        if not match:
            raise _refusal('a Resource and its Power, such as "gold +3"', value)
        _store(slot, "resource", match[1])
        _store(slot, "power", int(match[2]))
    return slot


def _script(value: object) -> Script:
    if not isinstance(value, list):
        raise _refusal('a list of effects, such as ["gain 2 water"]', value)
    if len(value) > MAX_EFFECTS:
        raise ComponentError(f"expected at most {MAX_EFFECTS} effects, not {len(value)}")
    script = Script.blank()
    script.count = len(value)
    for index, text in enumerate(value):
        script.effects[index] = _effect(_text(text, "gain 2 water"))
    return script


@cache
def nouns_of(verb: int) -> tuple[str, ...]:
    """The nouns that a verb takes, if any."""
    nouns: Names = NOUNS.get(Do(verb), ())
    return labels(nouns)


def _effect(text: str) -> Effect:
    """Read `[may] verb [amount] [noun]`."""
    effect, words = Effect.blank(), re.split(r"[\s_]+", text.strip().lower())
    effect.optional = words[0] == "may"
    words = words[effect.optional :]
    # The longest verb wins, so that "focus for water" is not "focus" with a noun.
    length = next((n for n in (4, 3, 2) if "_".join(words[:n]) in _VERBS), 1)
    verb, rest = "_".join(words[:length]), words[length:]
    effect.kind = _VERBS.index(lookup("verb", verb, _VERBS, ComponentError))
    amount = int(rest.pop(0)) if rest and re.fullmatch("-?[0-9]{1,6}", rest[0]) else 1
    _store(effect, "amount", amount)
    nouns = nouns_of(effect.kind)
    if rest and not nouns:
        raise ComponentError(f"in {text!r:.60}, {verb} takes no noun")
    if rest:
        effect.what = _index("noun", "_".join(rest), nouns)
    return effect


_READERS: dict[Spec, Callable[[object], Any]] = {
    Cost: lambda value: _fill(Cost.blank(), _COST, value),
    Bundle: lambda value: _fill(Bundle.blank(), _BUNDLE, value),
    Quota: _quota,
    ExosuitSlot: _exosuit_slot,
    PowerSlot: _power_slot,
    Script: _script,
}
