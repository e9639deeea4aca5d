import pytest

import agents
import anachrony_env as an
from agents.measuring import Results
from benchmarks.until_decided import simulate
from tests.measuring import bots


@pytest.mark.parametrize(
    ("measure", "leads", "chances", "wrong"),
    [
        ("win_rate", [1, 0, -1 / 3], [0.02, 0.92, 0.06], ["first", "second"]),
        ("win_rate", [1, 0], [0.05, 0.95], ["second", "even"]),
        ("margin", [-3, 27], [0.9, 0.1], ["first", "second"]),
        ("margin", [-1, 19], [0.9, 0.1], ["second", "even"]),
    ],
)
def test_skewed_leads_of_nothing_or_of_the_tolerance_seldom_mislead(measure, leads, chances, wrong):
    verdicts, _ = simulate(measure, leads, chances, runs=60, most_seeds=1500)
    assert sum(verdicts[name] for name in wrong) <= 6  # 5% would give more 3 times in 100
    assert verdicts["undecided"] < 10


@pytest.mark.parametrize("options", [{"threads": 3}, {"threads": 1, "batch_size": 50}])
def test_it_stops_at_the_same_seed_however_the_games_are_played(options, tmp_path):
    pair = bots.Last(), "greedy"
    results = agents.arena(*pair, until_decided=True, records=tmp_path, **options)
    assert (results.verdict.better, results.verdict.measure) == ("greedy", "win_rate")
    assert results.planned == len(results.games) == len(list(tmp_path.iterdir())) == 2 * 24
    assert results.games == agents.arena(*pair, games=results.planned, batch_size=1).games
    sooner = agents.arena(*pair, games=results.planned - 2, until_decided=True)
    assert not sooner.verdict.is_decided
    assert "Undecided" in str(sooner)


class OneLeader(bots.Last):
    """It plays well only as the first, or only as the second, of its Path's Leaders."""

    def __init__(self, place):
        self.place = place
        self.strong = agents.load("heuristic")

    def act(self, game):
        suits_it = game.state.players[0].leader % 2 == self.place
        return (self.strong if suits_it else super()).act(game)


def test_agents_that_are_better_in_different_cells_get_no_verdict_from_the_first_cells():
    pair = [agents.load(OneLeader, place=place) for place in (0, 1)]
    config = an.GameConfig(players=1, opponent="chronossus")
    results = agents.solo(*pair, config=config, games=16, until_decided=True, threads=1)
    assert (results.verdict.is_decided, len(results.games)) == (False, 32)


def test_equal_agents_are_found_even(run):
    status, out, _ = run(
        "solo random random,label=twin --until-decided --tolerance 4 --save r.json"
    )
    verdict = Results.load("r.json").verdict
    assert (status, verdict.is_even, verdict.better) == (0, True, None)
    assert "the margins differ by less than 4 VP" in out
    assert "The intervals do not allow for that" in out


def test_an_undecided_run_goes_on_to_the_verdict_of_a_longer_one(run):
    line = "solo greedy heuristic --difficulty normal --until-decided --adjust-luck"
    run(f"{line} --save whole.json")
    assert "Undecided" in run(f"{line} --games 3 --save r.json")[1]
    for _ in range(2):
        assert (
            "Decided: heuristic has the better margin" in run(f"{line} --save r.json --resume")[1]
        )
        assert Results.load("r.json") == Results.load("whole.json")
    assert "not begun with this" in run(f"{line} --save r.json --resume --tolerance 2")[2]


@pytest.mark.parametrize(
    ("measure", "names", "options", "message"),
    [
        (agents.solo, ["random"], {}, "two agents, not 1"),
        (agents.study, ["random", "greedy"], {}, "a study plays all its games"),
        (agents.arena, ["random", "greedy"], {"decide_by": "score"}, "unknown measure"),
        (agents.arena, ["random", "greedy"], {"tolerance": 5}, "tolerance must be"),
        (agents.arena, ["random", "greedy"], {"only": 0}, "only one of"),
        (agents.arena, ["random", "greedy"], {"until_decided": False, "tolerance": 1}, "needs"),
    ],
)
def test_what_cannot_be_decided_is_refused(measure, names, options, message):
    with pytest.raises(an.AnachronyError, match=message):
        measure(*names, **{"until_decided": True} | options)
