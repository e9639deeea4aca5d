import copy

import numpy as np
import pytest

import anachrony_env as an
from anachrony_app import cli
from anachrony_env import soak as soaking
from anachrony_env.components import Components
from anachrony_env.native.record import labels
from anachrony_env.rules.solo_names import Challenge
from anachrony_env.soak import all_configs, soak


@pytest.fixture(scope="module")
def report():
    """Every configuration in each of the three styles, checked after every move."""
    return soak(12_000, threads=2)


def test_games_end_with_pieces_conserved_and_observations_in_bounds(report):
    assert [str(failure) for failure in report.failures] == []
    assert (report.games, report.configurations) == (12_000, len(all_configs()))


def test_every_action_id_is_played(report):
    assert [name for name, n in zip(an.ACTION_NAMES, report.played, strict=False) if not n] == []


def test_the_configurations_are_all_that_are_allowed():
    chronobots = 2 * (3 + 1) * 4  # sides, difficulties or the revised one, and two variants
    # Without Doomsday 4 sets of modules; with it, Planned and more Experiments on or off.
    chronossus = 2 * (4 + 1 * 4) * 2**3
    others = 2 * (4 + 4 * 4) * 2**4
    plain = {config for config in all_configs() if not config.challenges}
    assert len(plain) == chronobots + chronossus + 2 * others + others + others
    played = {name for config in all_configs() for name in config.challenges}
    assert played == set(labels(Challenge))


def test_a_seed_alone_decides_its_game():
    whole = soak(40, seed=5000, threads=2)
    parts = soak(15, seed=5000).played + soak(25, seed=5015, check_every=7).played
    assert np.array_equal(whole.played, parts)


@pytest.fixture
def broken():
    """A configuration whose box breaks the rules, which no component file could give."""
    components = Components({"main.purify_water": 5})
    box = vars(components)["box"] = copy.copy(components.box)
    box.main.purify_water = -50
    return an.GameConfig(players=2, components=components)


def test_a_failure_names_its_seed_and_configuration_and_the_rest_goes_on(broken):
    report = soak(12, seed=100, configs=[broken])
    assert report.games == 12
    assert len(report.failures) > 1
    first = report.failures[0]
    assert f"seed {first.seed} (" in str(first)
    assert "players=2" in str(first)
    assert "stock" in first.problem
    assert soak(1, seed=first.seed, configs=[broken]).failures == [first]


@pytest.mark.parametrize("bad", [{"games": 0}, {"seed": -1}, {"threads": 0}, {"check_every": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(an.AnachronyError, match=next(iter(bad))):
        soak(**{"games": 1} | bad)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(["soak", *arguments])
    return stop.value.code, capsys.readouterr().out


def test_the_command_reports_success(capsys):
    status, out = run(capsys, "--games", "30")
    assert status == 0
    assert out.startswith("30 games")
    assert "0 failures" in out


def test_the_command_fails_with_the_way_to_repeat_a_game(capsys, monkeypatch, broken):
    monkeypatch.setattr(soaking, "all_configs", lambda components: [broken])
    status, out = run(capsys, "--games", "6")
    assert status == 1
    assert "anachrony soak --games 1 --seed" in out
