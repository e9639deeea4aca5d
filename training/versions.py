"""versions.json: the packages, components and frozen agents that a run began with."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from agents.loading import LATEST
from agents.matches.machines import this_machine
from anachrony_env import ENCODING_VERSION, AnachronyError, GameConfig
from anachrony_env.io.formats import Format
from anachrony_env.io.reading import parse_json, read_text
from anachrony_env.io.validating import validated

VERSIONS = "versions.json"
FORMAT = Format("anachrony-versions")
"""Its version also stands for the run folder's set of files."""


class StoredVersions(BaseModel):
    """What resuming reads of the file."""

    agents: dict[str, str] = {"champion": "champion-v1", "champion-search": "champion-search-v1"}
    """What these names meant when the run began. The first release did not write them down."""


def read_versions(folder: Path) -> StoredVersions:
    file = folder / VERSIONS
    data = parse_json(read_text(file), file)
    try:
        return validated(StoredVersions, FORMAT.read(data), AnachronyError, "")
    except AnachronyError as error:
        raise AnachronyError(f"{file}: {error}") from None


def present_versions(games: Sequence[GameConfig], threads: int) -> dict[str, Any]:
    found = {
        **this_machine(),
        "encoding_version": ENCODING_VERSION,
        "agents": LATEST,
        "components": sorted({game.fingerprint for game in games}),
        "stand_ins": sorted({key for game in games for key in game.stand_ins}),
        "threads": threads,
    }
    with suppress(PackageNotFoundError):
        found["ray"] = version("ray")
    return found
