"""A short hash of what a `Box` means, which neither its memory layout nor spelling affects."""

import hashlib
import json
from functools import lru_cache
from typing import Any

from anachrony_env.components.notation import nouns_of
from anachrony_env.native.record import NONE, Record, Repeated, Scalar, Spec
from anachrony_env.rules.additions import left_out
from anachrony_env.rules.box import Box, Effect, Script
from anachrony_env.rules.vocabulary import Do


def fingerprint(box: Box, options: int) -> str:
    """It covers the values of encoding 1, and those that these options add."""
    text = json.dumps(
        _meaning(Box, Box.from_buffer_copy(box), frozenset(left_out(options))), sort_keys=True
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def effects_of(script: Script) -> list[Effect]:
    return [script.effects[index] for index in range(script.count)]


def describe(effect: Effect) -> str:
    """An effect in its written form, with its amount spelt out."""
    noun = "" if effect.what == NONE else nouns_of(effect.kind)[effect.what]
    may = "may" if effect.optional else ""
    return f"{may} {Do(effect.kind).name.lower()} {effect.amount} {noun}".strip()


def _meaning(spec: Spec, value: Any, absent: frozenset[str]) -> Any:
    """Names in place of indices, and nothing for an unused field, so that new fields are free."""
    if isinstance(spec, Scalar):
        if spec.names:
            return None if value == NONE else spec.names[value]
        return int(value)
    if spec is Script:
        return [describe(effect) for effect in effects_of(value)]
    if isinstance(spec, Repeated):
        keys = spec.keys or map(str, range(spec.length))
        parts = {key: (spec.item, item) for key, item in zip(keys, value, strict=True)}
    else:
        parts = {key: (inner, getattr(value, key)) for key, inner in spec.SPECS.items()}
    meanings = {
        key: _meaning_of_record(inner, bytes(part), absent)
        if isinstance(inner, type)
        else _meaning(inner, part, absent)
        for key, (inner, part) in parts.items()
        if key not in absent
    }
    return {key: meaning for key, meaning in meanings.items() if meaning}


@lru_cache(maxsize=4096)
def _meaning_of_record(kind: type[Record], data: bytes, absent: frozenset[str]) -> Any:
    """Varied boxes have most of their cards in common with others."""
    return _meaning(kind, kind.from_buffer_copy(data), absent)
