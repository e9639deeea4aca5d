"""Our packages `agents` and `training` have common names, so others can take their place."""

from importlib import import_module
from pathlib import Path

_OWN_NAMES = {"agents": "NAMES", "training": "RunConfig"}
"""A name that each of our packages has."""


def require_ours(*packages: str) -> None:
    """Raise `AnachronyError` unless importing each gives ours. Code that hides one is not run."""
    from anachrony_env import AnachronyError
    from anachrony_env.io.modules import location_of

    for package in packages:
        ours, found = Path(__file__).parents[1].resolve() / package, location_of(package)
        if found and found != ours:
            raise AnachronyError(
                f"{found} hides Anachrony's own package {package!r}. Rename it, or keep "
                f"{found.parent} off Python's path: run `anachrony` in place of `python -m`, and "
                "leave that folder out of PYTHONPATH"
            )
        if not found or not hasattr(import_module(package), _OWN_NAMES[package]):
            raise AnachronyError(
                f"{ours} is no longer Anachrony's: another distribution has a package of that "
                "name. Install Anachrony again, in a virtual environment without the other"
            )
