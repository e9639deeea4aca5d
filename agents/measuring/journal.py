"""What a run has done so far, in a folder beside its result file, so that it can be resumed.

The folder has the games that have ended, as result files, and the moves of long games in play.
"""

import json
import shutil
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from agents.matches.live import GameSoFar
from agents.matches.schedules import GameKey
from agents.matches.stored import read_checked
from agents.measuring.merging import KeptGame, difference_between, games_in
from agents.measuring.results import MAX_BYTES, Results
from anachrony_env import AnachronyError
from anachrony_env.io.formats import Format
from anachrony_env.io.locking import exclusive
from anachrony_env.io.paths import numbered
from anachrony_env.io.writing import fresh_folder, write_atomically

FORMAT = Format("anachrony-games-in-play")
_LOCK = ".lock"
_PARTS = "games-*.json"
_IN_PLAY = "in-play.json"


@dataclass(frozen=True)
class _InPlay:
    games: list[tuple[GameKey, GameSoFar]]


class Journal:
    """One thread may `write` while others add to it."""

    def __init__(self, file: Path) -> None:
        self.earlier: list[Results] = []
        """What the run that is being resumed has played."""
        self.begun: dict[GameKey, GameSoFar] = {}
        self._file = file
        self._folder = folder_for(file)
        self._unwritten: list[KeptGame] = []
        self._has_moved = False
        self._lock = threading.Lock()
        self._is_needed = bool(self._files())
        self._names = (self._folder / f"games-{number:06}.json" for number in count())

    def read(self) -> None:
        """Without a folder, the run has ended or has not begun."""
        self.earlier = [*map(Results.load, self._parts() or filter(Path.exists, [self._file]))]
        if (in_play := self._folder / _IN_PLAY).exists():
            self.begun = dict(read_checked(in_play, _InPlay, FORMAT, MAX_BYTES).games)

    def _parts(self) -> list[Path]:
        return sorted(self._folder.glob(_PARTS))

    def _files(self) -> list[Path]:
        return [*self._folder.glob(_IN_PLAY), *self._parts()]

    def start(self, so_far: Results) -> None:
        """From now on the folder has all that there is to resume, whatever is in the file."""
        if self._files() and not self.earlier:
            self._set_aside()
        outdated = self._parts()[1:]
        self._write_part(so_far)
        for file in outdated:
            file.unlink()

    def _set_aside(self) -> None:
        """To forget `resume` must not cost an earlier run its games."""
        aside = fresh_folder(folder_for(self._other_file("an unfinished run")))
        for file in self._files():
            file.rename(aside / file.name)
        self._is_needed = False

    def _other_file(self, what: str) -> Path:
        other = next(f for f in numbered(self._file) if not (f.exists() or folder_for(f).exists()))
        advice = f"to go on with it, give --save {other} --resume"
        warnings.warn(f"{what} for {self._file} is kept as {other}; {advice}", stacklevel=1)
        return other

    def add(self, games: Iterable[KeptGame]) -> None:
        with self._lock:
            self._unwritten += games

    def note(self, in_play: Mapping[GameKey, GameSoFar]) -> None:
        with self._lock:
            self.begun |= in_play
            self._has_moved |= bool(in_play)

    def write(self, results_of: Callable[[Sequence[KeptGame]], Results]) -> None:
        with self._lock:
            self._is_needed |= bool(self._unwritten) or self._has_moved
            if self._unwritten:
                self._write_part(results_of(self._unwritten))
            while self._unwritten:
                self.begun.pop(self._unwritten.pop().key, None)
            if self._has_moved:
                fields = FORMAT.header | {"games": list(self.begun.items())}
                write_atomically(self._folder / _IN_PLAY, json.dumps(fields))
                self._has_moved = False

    def _write_part(self, part: Results) -> None:
        write_atomically(next(self._names), part.to_json(summary=False))

    def finish(self, results: Results) -> None:
        """Write the result file. One whose games `resume` could have kept is set aside."""
        if self._has_games_beyond(results):
            shutil.copy(self._file, self._other_file("an earlier run"))
        results.save(self._file)
        self._is_needed = False

    def _has_games_beyond(self, results: Results) -> bool:
        with suppress(AnachronyError):  # there may be no file, or one of another kind
            old = Results.load(self._file)
            before, now = ({game.key for game in games_in(each)} for each in (old, results))
            return not before <= now and not difference_between(old, results)
        return False

    def close(self) -> None:
        if not self._is_needed:
            with suppress(OSError):
                for file in (*self._files(), self._folder / _LOCK):
                    file.unlink(missing_ok=True)
                self._folder.rmdir()


def folder_for(file: Path) -> Path:
    return file.with_name(f"{file.name}.unfinished")


@contextmanager
def open_journal(file: Path, resume: bool) -> Iterator[Journal]:
    """Meanwhile no other run can write to this file."""
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise AnachronyError(f"{file}: cannot be written: it is no file in an existing folder")
    lock = fresh_folder(folder_for(file)) / _LOCK
    with exclusive(lock, f"{file}: another run is writing it"), closing(Journal(file)) as journal:
        if resume:
            journal.read()
        yield journal
