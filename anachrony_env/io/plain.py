"""Values from Python in the form that a file would give them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from anachrony_env.io.reading import MAX_NESTING

_MAX_EXACT = 2**53


def plain(value: Any, depth: int = MAX_NESTING) -> Any:
    """NumPy's values as Python's, tuples and ranges as lists, and 2.0 as 2, inside tables too."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer() and abs(value) <= _MAX_EXACT:
        return int(value)
    if depth and isinstance(value, Mapping):
        return {key: plain(item, depth - 1) for key, item in value.items()}
    if depth and isinstance(value, list | tuple | range):
        return [plain(item, depth - 1) for item in value]
    return value
