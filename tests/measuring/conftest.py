import tempfile

import pytest

from anachrony_app import cli
from tests.app.browser import page

__all__ = ["page"]


@pytest.fixture
def temporary(monkeypatch, tmp_path_factory):
    """Keeps the file that an unfinished run leaves among the tests' own."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path_factory.mktemp("temporary")))


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command line in an empty folder, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        with pytest.raises(SystemExit) as stop:
            cli.main(line.replace("bots:", "tests.measuring.bots:").split())
        return stop.value.code, *capsys.readouterr()

    return command
