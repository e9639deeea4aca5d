"""Keeping two processes from using one file or folder at once."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from anachrony_env.errors import AnachronyError

_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


@contextmanager
def exclusive(lock_file: Path, refusal: str) -> Iterator[None]:
    """Hold a lock, or raise `refusal` if another process has it. A disk without locks has none."""
    with ExitStack() as held:
        try:
            # A soft lock is the file's mere existence, so one left by a crash would never open.
            held.enter_context(FileLock(lock_file, blocking=False, fallback_to_soft=False))
        except Timeout:
            raise AnachronyError(refusal) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        yield
