"""The `features` observation: what a player would work out, in one shape for every game."""

from anachrony_env.encoding.features.fields import Features
from anachrony_env.encoding.features.writing import BOUNDS, Bounds, write_features

__all__ = ["BOUNDS", "Bounds", "Features", "write_features"]
