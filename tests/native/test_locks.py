"""On a disk without `flock`, a lock file that a dead process left stops nothing."""

import errno
import os
from unittest import mock

import pytest

import anachrony_env as an
from anachrony_env.io.locking import exclusive
from anachrony_env.native.compiler import cache
from tests.systems import needs_posix


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def no_flock(request):
    error = OSError(request.param, os.strerror(request.param))
    with (
        mock.patch("fcntl.flock", side_effect=error) as flock,
        mock.patch("time.sleep", side_effect=AssertionError("it waits for the lock")),
    ):
        yield
    assert flock.called


@needs_posix
def test_a_unit_is_compiled_and_cached(no_flock, tmp_path, monkeypatch):
    monkeypatch.setenv("ANACHRONY_CACHE_DIR", str(tmp_path))
    (tmp_path / "sample.unit-lock").touch()
    built = cache.ObjectCode(b"code", {})
    assert cache.fetch("sample", lambda: built) == cache.read("sample") == built


@needs_posix
def test_a_run_folder_or_a_save_can_be_taken(no_flock, tmp_path):
    (tmp_path / ".lock").touch()
    with exclusive(tmp_path / ".lock", "in use"):
        pass


def test_a_working_lock_refuses_a_second_user_until_it_is_free(tmp_path):
    lock = tmp_path / ".lock"
    with exclusive(lock, "first"), pytest.raises(an.AnachronyError, match="second"):
        exclusive(lock, "second").__enter__()
    with exclusive(lock, "third"):
        pass
