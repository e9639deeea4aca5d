"""What result files and data sets share: a configuration's description, and checked JSON."""

import json
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from agents.matches.outcomes import Text
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.components.sets import box_counts, described
from anachrony_env.io.formats import Format
from anachrony_env.io.paths import FilePath
from anachrony_env.io.reading import parse_json, read_text
from anachrony_env.io.spelling import normalise, printable
from anachrony_env.io.validating import validated
from anachrony_env.records import MAX_NAME
from anachrony_env.rules.streams import draw_below

T = TypeVar("T")


@dataclass(frozen=True)
class RecordedSetup:
    """A configuration, as `GameConfig.to_dict` writes it, and the values that it played with."""

    config: dict[str, Any]
    fingerprint: Text
    stand_ins: tuple[Text, ...]

    @classmethod
    def of(cls, config: GameConfig) -> Self:
        return cls(config.to_dict(), config.fingerprint, config.stand_ins)

    @property
    def boxes(self) -> str:
        """Any set that each game drew its values from, such as "1,000 boxes of train-v1"."""
        return printable(described(self.config.get("components"))[:MAX_NAME])

    def box_of(self, seed: int) -> int | None:
        """The place in that set of the box that this seed drew."""
        count = box_counts(self.config.get("components")).total()
        return draw_below(count, seed) if count else None

    def __str__(self) -> str:
        options = self.config | ({"components": f"from {self.boxes}"} if self.boxes else {})
        players = options.pop("players", None)
        if players == 1:  # a configuration leaves the default out
            options = {"opponent": "chronobot"} | options
        if options.get("difficulty") == "normal":
            del options["difficulty"]
        parts = ["solo" if players == 1 else f"{players} players"]
        parts += [f"{key.replace('_', ' ')} {_listed(v)}" for key, v in options.items() if v]
        return f"{printable('; '.join(parts)[:MAX_NAME])}; component fingerprint {self.fingerprint}"


def _listed(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items())
    return ", ".join(str(v or "any") for v in value) if isinstance(value, list) else str(value)


def read_checked(path: FilePath, kind: type[T], stored: Format, max_bytes: int) -> T:
    """The dataclass that a JSON file of this format holds. Errors name the file and the key."""
    data = parse_json(read_text(path, max_bytes), path, max_bytes, whole_numbers=True)
    try:
        fields = {normalise(key): v for key, v in stored.read(data).items()}
        return validated(kind, fields)
    except AnachronyError as error:
        raise AnachronyError(f"{path}: {error}") from None
