"""`agents.review`: finding the records, and reviewing them here or on a cluster."""

import os
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from agents import cluster
from agents.loading import AgentLike, load
from agents.matches.luck import JUDGE
from agents.matches.progress import progress_bar
from agents.reviewing.games import ReviewedGame
from agents.reviewing.judge import Judge
from agents.reviewing.losses import ReviewJob, review_game
from agents.reviewing.reviews import Review
from agents.search.cores import one_core
from anachrony_env import AnachronyError, __version__
from anachrony_env.arguments import checked_seed, thread_count, whole_number
from anachrony_env.errors import unknown
from anachrony_env.io.paths import FilePath, as_path
from anachrony_env.io.reading import parse_json, read_text
from anachrony_env.io.spelling import letters
from anachrony_env.records import MAX_BYTES, GameRecord
from anachrony_env.render.words.options import stand_in_notes

ROLLOUTS = 16

Records: TypeAlias = (
    GameRecord | FilePath | Iterable[GameRecord | FilePath] | Mapping[str, GameRecord]
)


def review(
    records: Records,
    agent: AgentLike = JUDGE,
    *,
    players: str | Iterable[str] | None = None,
    games: int | None = None,
    rollouts: int = ROLLOUTS,
    seed: int = 0,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
) -> Review:
    """Find what each decision of some recorded games cost, and what their luck gave.

    Ctrl-C or an error that stops it has the games that were done by then as its `review`.

    Args:
        records: A `GameRecord`, a file, a folder of them, or a list of any of these. A dict of
            records gives each its name.
        agent: The judge: a value network, or a search over one, as `agents.load` takes it.
        players: Review only the players with these names.
        games: Review only a random sample, with up to so many games of each player.
        rollouts: How often both moves of a decision are played out. Suspects get four times that.
        seed: The seed of the rollouts' luck, and of the sample.
        threads: By default one for each core, up to 8. No result depends on it.
        ray: The address of a Ray cluster to review on, in place of threads.
        progress: Show a bar on a terminal.
    """
    rollouts = whole_number("rollouts", rollouts, 4, 100_000)
    seed = checked_seed(seed)
    threads = thread_count(threads)
    judge = Judge(load(agent), threads=threads if ray is None else 1)
    names = {record: name for name, record in by_name(records).items()}  # a game counts once
    wanted = _wanted_players(players, names)
    jobs = [
        ReviewJob(record, name, seats, rollouts, seed)
        for record, name in names.items()
        if (seats := tuple(seat for seat, own in enumerate(record.players) if own in wanted))
    ]
    if games is not None:
        jobs = _sample(jobs, whole_number("games", games, 1, 2**40), seed)
    caveats = []
    for config in {job.record.config: None for job in jobs}:
        judge.agent.check(config)
        caveats += [*judge.agent.caveats(config), *stand_in_notes(config)]
    done: list[ReviewedGame] = []

    def so_far() -> Review:
        return Review(
            version=__version__,
            judge=judge.agent.name,
            checksum=judge.agent.checksum,
            rollouts=rollouts,
            seed=seed,
            records=len(names),
            caveats=tuple(dict.fromkeys(caveats)),
            games=tuple(done),
        )

    try:
        with progress_bar("review", len(jobs), progress) as advance:
            for game in _reviewed(judge, jobs, ray):
                done.append(game)
                advance()
    except BaseException as stop:
        vars(stop)["review"] = so_far() if done else None
        raise
    return so_far()


def _reviewed(judge: Judge, jobs: Sequence[ReviewJob], ray: str | None) -> Iterator[ReviewedGame]:
    work = partial(review_game, judge)
    if ray is None:
        with one_core() if judge.threads == 1 else nullcontext():
            yield from map(work, jobs)
    else:
        with cluster.connect(ray) as workers, closing(workers.map(work, jobs)) as games:
            yield from games


def by_name(records: Records) -> dict[str, GameRecord]:
    if isinstance(records, Mapping):
        given = list(records.items())
    else:
        is_list = isinstance(records, Iterable) and not isinstance(records, str | bytes)
        listed = records if isinstance(records, Iterable) and is_list else [records]
        given = [(f"game {number}", item) for number, item in enumerate(listed, 1)]
    if not given:
        raise AnachronyError("records: the list is empty")
    named = {}
    for name, item in given:
        if isinstance(item, GameRecord):
            named[str(name)] = item
        elif isinstance(item, str | os.PathLike):
            named |= _records_in(item)
        else:
            raise AnachronyError(
                f"records: expected a GameRecord, a file or a folder, not {item!r:.60}"
            )
    return named


def _records_in(path: FilePath) -> dict[str, GameRecord]:
    """That of a file, or those of a folder. Other JSON files may lie beside them."""
    place = as_path(path)
    is_folder = os.path.isdir(place)  # noqa: PTH112  # Path's raises on a long name
    files = filter(Path.is_file, place.glob("[!.]*.[jJ][sS][oO][nN]")) if is_folder else [place]
    records = {}
    for file in sorted(files):
        try:
            records[str(file)] = GameRecord.load(file)
        except AnachronyError:
            if _may_be_a_record(file):
                raise
    if records:
        return records
    raise AnachronyError(f"{path}: holds no game record; solo and arena write them with --records")


def _may_be_a_record(file: Path) -> bool:
    """A damaged file may be one."""
    with suppress(AnachronyError, OSError):
        if file.stat().st_size > MAX_BYTES:
            return False
        data = parse_json(read_text(file, MAX_BYTES), file, MAX_BYTES)
        return isinstance(data, dict) and "moves" in map(letters, data)
    return True


def _wanted_players(players: str | Iterable[str] | None, records: Iterable[GameRecord]) -> set[str]:
    names = {name for record in records for name in record.players}
    wanted = {players} if isinstance(players, str) else set(players or names)
    for name in wanted - names:
        raise AnachronyError(unknown("player", name, sorted(names)))
    return wanted


def _sample(jobs: list[ReviewJob], most: int, seed: int) -> list[ReviewJob]:
    """A player who fills several seats of a game has as many games in it."""
    dice = random.Random(seed)
    counts: Counter[str] = Counter()
    chosen: defaultdict[int, list[int]] = defaultdict(list)
    for place in dice.sample(range(len(jobs)), len(jobs)):
        job = jobs[place]
        for seat in dice.sample(job.seats, len(job.seats)):
            if counts[name := job.record.players[seat]] < most:
                counts[name] += 1
                chosen[place].append(seat)
    return [replace(jobs[place], seats=tuple(sorted(chosen[place]))) for place in sorted(chosen)]
