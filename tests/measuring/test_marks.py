"""A report marks what is real, and little else."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy import stats

import agents
import anachrony_env as an
from agents.measuring.adaptations import Adaptation
from agents.measuring.statistics.discoveries import discoveries
from agents.measuring.statistics.estimates import Figure
from benchmarks import false_marks

SOLO = an.GameConfig(1, opponent="chronossus")


def marks(results, table):
    rows = results.tables[table].to_data()
    return {(next(iter(row.values())), column) for row in rows for column in row["marked"]}


def with_seat(game, **changes):
    return replace(game, seats=(replace(game.seats[0], **changes), game.seats[1]))


@pytest.fixture(scope="module")
def study():
    return agents.study("heuristic", config=SOLO, games=96)


def compared(study, change):
    """As if a second setup had changed each game in this way."""
    second = [replace(change(game), setup=1, number=game.number + 96) for game in study.games]
    return replace(study, setups=study.setups * 2, games=(*study.games, *second), planned=192)


def test_the_marks_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(0).random(200) ** 4
    expected = stats.false_discovery_control(p_values) <= 0.05
    assert discoveries(p_values, [False] * 200) == expected.tolist()
    assert 20 < expected.sum() < (p_values <= 0.05).sum()


def test_a_leading_test_has_half_of_the_rate_to_itself():
    leading = [True] + [False] * 99
    assert discoveries([0.024, 0.024] + [1] * 98, leading)[:2] == [True, False]
    assert not any(discoveries([0.026] + [1] * 99, leading))
    assert not any(discoveries([1, 0.00026] + [1] * 98, leading))


@pytest.mark.parametrize("is_rate", [False, True])
def test_a_p_value_is_one_in_twenty_at_the_ends_of_the_interval(is_rate):
    rng = np.random.default_rng(0)
    first, second = (Figure.of(list(enumerate(rng.random(60) ** n))) for n in (2, 9))
    change = first - second
    for end in change.interval(is_rate)[1:3]:
        shifted = replace(change, value=change.value - end)
        assert shifted.p_value(is_rate) == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize(
    "make",
    [
        lambda: false_marks.swapping_setups("heuristic", SOLO, games=48),
        lambda: false_marks.drawing_winners("heuristic", SOLO, games=96, chance=0.5),
    ],
    ids=["setups by lot", "winners by lot"],
)
def test_at_most_one_study_of_nothing_in_twenty_has_a_mark(make):
    assert false_marks.runs_with_marks(make(), runs=40) <= 2


@pytest.mark.parametrize("lost", range(4))
def test_one_lost_game_marks_none_of_its_buildings(study, lost):
    games = [with_seat(game, win=float(game.number != lost)) for game in study.games]
    assert not false_marks.has_marks(replace(study, games=tuple(games)))


def test_a_building_that_decides_games_is_marked(study):
    tile = max(study.tables["buildings"].to_data(), key=lambda row: row["built"])["building"]
    games = [with_seat(game, win=float(tile in game.seats[0].built)) for game in study.games]
    assert marks(replace(study, games=tuple(games)), "buildings") == {(tile, "win_rate")}


def test_a_row_is_judged_against_its_own_agents_rate():
    results = agents.study("heuristic", "random", config=an.GameConfig(2), games=48)
    assert len(marks(results, "by_agent")) == 2
    for table in ("by_path", "by_seat", "buildings"):
        assert not marks(results, table)


def test_a_row_is_judged_against_the_overall_change(study):
    rng = Random(0)

    def richer(game, as_harmony):
        more = 10 + rng.choice([-3, 3]) + as_harmony * (game.seats[0].path == "harmony")
        return with_seat(game, score=game.seats[0].score + more)

    evenly = compared(study, lambda game: richer(game, 0))
    assert ("heuristic", "score_change") in marks(evenly, "by_agent")
    assert not marks(evenly, "by_path")
    unevenly = compared(study, lambda game: richer(game, 4))
    assert ("harmony", "score_change") in marks(unevenly, "by_path")


def test_copies_that_disagree_are_not_taken_for_an_effect(study):
    rng = Random(0)
    adaptations = {"heuristic": Adaptation("TD", 1, (("a", "b", "c"),) * 2)}

    def by_copy(gains):
        def change(game):
            more = gains[game.seed % 3] + rng.choice([-2, 2])
            return with_seat(game, score=game.seats[0].score + more)

        return compared(study, change)

    lucky_copy = by_copy([9, -2, -1])
    assert ("heuristic", "score_change") in marks(lucky_copy, "by_agent")
    adapted = replace(lucky_copy, adaptations=adaptations)
    assert not false_marks.has_marks(adapted)
    assert adapted.tables["by_agent"].to_data()[0]["score_change"]["low"] < 0
    all_copies = replace(by_copy([2, 2, 2]), adaptations=adaptations)
    assert ("heuristic", "score_change") in marks(all_copies, "by_agent")
