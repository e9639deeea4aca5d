"""`export`: games as arrays, for imitation and offline learning."""

from collections import deque
from collections.abc import Iterator
from itertools import compress, islice

import numpy as np

from agents.base import AgentUnavailableError
from agents.datasets import resuming
from agents.datasets.dataset import MAX_CHUNK, Dataset, Manifest
from agents.datasets.writing import DatasetWriter, open_for_writing
from agents.loading import AgentLike
from agents.matches import workers
from agents.matches.entrants import built_in_names, caveats_of, enter
from agents.matches.groups import Group, grouped
from agents.matches.outcomes import warn_of
from agents.matches.progress import progress_bar
from agents.matches.referee import PlayedGame, Referee
from agents.matches.schedules import GAMES, MAX_GAMES, TRAINING_SEEDS, DuplicateSchedule, config_for
from agents.matches.stored import RecordedSetup
from agents.text.agent import warn_of_replies
from anachrony_env import ENCODING_VERSION, AnachronyError, __version__, layout
from anachrony_env.arguments import reward_kind, whole_number
from anachrony_env.config import ConfigLike
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.paths import FilePath

CHUNK_ROWS = 32_768
_SEEDS_PER_EXPORT = 2**32
"""Each `seed` of an export has this many game seeds to itself."""


def export(
    *agents: AgentLike,
    out: FilePath,
    config: ConfigLike = None,
    games: int = GAMES,
    seed: int = 0,
    reward: str = "win",
    observation: str = "raw",
    deal_leaders: bool = False,
    action_values: bool = False,
    score_sheets: bool = False,
    resume: bool = False,
    chunk_rows: int = CHUNK_ROWS,
    threads: int | None = None,
    progress: bool = True,
    time_limit: float | None = None,
    batch_size: int | None = None,
) -> Dataset:
    """Write every decision of some games, seated as in `arena`, to a folder.

    Args:
        *agents: Whatever `agents.load` takes.
        out: The folder. Without `resume`, it must hold no data set.
        config: The game, or boxes of which each seed draws one. By default each agent has a seat,
            up to four.
        games: How many games the data set is to have.
        seed: Each seed has games of its own, none of which any measurement plays.
        reward: What the returns sum: `"win"`, `"rank"`, `"margin"` or `"score_delta"`.
        observation: `"raw"`, `"features"` or `"features+components"`.
        deal_leaders: Deal the Leaders by the seed, where otherwise the agents pick them.
        action_values: Add the deciding agent's values, in the shape `(rows, actions)`.
        score_sheets: Add each seat's final score sheet and reward.
        resume: Play the games that the folder lacks, if its options and agents are the same.
        chunk_rows: A chunk ends with the game that fills this many rows.
        threads: By default one for each core, up to 8.
        progress: Show a bar on a terminal.
        time_limit: Seconds for one move, after which the game fails.
        batch_size: The most games that an agent moves in at once, by default 256.
    """
    config = config_for(agents, config)
    games = whole_number("games", games, 1, MAX_GAMES)
    stream = whole_number("seed", seed, 0, TRAINING_SEEDS // _SEEDS_PER_EXPORT - 1)
    chunk_rows = whole_number("chunk_rows", chunk_rows, 1, MAX_CHUNK)
    reward = reward_kind(reward).name.lower()
    observation = checked_observation(observation)
    players, lineup = enter(agents)
    referee = Referee(players, time_limit, batch_size, action_values=action_values)
    threads = referee.threads(threads)
    duplicates = DuplicateSchedule(config, lineup, deal_leaders=deal_leaders)
    caveats = [text for seated in duplicates.configs for _, text in caveats_of(players, seated)]
    if action_values and not any(agent.has_action_values for agent in players.values()):
        raise AnachronyError(
            "action_values: none of these agents has any; champion, heuristic and searches do"
        )
    encoding = layout(config, observation)
    manifest = Manifest(
        version=__version__,
        encoding_version=ENCODING_VERSION,
        setup=RecordedSetup.of(config),
        agents=tuple(players),
        reward=reward,
        observation_size=encoding.size,
        action_count=encoding.action_count,
        observation=observation,
        seed=stream,
        lineup=tuple(lineup),
        deal_leaders=bool(deal_leaders),
        action_values=bool(action_values),
        score_sheets=bool(score_sheets),
        checksums=tuple(agent.checksum for agent in players.values()),
        caveats=tuple(dict.fromkeys(caveats)),
        built_in=built_in_names(players),
        own_moves={name: 0 for name, agent in players.items() if agent.fallbacks is not None},
    )
    first_seed = TRAINING_SEEDS + stream * _SEEDS_PER_EXPORT
    alone = resuming.games_played_alone(manifest)

    def groups() -> Iterator[Group]:
        """From one stretch of the schedule at a time, which bounds the games that wait."""
        schedule = compress(enumerate(duplicates.starting_at(first_seed)), missing)
        yield from ([game] for game in islice(schedule, missing[:alone].sum()))
        while stretch := list(islice(schedule, referee.batch_size * config.players)):
            unwritten.extend(number for number, _ in stretch)
            yield from grouped(stretch, referee.group_size)

    def keep(played: PlayedGame) -> None:
        batch_errors.update(played.batch_errors)
        ended[played.result.number] = played
        while unwritten and unwritten[0] in ended:
            writer.add(ended.pop(unwritten.popleft()))
        advance()

    batch_errors: dict[str, str] = {}
    ended: dict[int, PlayedGame] = {}
    with open_for_writing(out, manifest, resume) as earlier:
        resuming.require_same_options(earlier, manifest)
        resuming.require_same_agents(earlier, referee, duplicates.starting_at(first_seed))
        missing = resuming.games_missing(earlier, games)
        unwritten = deque(np.flatnonzero(missing[:alone]).tolist())
        writer = DatasetWriter(earlier, manifest, chunk_rows)
        try:
            with progress_bar("export", int(missing.sum()), progress) as advance:
                workers.on_threads(referee, groups(), keep, threads)
        except (KeyboardInterrupt, AgentUnavailableError) as error:
            for number in sorted(ended):
                writer.add(ended[number])
            if isinstance(error, KeyboardInterrupt):
                raise
            message = f"{out} is unfinished, and can be resumed: {error}"
            raise AgentUnavailableError(message) from error
        finally:
            writer.flush()
    warn_of(writer.manifest.failures, games, batch_errors, stacklevel=2)
    warn_of_replies(players, stacklevel=2)
    return Dataset(writer.folder)
