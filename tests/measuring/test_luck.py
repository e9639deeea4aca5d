import csv
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.matches.luck import JUDGE, luck_in
from agents.measuring import FailureWarning, Results, SeatLuck
from anachrony_env.records import GameRecord
from tests.measuring import bots

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")

MODULES = ["doomsday", "pioneers", "guardians"]
VARIANTS = ["alternate_timeline", "starting_asset_draft", "endgame_condition_draft"]
GAMES = {
    "chronobot": {"players": 1},
    "revised": {"players": 1, "opponent": "revised_chronobot", "challenges": "all"},
    "chronossus": {"players": 1, "opponent": "chronossus", "modules": MODULES[1:]},
    "base": {"players": 2, "components": {"main.paradox_die": [1, 0, 2, 1, 0, 1]}},
    "everything": {"players": 2, "modules": MODULES, "variants": VARIANTS},
}


@pytest.fixture(scope="module")
def judge():
    return agents.load(JUDGE)


def recorded(config, seed, agent="heuristic"):
    game = an.Game(config, seed)
    player = agents.load(agent)
    actions = []
    while not game.is_over:
        actions.append(player.act(game))
        game.step(actions[-1])
    return GameRecord.from_actions(config, seed, actions)


@pytest.mark.parametrize("options", GAMES.values(), ids=GAMES)
def test_the_luck_of_an_events_outcomes_has_a_mean_of_exactly_zero(options, judge):
    record = recorded(an.GameConfig(**options), 1)
    whole = luck_in(record, judge)
    events = {
        place: game.chance_outcomes()
        for place, (game, _) in enumerate(record.replay())
        if game.is_chance
    }
    assert whole.places.tolist() == list(events)
    assert np.allclose(whole.margins.sum(axis=1), 0)
    for row in Random(0).sample(range(len(events)), 4):
        place = whole.places[row]
        expected = 0
        for outcome, chance in events[place]:
            # Neither the later moves nor the seed, which knows the later rolls, may matter.
            cut = replace(record, moves=(*record.moves[:place], outcome), seed=99)
            luck = luck_in(cut, judge)
            expected += chance * np.array([luck.margins[-1], luck.wins[-1]])
            if outcome == record.moves[place]:
                assert luck.margins[-1] == pytest.approx(whole.margins[row])
                assert luck.wins[-1] == pytest.approx(whole.wins[row])
        assert np.allclose(expected, 0)


def test_a_high_adventure_die_is_good_luck_for_the_seat_that_rolls_it(judge):
    by_face = {}
    for seed in range(2):
        record = recorded(an.GameConfig(players=3, modules=["pioneers"]), seed, JUDGE)
        steps = list(record.replay())
        for place, margins, wins in zip(*luck_in(record, judge), strict=True):
            game, move = steps[place]
            seat = game.state.task.seat
            if (name := an.action_name(move)).startswith("adventure die"):
                by_face.setdefault(int(name[-1]), []).append((margins[seat], wins[seat]))
    assert (np.mean(by_face[min(by_face)], axis=0) < 0).all()
    assert (np.mean(by_face[max(by_face)], axis=0) > 0).all()


def test_a_record_without_moves_has_no_luck(judge):
    luck = luck_in(GameRecord(an.GameConfig(players=3), (), ("a", "b", "c"), 0), judge)
    assert luck.margins.shape == luck.wins.shape == (0, 3)


CHRONOSSUS = an.GameConfig(players=1, opponent="chronossus")


def width(estimate):
    return estimate.high - estimate.low


def test_a_strong_agent_needs_far_fewer_games():
    options = {"config": CHRONOSSUS, "games": 160, "seed": 10_000, "threads": 1}
    results = agents.solo(JUDGE, adjust_luck=True, **options)
    plain = results.mean_margin(JUDGE)
    adjusted = results.mean_margin(JUDGE, adjust_luck=True)
    assert (width(plain) / width(adjusted)) ** 2 > 1.8
    assert plain.low < adjusted.value < plain.high
    (row,) = results.tables["without_luck"].to_data()
    assert row["margin"] == adjusted._asdict()
    assert row["worth"] > 1.5


def without_any_luck(results, scores):
    """Its games, with these scores for the player."""
    games = [
        replace(game, seats=(replace(game.seats[0], score=score), replace(game.seats[1], score=0)))
        for game, score in zip(results.games, scores, strict=True)
    ]
    luck = dict.fromkeys(results.luck, (SeatLuck(0, 0),) * 2)
    return replace(results, games=tuple(games), luck=luck)


def test_the_fixed_cells_narrow_an_interval_that_still_covers_but_add_nothing_to_a_games_worth():
    whole = agents.solo("random", config=CHRONOSSUS, paths="harmony", per_cell=2, adjust_luck=True)
    cells = np.array([-90, -30, 30, 90] * 2)
    rng = np.random.default_rng(0)
    runs = [without_any_luck(whole, cells + rng.normal(0, 10, 8)) for _ in range(1000)]
    margins = [run.mean_margin(adjust_luck=True) for run in runs]
    assert np.mean([each.low < 0 < each.high for each in margins]) > 0.935
    assert width(margins[0]) < width(runs[0].mean_margin()) / 2
    assert runs[0].tables["without_luck"].to_data()[0]["worth"] == pytest.approx(1)


@pytest.mark.parametrize("score_of", [(-30, 0, 90), (90, 60, -30), (0, 90, 0)])
def test_no_way_of_answering_luck_shifts_the_mean_of_a_small_run(score_of):
    """Every run of three games, whose luck is skewed, as likely as it is to come about."""
    lucks = {-20.0: 0.3, 0.0: 0.6, 60.0: 0.1}
    whole = agents.solo("random", games=3, adjust_luck=True)
    margin_shift = win_shift = moved = 0
    for drawn in product(range(3), repeat=3):
        games = []
        luck = {}
        for game, index in zip(whole.games, drawn, strict=True):
            me = replace(game.seats[0], score=score_of[index], win=float(score_of[index] > 50))
            games.append(replace(game, seats=(me, game.seats[1])))
            luck[game.number] = (SeatLuck(list(lucks)[index], list(lucks)[index] / 100),) * 2
        run = replace(whole, games=tuple(games), luck=luck)
        chance = np.prod([list(lucks.values())[index] for index in drawn])
        shift = run.mean_margin(adjust_luck=True).value - run.mean_margin().value
        margin_shift += chance * shift
        moved += chance * abs(shift)
        win_shift += chance * (run.win_rate(adjust_luck=True).value - run.win_rate().value)
    assert moved > 1
    assert (margin_shift, win_shift) == pytest.approx((0, 0), abs=1e-9)


def test_a_failed_game_keeps_the_luck_that_came_before_the_failure(judge):
    with pytest.warns(FailureWarning):
        results = agents.solo(bots.FailsAsProgress(), games=4, adjust_luck=True)
    (failure,) = results.failures
    config = an.GameConfig.from_dict(failure.config)
    record = GameRecord.from_actions(config, failure.seed, failure.actions)
    expected = luck_in(record, judge).margins[:, 0].sum()
    assert results.luck[failure.number][0].margin == pytest.approx(expected, abs=1e-3)
    assert results.mean_margin(adjust_luck=True).size == 4


def test_an_agent_that_loses_every_game_still_wins_none():
    results = agents.solo("random", games=8, adjust_luck=True)
    assert results.win_rate(adjust_luck=True) == results.win_rate()


@pytest.mark.parametrize(
    ("line", "tables"),
    [
        ("solo heuristic bots:BatchDice --games 3", ["", "differences_"]),
        ("solo heuristic --ladder --rungs 2,8 --games 2", [""]),
        ("arena heuristic greedy --games 4", ["", "differences_"]),
        ("study greedy --players 2 --games 3", ["by_path_"]),
        ("study greedy --players 1 --games 3 --versus side=B", ["", "by_path_", "change_"]),
    ],
)
def test_every_command_adds_the_tables_and_plays_the_same_games(run, line, tables):
    status, out, _ = run(f"{line} --adjust-luck --save luck.json --csv luck.csv")
    assert (status, "luck taken out" in out) == (0, True)
    assert "luck" not in run(f"{line} --save plain.json")[1]
    results = Results.load("luck.json")
    assert results.games == Results.load("plain.json").games
    assert {key for key in results.tables if "luck" in key} == {f"{t}without_luck" for t in tables}
    row = next(csv.DictReader(Path("luck.csv").read_text().splitlines()))
    assert float(row["seat0_margin_luck"]) == results.luck[0][0].margin != 0


def test_an_adjusted_difference_has_its_plain_figure_beside_it():
    tables = agents.arena("heuristic", "greedy", games=8, adjust_luck=True).tables
    (plain,) = tables["differences"].to_data()
    (adjusted,) = tables["differences_without_luck"].to_data()
    assert plain["margin"]["low"] < adjusted["margin"]["value"] < plain["margin"]["high"]


def test_figures_that_would_be_biased_are_refused():
    results = agents.arena("greedy", "random", games=2, adjust_luck=True)
    seat = results.games[0].seats[0]
    assert results.mean_margin("greedy", path=seat.path, adjust_luck=True).size == 1
    with pytest.raises(an.AnachronyError, match="evacuation follows from luck"):
        results.mean_margin("greedy", evacuation=seat.evacuation, adjust_luck=True)
    with pytest.raises(an.AnachronyError, match="not a score"):
        results.difference("greedy", "random", measure="score", adjust_luck=True)
    with pytest.raises(an.AnachronyError, match="played without that option"):
        agents.solo("random", games=1).win_rate(adjust_luck=True)
