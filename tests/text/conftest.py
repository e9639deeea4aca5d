from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that would have been slept between retries."""
    seconds = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=seconds.append))
    return seconds
