import json
import pickle
import platform
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.measuring import Results
from agents.measuring.adaptations import Adaptation, AdaptedAgent
from tests.measuring import bots

RELEASED = Path(__file__).parent.parent / "samples" / "46144de"
pytestmark = pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")


def test_a_result_file_names_the_weights_and_the_machine(run):
    run("solo champion-v1 random bots:Last --games 1 --save r.json")
    stored = json.loads(Path("r.json").read_text())
    weights = agents.load("champion-v1").checkpoint.checksum
    assert [*stored["checksums"].values()][:2] == [weights, None]
    assert len(stored["checksums"]["tests.measuring.bots:Last"]) == 64
    (machine,) = stored["machines"]
    assert (machine["python"], machine["numpy"]) == (platform.python_version(), np.__version__)
    assert machine["anachrony"] == an.__version__
    assert machine["processor"]


@pytest.mark.parametrize("measure", [agents.solo, partial(agents.ladder, rungs=[4])])
def test_another_seed_plays_later_games_of_the_same_suite(measure):
    later = measure("random", games=5, seed=13)
    same = measure("random", games=18).games[13:]
    assert [(game.seed, game.seats) for game in later.games] == [(g.seed, g.seats) for g in same]
    with pytest.raises(an.AnachronyError, match="seed must be"):
        measure("random", seed=2**40 - 1)


def test_any_first_seed_fills_the_cells_alike(run):
    run("solo random --per-cell 1 --path harmony --seed 10007 --save r.json")
    games = Results.load("r.json").games
    assert len({(g.difficulty, g.seats[0].leader, g.seats[0].evacuation) for g in games}) == 12
    assert (len(games), min(game.seed for game in games) >= 10007) == (12, True)


@pytest.mark.parametrize(
    "measure",
    [
        partial(agents.solo, games=4, adjust_luck=True),
        partial(agents.ladder, games=3, rungs=[1, 4]),
    ],
)
def test_one_more_agent_needs_only_its_own_games(measure):
    first, second = measure("greedy", "random"), measure(bots.Illegal())
    merged = Results.merged([first, second])
    assert merged.failures
    assert merged == measure("greedy", "random", bots.Illegal())
    assert merged.checksums == first.checksums | second.checksums
    assert merged.seconds == pytest.approx(first.seconds | second.seconds)


def test_pairs_and_seeds_add_up_to_an_arena(run):
    parts = ["greedy random --games 4", "greedy heuristic --games 2", "random heuristic --games 4"]
    parts += ["greedy heuristic --games 2 --seed 1", "greedy heuristic --games 4"]
    for number, part in enumerate(parts):
        run(f"arena {part} --save {number}.json")
    run("arena greedy random heuristic --players 2 --games 12 --save whole.json")
    status, out, _ = run("merge 0.json 1.json 3.json 2.json 4.json --save all.json")
    merged = Results.load("all.json")
    assert (status, "12 games" in out, merged) == (0, True, Results.load("whole.json"))
    assert merged.win_rate("greedy", opponent="random") == Results.load("0.json").win_rate("greedy")
    assert "this run reads it" in run("merge 0.json 1.json --save 0.json")[2]


def test_agents_on_unequal_seeds_get_a_caveat():
    parts = [agents.solo("greedy", games=2), agents.solo("random", games=1)]
    assert "not all play the same seeds" in str(Results.merged(parts))
    whole = Results.merged([Results.merged(parts), agents.solo("random", games=1, seed=1)])
    assert whole.caveats() == []


def test_an_arena_whose_pairs_have_not_all_met_gets_a_caveat():
    pairs = [("greedy", "random"), ("greedy", bots.Last), ("random", bots.Last)]
    parts = [agents.arena(*pair, games=2) for pair in pairs]
    assert "same seeds and opponents" in str(Results.merged(parts[:2]))
    assert Results.merged(parts).caveats() == []


def test_a_stopped_run_and_its_rest_are_a_whole_one():
    whole = agents.solo("random", games=4)
    stopped = replace(agents.solo("random", games=1), planned=4)
    assert Results.merged([stopped]).missing == 3
    assert Results.merged([stopped, agents.solo("random", games=3, seed=1)]) == whole
    assert Results.merged([stopped, whole]) == whole


@pytest.mark.parametrize(
    ("name", "line", "edited"),
    [
        ("a", "from tuned_a import PLACE", "tuned_a.py"),
        ("b", "import lib_b.tuned; PLACE = lib_b.tuned.PLACE", "lib_b/tuned.py"),
        ("c", "from lib_c.outer import PLACE", "lib_c/tuned.py"),
    ],
)
def test_a_bot_is_another_after_an_edit_of_a_file_that_it_imports(run, name, line, edited):
    Path(f"lib_{name}").mkdir()
    Path(f"lib_{name}/outer.py").write_text("from . import tuned\nPLACE = tuned.PLACE")
    act = "def act(self, game): return game.legal_actions()[PLACE]"
    Path(f"split_{name}.py").write_text(f"{line}\nclass Bot:\n    {act}")
    for seed, place in enumerate([0, 0, -1]):
        Path(edited).write_text(f"PLACE = {place}")
        Path("unrelated.py").write_text(f"SEED = {seed}")
        run(f"solo split_{name}.py:Bot --games 1 --seed {seed} --save {seed}.json")
    assert run("merge 0.json 1.json")[0] == 0
    assert "has other weights or code" in run("merge 0.json 2.json")[2]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("solo greedy --games 1 --side B", "b.json cannot be merged with a.json: board_side was A"),
        ("solo greedy --games 1 --opponent chronossus", "opponent was not set, and is now chronos"),
        ("solo greedy --games 1 --adjust-luck", "adjust_luck"),
        ("solo greedy --games 1 --time-limit 99", "time_limit"),
        ("arena greedy random --games 1", "kind was solo"),
        ("solo bots:Dice,label=mine --games 1 --seed 5", "mine has other weights or code"),
    ],
)
def test_results_that_do_not_belong_together_are_refused(run, other, message):
    run("solo bots:Last,label=mine --games 1 --save a.json")
    run(f"{other} --save b.json")
    status, _, errors = run("merge a.json b.json")
    assert (status, message in errors) == (1, True), errors


def test_a_seed_that_was_played_in_two_ways_is_refused():
    class Picks:
        def __init__(self, place):
            self.place = place

        def act(self, game):
            return game.legal_actions()[self.place]

    with pytest.raises(an.AnachronyError, match="played seed 0 differently"):
        Results.merged([agents.solo(Picks(place), games=1) for place in (0, -1)])


@pytest.mark.parametrize("kind", ["solo", "ladder", "arena", "study"])
def test_a_released_file_can_be_merged(kind):
    old = Results.load(RELEASED / f"results-{kind}.json")
    merged = Results.merged([old, old])
    assert len(merged.counted_games) == len(old.counted_games)
    assert merged.mean_score().value == pytest.approx(old.mean_score().value)
    assert merged.machines == ({"anachrony": old.version},)


def test_results_that_an_earlier_release_pickled_still_print():
    results = Results.load(RELEASED / "results-solo.json")
    earlier = pickle.loads(pickle.dumps(results))
    for key in ("checksums", "machines", "adaptations", "luck", "judge", "verdict", "deal_leaders"):
        del vars(earlier)[key]
    assert pickle.loads(pickle.dumps(earlier)).to_json() == results.to_json()


@pytest.mark.parametrize("batch_size", [1, 8])
def test_an_agents_copies_take_the_seeds_of_their_setup_in_turn(batch_size):
    last, dice = agents.load(bots.Last()), agents.load(bots.Leads())
    adaptation = Adaptation("by hand", 0, (("a", "b"), ("b", "a")))
    options = {"config": an.GameConfig(players=1), "versus": {"board_side": "B"}, "games": 4}

    def adapt(players, configs):
        return {"Last": AdaptedAgent(adaptation, [[last, dice], [dice, last]])}

    results = agents.study(last, adapt=adapt, batch_size=batch_size, **options)
    alone = [agents.study(each, **options).games for each in (last, dice)]
    expected = [alone[(game.seed + game.setup) % 2][game.number] for game in results.games]
    assert [g.seats[0].categories for g in results.games] == [
        g.seats[0].categories for g in expected
    ]
    assert results.adaptations == {"Last": adaptation}


@pytest.mark.parametrize(
    "names",
    [
        ("champion-policy", "champion-policy,temperature=1"),
        ("champion@1", "champion@2"),
        ("champion-policy@2", "champion-policy@2,reward=win"),
    ],
)
def test_one_label_does_not_pool_two_ways_to_play_by_the_same_weights(names):
    parts = [agents.solo(f"{name},label=mine", games=1, seed=n) for n, name in enumerate(names)]
    with pytest.raises(an.AnachronyError, match="mine has other weights or code, or options"):
        Results.merged(parts)
