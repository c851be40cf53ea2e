"""Intervals against SciPy's, and their coverage."""

import numpy as np
import pytest
from scipy import stats

from biased_bandits import Estimate


@pytest.mark.parametrize("successes", [0, 3, 20])
def test_share_is_wilsons_interval(successes):
    interval = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    estimate = Estimate.share(np.arange(20) < successes)
    assert estimate == pytest.approx((successes / 20, interval.low, interval.high))


def test_ratio_covers_at_its_stated_rate():
    rng, repeats = np.random.default_rng(0), 2000
    shared, own = rng.exponential(size=(2, repeats, 400))
    intervals = [Estimate.ratio(a, b) for a, b in zip(shared + own, 4 * shared, strict=True)]
    coverage = np.mean([low <= 0.5 <= high for _, low, high in intervals])
    assert abs(coverage - 0.95) < 4 * np.sqrt(0.95 * 0.05 / repeats)


def test_exponent_has_the_delta_methods_width():
    noise = np.random.default_rng(0).normal(1, 0.5, size=(2, 2500))
    estimate = Estimate.exponent([1, 100], noise * [[1], [10]])
    error = np.sqrt(2) * 0.5 / 50 / np.log(100)
    assert abs(estimate.value - 0.5) < 4 * error
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * error, rel=0.15)


def test_one_sample_settles_nothing():
    assert Estimate.mean([3]) == (3, -np.inf, np.inf)
