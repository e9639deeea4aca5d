"""The errors that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class AnachronyError(ValueError):
    """Bad input. The message names the cause, and nothing has changed."""


class IllegalActionError(AnachronyError):
    """An action that the rules do not allow now."""


class ConfigError(AnachronyError):
    """An option or a combination of options that does not exist."""


class ComponentError(ConfigError):
    """A component file with a wrong key or value."""


class PositionError(AnachronyError):
    """A position that cannot be read, or that cannot occur."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest valid one."""
    choices = list(valid)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0)
    return f"unknown {kind} {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")
