from collections import Counter
from dataclasses import replace
from itertools import islice

import pytest

import agents
import anachrony_env as an
from agents.matches.schedules import DuplicateSchedule
from agents.measuring.statistics.ratings import rate_agents


def seatings(players, lineup, games, **options):
    duplicates = DuplicateSchedule(an.GameConfig(players=players, **options), lineup)
    return list(islice(duplicates.starting_at(0), games))


@pytest.mark.parametrize(
    ("players", "lineup"),
    [(2, "ab"), (3, "abc"), (4, "abcd"), (4, "ab"), (4, "abab"), (2, "abc"), (4, "a"), (1, "ab")],
)
def test_every_agent_gets_every_seat_and_path_equally_often(players, lineup):
    matches = seatings(players, lineup, 960)
    for name in set(lineup):
        places = [
            (m.seed, seat, m.config.paths[seat])
            for m in matches
            for seat in range(players)
            if m.lineup[seat] == name
        ]
        assert len({seat for seed, seat, _ in places if seed == 0}) == players
        evenly = Counter(place[1:] for place in places)
        assert (len(evenly), len(set(evenly.values()))) == (4 * players, 1)


def test_a_seed_keeps_its_table_while_the_agents_move_round():
    matches = seatings(4, "ab", 4)
    assert len({(match.config, match.seed) for match in matches}) == 1
    assert sorted("".join(match.lineup) for match in matches) == ["abbb", "babb", "bbab", "bbba"]


def test_neighbours_change_too():
    assert len({match.lineup for match in seatings(4, "abcd", 24)}) == 24


def test_a_fixed_path_stays_in_its_seat():
    matches = seatings(2, "ab", 12, leaders=[None, "zaida"])
    assert {match.config.paths for match in matches} == {
        (other, "harmony") for other in ("dominance", "progress", "salvation")
    }


@pytest.fixture(scope="module")
def results():
    return agents.arena("heuristic", "random", config=an.GameConfig(), games=30, seed=8, threads=2)


def test_one_agent_against_three_copies_of_another(results):
    assert (len(results.games), results.seeds) == (32, (8, 15))
    one, three = results.win_rate("heuristic"), results.win_rate("random")
    assert (one.size, three.size) == (32, 96)
    assert one.value + 3 * three.value == pytest.approx(1)
    assert results.difference("heuristic", "random").low > 0
    assert list(results.ratings()) == ["heuristic", "random"]
    assert set(results.tables) == {
        *("by_agent", "by_path", "differences", "ratings", "anchored_ratings", "speed"),
        "head_to_head",
    }
    assert results.mean_margin("heuristic").value == pytest.approx(
        results.difference("heuristic", "random", measure="score").value
    )


def test_a_seed_alone_repeats_its_games(results):
    alone = agents.arena("heuristic", "random", config=an.GameConfig(), games=4, seed=13, threads=1)
    assert [g.seats for g in alone.games] == [g.seats for g in results.games if g.seed == 13]


def test_ratings_count_a_tie_break_and_a_tie(results):
    first, second = results.games[0].seats[:2]
    for wins, gap in (((0, 1), -1), ((0.5, 0.5), 0)):
        seats = [
            replace(seat, score=9, win=win) for seat, win in zip((first, second), wins, strict=True)
        ]
        games = [replace(results.games[0], seed=seed, seats=tuple(seats)) for seed in range(9)]
        lead = round(rate_agents(games, [second.agent])[first.agent].value)
        assert (lead > 0) - (lead < 0) == gap


def test_a_pair_is_compared_in_the_games_where_it_met():
    names = ["greedy", *(f"random,label={name}" for name in "abcd")]
    results = agents.arena(*names, config=an.GameConfig(2), games=100)
    rows = results.tables["differences"].to_data()
    assert [row["games"] for row in rows] == [10] * 10
    for row in rows:
        pair = row["agent"], row["other"]
        met = [game for game in results.games if {s.agent for s in game.seats} == {*pair}]
        won = sum(seat.win for game in met for seat in game.seats if seat.agent == pair[0])
        assert row["win_rate"] == results.difference(*pair)._asdict()
        assert row["win_rate"]["value"] == pytest.approx((won - (10 - won)) / 10)
    assert {row["games"] for row in results.tables["ratings"].to_data()} == {40}
    alone = agents.solo("greedy", "random", games=3).tables["differences"].to_data()
    assert [row["games"] for row in alone] == [3]


def test_two_agents_of_one_name_are_told_apart():
    twins = agents.arena(agents.load("random"), agents.load("random"), games=2)
    assert twins.agents == ("random", "random #2")
    assert twins.difference(*twins.agents).value == 0


def test_modules_are_counted_and_stand_ins_are_named_once(run):
    status, out, err = run("arena heuristic greedy --games 6 --modules doomsday,pioneers,guardians")
    assert status == 0
    assert (out.count("stand-in values"), err.count("stand-in values")) == (1, 1)
    for line in ("Experiments", "Adventures begun", "Guardians enlisted", "Ratings"):
        assert line in out
