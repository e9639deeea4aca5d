"""The file that holds the game in progress. It is an ordinary game record."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from anachrony_env import AnachronyError
from anachrony_env.io.locking import exclusive
from anachrony_env.io.paths import as_path
from anachrony_env.records import GameRecord


@contextmanager
def locked(path: Path | None) -> Iterator[Path]:
    """Yields the save's path, and keeps any other `anachrony play` from using it meanwhile."""
    try:
        file = as_path(path or user_data_path("anachrony", False) / "game.json").resolve()
    except RuntimeError:
        raise AnachronyError("this process has no home folder; name a file with --save") from None
    if file.exists() and not file.is_file():
        raise AnachronyError(f"{file}: cannot hold a save: it is not an ordinary file")
    file.parent.mkdir(parents=True, exist_ok=True)
    taken = f"{file}: another `anachrony play` is using it; stop that one, or choose another --save"
    with exclusive(file.with_name(f".{file.name}.lock"), taken):
        yield file


def start_afresh(file: Path, record: GameRecord) -> Path | None:
    """Save a new game. Whatever the file held gets a numbered name, which is returned."""
    if not file.exists():
        record.save(file)
        return None
    names = (file.with_stem(f"{file.stem}-{number}") for number in count(1))
    kept = next(name for name in names if not name.exists())
    try:
        file.rename(kept)
    except OSError as error:
        raise AnachronyError(f"{file}: cannot be set aside: {error.strerror}") from None
    try:
        record.save(file)
    except BaseException:
        kept.rename(file)
        raise
    return kept
