import numpy as np
import pytest
from scipy import stats

from agents.measuring.estimates import difference, mean, rate, rate_difference


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (1, 1), (520, 1000)])
def test_independent_games_get_wilsons_interval(wins, games):
    wilson = stats.binomtest(wins, games).proportion_ci(method="wilson")
    sample = [(seed, float(seed < wins)) for seed in range(games)]
    assert rate(sample) == pytest.approx((wins / games, *wilson, games))


def test_a_mean_gets_students_interval():
    values = np.random.default_rng(0).normal(50, 9, 12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean(list(enumerate(values))) == pytest.approx((values.mean(), *expected, 12))
    assert mean([(7, 1.0), (7, 3.0)]) == (2.0, None, None, 2)


def test_a_difference_is_the_paired_t_interval():
    luck, noise = np.random.default_rng(1).normal(size=(2, 30))
    first, second = 10 * luck + noise + 1, 10 * luck
    found = difference(list(enumerate(first)), list(enumerate(second)))
    assert found[1:3] == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))


def test_repeating_a_seed_does_not_narrow_an_interval():
    once = [(seed, float(seed % 3 == 0)) for seed in range(60)]
    assert rate(once * 4)[:3] == pytest.approx(rate(once)[:3])
    assert mean(once * 4)[:3] == pytest.approx(mean(once)[:3])


def test_a_few_seeds_that_agree_give_no_certainty():
    won, lost = ([(seed, value) for seed in range(5)] for value in (1.0, 0.0))
    assert rate_difference(won, won).high > 0.4
    assert rate_difference(won, lost)[:3] == (1, pytest.approx(0.57, abs=0.01), 1)


def test_intervals_cover_the_truth_when_games_on_a_seed_are_alike():
    rng, covered = np.random.default_rng(2), 0
    for _ in range(400):
        wins = rng.random((40, 4)) < rng.beta(0.6, 1.4, (40, 1))
        found = rate([(seed, won) for seed, row in enumerate(wins.tolist()) for won in row])
        covered += found.low <= 0.3 <= found.high
    assert 0.92 <= covered / 400 <= 0.98
