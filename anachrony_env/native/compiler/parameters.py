"""What LLVM may assume about a function's record parameters."""

from functools import cache
from typing import Any

import numpy as np

from anachrony_env.native.compiler.subset import is_record, kinds_of
from anachrony_env.native.record import Repeated, Spec, size_of


@cache
def _records_in(spec: Spec) -> frozenset[Any]:
    if isinstance(spec, Repeated):
        return _records_in(spec.item)
    if not isinstance(spec, type):
        return frozenset()
    return frozenset([spec]).union(*map(_records_in, spec.SPECS.values()))


def _can_overlap(record: Any, other: Any) -> bool:
    if isinstance(other, np.dtype):
        return True
    return is_record(other) and (record in _records_in(other) or other in _records_in(record))


def describe_parameters(declared: Any, function: Any) -> None:
    """A whole record can be read, so loads need no branch. Most share no byte with the others."""
    kinds, arguments = list(kinds_of(function).parameters.values()), iter(declared.args)
    for index, kind in enumerate(kinds):
        argument, others = next(arguments), kinds[:index] + kinds[index + 1 :]
        if isinstance(kind, np.dtype):
            next(arguments)  # its length
        elif is_record(kind):
            argument.attributes.dereferenceable = size_of(kind)
            if any(map(is_record, others)) and not any(_can_overlap(kind, o) for o in others):
                argument.attributes.add("noalias")
