import re
import tomllib
import warnings
from pathlib import Path

import pytest
import typer

import anachrony_env as an
from anachrony_app import cli
from anachrony_app.commands import options
from anachrony_app.commands.groups import with_groups


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.main(arguments)
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def only_command(monkeypatch):
    monkeypatch.setattr(cli, "app", typer.Typer(pretty_exceptions_enable=False))
    return cli.app.command()


def test_version(run):
    assert run("--version") == (0, f"anachrony {an.__version__}\n", "")


def test_with_no_command_it_lists_them(run):
    status, out, _ = run()
    assert status == 0
    assert "compile" in out


def test_a_misspelt_command_gets_one_line_with_the_nearest(run):
    status, _, err = run("compil")
    assert (status, err.count("\n")) == (2, 1)
    assert "'compile'" in err


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (an.ConfigError("two\nlines"), 1, "error: two lines"),
        (FileNotFoundError(2, "No such file", "a.toml"), 1, "error: a.toml: No such file"),
        (
            ModuleNotFoundError(name="torch.nn"),
            1,
            "error: this needs torch; install it with: pip install 'anachrony[train]'",
        ),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failure_is_one_line(run, only_command, error, status, line):
    @only_command
    def fail():
        raise error

    assert run() == (status, "", f"anachrony: {line}\n")


def test_a_bug_keeps_its_traceback(only_command):
    only_command(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli.main([])


def test_a_warning_is_one_line(run, only_command):
    only_command(lambda: warnings.warn("mind\nthis", stacklevel=1))
    assert run() == (0, "", "anachrony: warning: mind this\n")


def test_the_shared_options_build_a_config(run, only_command):
    built = []

    @only_command
    @with_groups(without=("modules",))
    def play(players: int = 4, *, game: options.GameOptions):
        built.append(game.config(players))

    run("--players", "3", "--paths", "harmony, any", "--paths", "progress", "--side", "b")
    assert built == [an.GameConfig(3, ("harmony", None, "progress"), board_side="B")]
    assert "No such option: --modules" in run("--modules", "doomsday")[2]


def test_every_optional_package_names_an_extra_that_installs_it():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    imported_as = {"open_spiel": "pyspiel", "pygame_ce": "pygame"}
    installed_by = {}
    for extra, requirements in project["optional-dependencies"].items():
        for requirement in requirements if extra != "dev" else ():
            name = re.match(r"[\w-]+", requirement)[0].replace("-", "_")
            installed_by.setdefault(imported_as.get(name, name), []).append(extra)
    for package, extras in installed_by.items():
        assert cli.EXTRAS.get(package) in extras, package
