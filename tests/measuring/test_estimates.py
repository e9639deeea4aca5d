from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from agents.measuring.statistics.estimates import difference, mean, rate, rate_difference
from benchmarks import interval_coverage as simulation


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (1, 1), (520, 1000)])
def test_independent_games_get_clopper_and_pearsons_interval(wins, games):
    exact = stats.binomtest(wins, games).proportion_ci(method="exact")
    sample = [(seed, float(seed < wins)) for seed in range(games)]
    assert rate(sample) == pytest.approx((wins / games, *exact, games), abs=0.002)


def test_a_mean_without_skew_gets_students_interval():
    noise = np.random.default_rng(0).normal(0, 9, 6)
    values = 50 + np.concatenate([noise, -noise])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean(list(enumerate(values))) == pytest.approx((values.mean(), *expected, 12))
    assert mean([(7, 1.0), (7, 3.0)]) == (2.0, None, None, 2)


def test_a_difference_without_skew_is_the_paired_t_interval():
    rng = np.random.default_rng(1)
    luck, noise = rng.normal(size=30), rng.normal(size=15)
    first, second = 10 * luck + np.concatenate([noise, -noise]) + 1, 10 * luck
    found = difference(list(enumerate(first)), list(enumerate(second)))
    assert found[1:3] == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))


def test_repeating_a_seed_does_not_narrow_an_interval():
    once = [(seed, float(seed % 3 == 0)) for seed in range(60)]
    assert rate(once * 4)[:3] == pytest.approx(rate(once)[:3])
    assert mean(once * 4)[:3] == pytest.approx(mean(once)[:3])


def test_a_few_seeds_that_agree_give_no_certainty():
    won, lost = ([(seed, value) for seed in range(5)] for value in (1.0, 0.0))
    assert rate_difference(won, won).high > 0.4
    assert rate_difference(won, lost).low < 0  # a fair coin does this once in 32 tries
    assert mean(won) == (1, None, None, 5)


@pytest.mark.parametrize("sizes", [[1] * 12, [2] * 20, [4] * 10, [1, 2, 3, 4] * 3])
@pytest.mark.parametrize("order", ["seed by seed", "round by round", "shuffled"])
def test_one_more_win_raises_both_ends(sizes, order):
    games = [(seed, turn) for seed, size in enumerate(sizes) for turn in range(size)]
    if order == "round by round":
        games.sort(key=lambda game: game[1])
    elif order == "shuffled":
        np.random.default_rng(0).shuffle(games)
    samples = [
        [(seed, float(place < wins)) for place, (seed, _) in enumerate(games)]
        for wins in range(len(games) + 1)
    ]
    leads = [rate_difference(ours, [(seed, 1 - won) for seed, won in ours]) for ours in samples]
    for figures in (map(rate, samples), leads):
        for fewer, more in pairwise(figures):
            assert (fewer.low <= more.low, fewer.high <= more.high) == (True, True)


def test_duplicate_games_narrow_an_interval_where_luck_cancels():
    split = rate([(seed, won) for seed in range(200) for won in (0.0, 1.0)])
    assert 0.48 < split.low < 0.5 < split.high < 0.52


NORMAL = np.random.default_rng(0).normal(size=(200, 2)).tolist()


@pytest.mark.parametrize(
    ("trial", "seeds", "options"),
    [
        (simulation.win_rate, 8, {"alike": 0, "games": (1, 1), "chance": 0.02}),
        (simulation.win_rate, 10, {"alike": 0.5, "games": (4, 4), "chance": 0.97}),
        (simulation.win_rate, 40, {"alike": 1, "games": (1, 4), "chance": 0.3}),
        (simulation.win_difference, 5, {"alike": 1, "pairing": "meet", "chances": (0.85, 0.15)}),
        (simulation.win_difference, 30, {"alike": 0, "pairing": "same", "chances": (0.5, 0.4)}),
        (simulation.win_difference, 9, {"alike": 1, "pairing": "uneven", "chances": (0.3, 0.9)}),
        (simulation.mean_of, 3, {"deals": NORMAL}),
        (simulation.mean_of, 40, {"deals": NORMAL}),
        (simulation.mean_of, 40, {"deals": [[0.0]] * 19 + [[1.0]]}),
    ],
)
def test_an_interval_holds_the_truth(trial, seeds, options):
    # 400 runs measure 95% to about 2 points either way.
    assert simulation.coverage(partial(trial, seeds=seeds, **options), runs=400) >= 0.93


@pytest.mark.parametrize(
    ("seeds", "players", "ratings"), [(6, 2, (0, 700)), (30, 4, (0, 30, 60, 90))]
)
def test_a_rating_holds_the_truth_though_a_seeds_games_are_alike(seeds, players, ratings):
    trial = partial(simulation.rating, seeds=seeds, alike=1, players=players, ratings=ratings)
    assert simulation.coverage(trial, runs=50) >= 0.92


def test_intervals_cover_the_truth_when_games_on_a_seed_are_alike():
    rng, covered = np.random.default_rng(2), 0
    for _ in range(400):
        wins = rng.random((40, 4)) < rng.beta(0.6, 1.4, (40, 1))
        found = rate([(seed, won) for seed, row in enumerate(wins.tolist()) for won in row])
        covered += found.low <= 0.3 <= found.high
    assert 0.92 <= covered / 400 <= 0.98
