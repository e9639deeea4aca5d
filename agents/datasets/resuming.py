"""Whether an export may add to a data set, and which games that lacks."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from agents.base import Agent
from agents.datasets.dataset import MANIFEST, Dataset, Manifest
from anachrony_env import AnachronyError

REPLAYED_GAMES = 4
_MEANT_IN_VERSION_3 = {
    "champion": "champion-v2",
    "champion-search": "champion-search-v2",
    "champion-policy": "champion-policy-v1",
}
_NOT_OPTIONS = {
    *("version", "checksums", "caveats"),
    *("games", "chunks", "failures", "own_moves", "fallbacks"),
}


def require_same_options(dataset: Dataset, wanted: Manifest) -> None:
    if dataset.manifest.seed is None:
        _refuse(dataset, f"its {MANIFEST} is from before exports recorded their options")
    before, now = _options(dataset.manifest), _options(wanted)
    for key in before | now:
        if before.get(key) != now.get(key):
            raise AnachronyError(
                f"{dataset.folder}: cannot be resumed with other options: its {key} is "
                f"{before.get(key)!r:.200}, not {now.get(key)!r:.200}"
            )


def _options(manifest: Manifest) -> dict[str, object]:
    """As JSON holds them. What a user chooses comes before what follows from it."""
    fields: dict[str, Any] = json.loads(json.dumps(asdict(manifest)))
    setup: dict[str, Any] = fields.pop("setup")
    chosen: dict[str, object] = {"observation": manifest.observation, **setup.pop("config")}
    return chosen | setup | {key: v for key, v in fields.items() if key not in _NOT_OPTIONS}


def require_same_agents(
    dataset: Dataset, agents: Mapping[str, Agent], replay: Callable[[int], list[int]]
) -> None:
    """`replay` gives the actions that the agents now take in the game of that number."""
    if not dataset.rows:
        return
    recorded = dataset.manifest.checksums
    for (name, agent), checksum in zip(agents.items(), recorded or (), strict=False):
        if agent.checksum != checksum:
            _refuse(dataset, f"{name} has other weights or code than when it was begun")
    if all(agent.built_in == _MEANT_IN_VERSION_3.get(name, name) for name, agent in agents.items()):
        return  # These are frozen.
    if any(agent.fallbacks is not None for agent in agents.values()):
        if recorded is None:
            _refuse(dataset, "it is from before exports left out a text agent's random moves")
        return  # A model's replies cost money, and need not repeat.
    # No checksum covers everything, such as a file of weights that a user's bot reads.
    for number, stored in _first_games(dataset).items():
        if (actions := replay(number)) != stored:
            if recorded is not None and actions != replay(number):
                return  # These agents never repeat a game, so only their checksums can tell.
            _refuse(dataset, f"the agents no longer play its game {number} as they did")


def _first_games(dataset: Dataset) -> dict[int, list[int]]:
    """Their actions, by number. There are enough for each agent to have had a seat."""
    count = max(REPLAYED_GAMES, len(dataset.manifest.lineup or ()))
    games: dict[int, list[int]] = {}
    for place in range(min(len(dataset), count)):
        chunk = dataset.read(place, ["games", "actions"])
        for number in np.unique(chunk["games"])[: count - len(games)].tolist():
            games[number] = chunk["actions"][chunk["games"] == number].tolist()
    return games


def _refuse(dataset: Dataset, reason: str) -> NoReturn:
    raise AnachronyError(
        f"{dataset.folder}: cannot be resumed, since {reason}; "
        "export to another folder with another seed"
    )


def games_missing(dataset: Dataset, games: int) -> NDArray[np.bool_]:
    """Which of the first `games` have no rows. Failures and Ctrl-C leave gaps."""
    missing = np.ones(games, np.bool_)
    for number in range(len(dataset)):
        played = dataset.read(number, "games")["games"]
        missing[played[(played >= 0) & (played < games)]] = False
    return missing
