"""The format of a checkpoint, with the way from each earlier version to the next."""

from typing import Any

from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format

SUMMARY_VERSIONS = {1: "summary", 2: "features"}
"""The numbers by which earlier files named what a value network reads."""


def _to_version_2(contents: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held only the built-in networks, and its policies read the raw observation."""
    return contents | {"observation": "raw", "network": None}


def _to_version_3(contents: dict[str, Any]) -> dict[str, Any]:
    """Version 2 told the architecture by `kind`, `network` and `extras.summary_version`."""
    kind = contents.pop("kind", None)
    if kind == "policy":
        return contents | {"architecture": "module" if contents.get("network") else "mlp"}
    if kind != "value":
        raise AnachronyError(f"kind: expected 'policy' or 'value', not {kind!r:.60}")
    extras = contents.get("extras")
    version = extras.pop("summary_version", None) if isinstance(extras, dict) else None
    if version not in tuple(SUMMARY_VERSIONS):
        raise AnachronyError(
            f"expected a value network of summary version 1 or 2, not of version {version!r:.40}"
        )
    return contents | {"architecture": "value", "observation": SUMMARY_VERSIONS[version]}


CHECKPOINT = Format("anachrony-checkpoint", [_to_version_2, _to_version_3])
