"""The `features` observation: what a player would work out, in one shape for every game."""

from anachrony_env.encoding.features.cache import FeatureCache, switch_box
from anachrony_env.encoding.features.fields import Features
from anachrony_env.encoding.features.writing import (
    BOUNDS,
    Bounds,
    write_cached_features,
    write_features,
)

__all__ = [
    "BOUNDS",
    "Bounds",
    "FeatureCache",
    "Features",
    "switch_box",
    "write_cached_features",
    "write_features",
]
