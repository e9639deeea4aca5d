"""`export`: games as arrays, for imitation and offline learning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, islice

from agents.base import Agent, AgentUnavailableError
from agents.datasets.dataset import MAX_CHUNK, Dataset, Manifest
from agents.datasets.recorder import Note, Recorder, require_action_values
from agents.datasets.resuming import games_missing, require_same_agents, require_same_options
from agents.datasets.trajectories import Trajectory, trajectory
from agents.datasets.writing import DatasetWriter, open_for_writing
from agents.loading import AgentLike
from agents.matches import running
from agents.matches.entrants import enter
from agents.matches.outcomes import Failure, warn_of
from agents.matches.referee import Referee, checked_time_limit
from agents.matches.schedules import (
    GAMES,
    MAX_GAMES,
    TRAINING_SEEDS,
    DuplicateSchedule,
    ScheduledGame,
    config_for,
)
from agents.matches.stored import RecordedSetup
from agents.text.agent import warn_of_replies
from anachrony_env import (
    ENCODING_VERSION,
    GameConfig,
    __version__,
    layout,
)
from anachrony_env.arguments import reward_kind, whole_number
from anachrony_env.encoding.observation import checked_observation
from anachrony_env.io.paths import FilePath

CHUNK_ROWS = 32_768
_SEEDS_PER_EXPORT = 2**32
"""Each `seed` of an export has this many game seeds to itself."""


def export(
    *agents: AgentLike,
    out: FilePath,
    config: GameConfig | None = None,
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
) -> Dataset:
    """Write every decision of `games` games, seated as in `arena`, to a new folder.

    A chunk ends with the game that fills `chunk_rows`. One chunk is in memory at a time. Each
    `seed` has games of its own, none of which any measurement uses. Ctrl-C keeps the finished ones,
    and `resume` plays those that the folder lacks, if its options and agents are the same.

    `action_values` adds the deciding agent's value of each action, and `score_sheets` adds every
    seat's final score sheet and reward. Neither changes the games.
    """
    config = config_for(agents, config)
    games = whole_number("games", games, 1, MAX_GAMES)
    stream = whole_number("seed", seed, 0, TRAINING_SEEDS // _SEEDS_PER_EXPORT - 1)
    chunk_rows = whole_number("chunk_rows", chunk_rows, 1, MAX_CHUNK)
    reward, observation = reward_kind(reward).name.lower(), checked_observation(observation)
    players, lineup = enter(agents)
    referee = Referee(players, time_limit=checked_time_limit(time_limit))
    threads = running.threads_for(referee, threads)
    duplicates = DuplicateSchedule(config, lineup, deal_leaders=deal_leaders)
    for agent in players.values():
        for seated in duplicates.configs:
            agent.check(seated)
    if action_values:
        require_action_values(players.values())
    encoding = layout(config, observation)
    manifest = Manifest(
        version=__version__,
        encoding_version=ENCODING_VERSION,
        setup=RecordedSetup.of(config),
        agents=(*players,),
        reward=reward,
        observation_size=encoding.size,
        action_count=encoding.action_count,
        observation=observation,
        seed=stream,
        lineup=(*lineup,),
        deal_leaders=bool(deal_leaders),
        action_values=bool(action_values),
        score_sheets=bool(score_sheets),
        checksums=tuple(agent.checksum for agent in players.values()),
        caveats=_caveats(players.values(), duplicates.configs),
        own_moves={name: 0 for name, agent in players.items() if agent.fallbacks is not None},
    )
    first_seed = TRAINING_SEEDS + stream * _SEEDS_PER_EXPORT

    def replay(number: int) -> list[int]:
        scheduled = next(islice(duplicates.starting_at(first_seed), number, None))
        return referee.play(number, scheduled).actions

    def keep(game: Trajectory | Failure) -> None:
        writer.add(game)
        advance()

    with open_for_writing(out, manifest, resume) as earlier:
        require_same_options(earlier, manifest)
        require_same_agents(earlier, players, replay)
        missing = games_missing(earlier, games)
        matches = compress(enumerate(duplicates.starting_at(first_seed)), missing)
        writer = DatasetWriter(earlier, manifest, chunk_rows)
        try:
            with running.progress_bar("export", int(missing.sum()), progress) as advance:
                running.on_threads(partial(_play, manifest, referee), matches, keep, threads)
        except AgentUnavailableError as error:
            raise AgentUnavailableError(
                f"{out} is unfinished, and can be resumed: {error}"
            ) from error
        finally:
            writer.flush()
    warn_of(writer.manifest.failures, games)
    warn_of_replies(players, stacklevel=3)
    return Dataset(writer.folder)


def _caveats(agents: Iterable[Agent], configs: Sequence[GameConfig]) -> tuple[str, ...]:
    every = (caveat for agent in agents for config in configs for caveat in agent.caveats(config))
    return tuple(dict.fromkeys(every))


def _play(
    manifest: Manifest,
    referee: Referee,
    game: tuple[int, ScheduledGame],
    stopped: Callable[[], bool],
) -> Iterator[Trajectory | Failure]:
    notes: list[Note] = []
    if manifest.action_values or manifest.own_moves:
        recorders = {
            name: Recorder(agent, notes, manifest.action_values)
            for name, agent in referee.agents.items()
        }
        referee = replace(referee, agents=recorders)
    played = referee.play(*game, stopped)
    if isinstance(played.result, Failure):
        yield played.result
    else:
        yield trajectory(manifest, *game, played.actions, notes)
