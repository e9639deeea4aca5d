import re
import signal
import tomllib
import warnings
from pathlib import Path

import pytest
import typer

import anachrony_env as an
from anachrony_app import cli
from anachrony_app.commands import measuring, options
from anachrony_app.commands.groups import with_groups
from anachrony_app.commands.soak import SoakSetups
from anachrony_env.soak import all_configs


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


def test_sigterm_acts_as_ctrl_c_and_its_echo_lets_the_saving_finish(run, only_command, monkeypatch):
    monkeypatch.setattr(cli.time, "monotonic", lambda: 0.0)
    usual = signal.getsignal(signal.SIGTERM)

    @only_command
    def work():
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            print("saved")

    assert run() == (130, "saved\n", "anachrony: interrupted\n")
    assert signal.getsignal(signal.SIGTERM) == usual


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


def test_the_solo_options_build_a_config_and_mean_one_player(run, only_command):
    built = []

    @only_command
    @with_groups()
    def study(*, game: options.GameOptions):
        built.append(measuring.config_for(["random", "greedy"], None, game))

    run()
    run("--opponent", "chronobot")
    run(*["--opponent", "Chronossus", "--challenges", "c01b,cores_score", "--handicap", "5"])
    run(*["--opponent", "chronossus", "--action-tiles", "c03,c01,c02"])
    chronossus = an.GameConfig(1, opponent="chronossus")
    assert built == [
        an.GameConfig(2),
        an.GameConfig(1),
        chronossus.replace(challenges=("c01b", "cores_score"), handicap=5),
        chronossus.replace(action_tiles=("c03", "c01", "c02")),
    ]


def test_a_soak_can_keep_to_some_setups(run):
    newer = SoakSetups(opponent=["revised_chronobot,chronossus"]).configs()
    assert newer == [config for config in all_configs() if config.opponent != "chronobot"]
    chosen = SoakSetups(variants=["more_experiments"], challenges=["all"], handicap=3)
    assert {
        (config.opponent, config.handicap, "more_experiments" in config.variants)
        for config in chosen.configs()
    } == {("chronossus", 3, True)}
    assert run("soak", "--games", "3", *chosen.flags())[1].startswith("3 games in 1 conf")
    for flags, message in (
        ("--opponent chronosus", "did you mean 'chronossus'"),
        ("--challenges c01", "did you mean 'c01b'"),
        ("--opponent chronobot --modules doomsday", "no game has"),
    ):
        status, _, err = run("soak", *flags.split())
        assert (status, message in err) == (1, True)


def test_every_optional_package_names_an_extra_that_installs_it():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    imported_as = {"open_spiel": "pyspiel", "pygame_ce": "pygame"}
    installed_by = {}
    for extra, requirements in project["optional-dependencies"].items():
        for requirement in () if extra in ("dev", "docs") else requirements:
            name = re.match(r"[\w-]+", requirement)[0].replace("-", "_")
            installed_by.setdefault(imported_as.get(name, name), []).append(extra)
    for package, extras in installed_by.items():
        assert cli.EXTRAS.get(package) in extras, package
