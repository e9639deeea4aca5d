"""Whether an export may add to a data set, and which games that lacks."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from agents.datasets.dataset import MANIFEST, Dataset, Manifest
from agents.matches.referee import Referee
from agents.matches.schedules import ScheduledGame
from anachrony_env import AnachronyError

REPLAYED_GAMES = 4
_OPTIONS = """
    observation agents lineup seed reward deal_leaders action_values score_sheets
    encoding_version observation_size action_count
"""


def require_same_options(dataset: Dataset, wanted: Manifest) -> None:
    if dataset.manifest.seed is None:
        _refuse(dataset, f"its {MANIFEST} is from before exports recorded their options")
    before = _options(dataset.manifest)
    now = _options(wanted)
    for key in before | now:
        if before.get(key) != now.get(key):
            raise AnachronyError(
                f"{dataset.folder}: cannot be resumed with other options: its {key} is "
                f"{before.get(key)!r:.200}, not {now.get(key)!r:.200}"
            )


def _options(manifest: Manifest) -> dict[str, object]:
    """As JSON holds them. What a user chooses comes before what follows from it."""
    fields = json.loads(json.dumps(asdict(manifest)))
    setup = fields["setup"]
    return {**setup.pop("config"), **setup, **{key: fields[key] for key in _OPTIONS.split()}}


def games_played_alone(manifest: Manifest) -> int:
    """The first games share no batch, so that they can be repeated. Each agent has a seat."""
    return max(REPLAYED_GAMES, len(manifest.lineup or ()))


def require_same_agents(
    dataset: Dataset, referee: Referee, schedule: Iterable[ScheduledGame]
) -> None:
    if not dataset.rows:
        return
    agents = referee.agents
    recorded = dataset.manifest.checksums
    for (name, agent), checksum in zip(agents.items(), recorded or (), strict=False):
        if agent.checksum != checksum:
            _refuse(dataset, f"{name} has other weights or code than when it was begun")
    frozen = dataset.manifest.built_in
    if all(name in frozen and frozen[name] == agent.built_in for name, agent in agents.items()):
        return  # Their strength is kept from release to release, though not their exact moves.
    if recorded is None and any(agent.fallbacks is not None for agent in agents.values()):
        _refuse(dataset, "it is from before exports left out a text agent's random moves")
    if any(agent.is_remote for agent in agents.values()):
        return  # A model's replies cost money, and need not repeat.
    # No checksum covers everything, such as a file of weights that a user's bot reads.
    scheduled = list(islice(schedule, games_played_alone(dataset.manifest)))
    by_act = Referee(agents, referee.time_limit, batch_size=1)

    def replay(referee: Referee, number: int) -> list[int]:
        return next(referee.play([(number, scheduled[number])])).actions

    for number, stored in _first_games(dataset).items():
        if (actions := replay(referee, number)) != stored and replay(by_act, number) != stored:
            if recorded is not None and actions != replay(referee, number):
                return  # These agents never repeat a game, so only their checksums can tell.
            _refuse(dataset, f"the agents no longer play its game {number} as they did")


def _first_games(dataset: Dataset) -> dict[int, list[int]]:
    """The actions of those that were played alone, by number."""
    count = games_played_alone(dataset.manifest)
    games: dict[int, list[int]] = {}
    for place in range(min(len(dataset), count)):
        chunk = dataset.read(place, ["games", "actions"])
        for number in np.intersect1d(chunk["games"], range(count)).tolist():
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
