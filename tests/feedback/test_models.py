"""The feedback models against closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit

import biased_bandits as bb
from biased_bandits.feedback import Seen
from biased_bandits.feedback.equilibrium import fixed_points, implied_quality

UNIT = st.floats(0, 1)
QUICK = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@QUICK
@given(UNIT, UNIT, UNIT, st.floats(0, 500), st.integers(0, 10**9))
def test_every_response_is_a_probability(theta, rho, weight, k, n):
    for model in bb.LinearHerding(weight), bb.LogisticHerding(k, weight), bb.BetaHerding(k + 1e-9):
        assert 0 <= model.response(theta, rho, n) <= 1 + 1e-15


@QUICK
@given(st.floats(0.01, 0.99), st.floats(0.05, 1))
def test_equation_4_inverts_an_f_that_is_not_affine(theta, weight):
    model = bb.CustomHerding(lambda theta, rho: weight * theta**4 + (1 - weight) * rho)
    assert implied_quality(model, theta**4, 1, 0.5) == pytest.approx(theta, abs=1e-6)


def test_equation_4_clips_and_falls_back():
    model = bb.LogisticHerding(0.7, 0.4)
    assert implied_quality(model, 0.9, 10, 0.25) == 1
    assert implied_quality(model, 0.505, 10, 0.25) == 0
    assert implied_quality(model, 0.5, 10, 0.25) == 0.25


@pytest.mark.parametrize("k", [0.7, 2, 3.5])
def test_logistic_convexity_is_set_by_the_fixed_point_of_a_perfect_arm(k):
    rho = brentq(lambda rho: expit(k * (rho - 0.4)) - rho, 0, 1)
    assert bb.LogisticHerding(k, 0.4).convexity() == pytest.approx(
        1 - k * rho * (1 - rho), abs=1e-7
    )


def test_convexity_finds_a_supremum_inside_the_range_of_qualities():
    def bump(theta, rho):
        weight = 0.3 + 0.5 * (theta - 0.337) ** 2
        return weight * theta + (1 - weight) * rho

    assert bb.CustomHerding(bump).convexity() == pytest.approx(0.3, abs=1e-7)


def test_fixed_points_are_all_found():
    def cubic(theta, rho):
        return rho - (rho - 0.25) * (rho - 0.6) * (rho - theta)

    _, rho = fixed_points(cubic, np.array([0.9, 1.0]))
    np.testing.assert_allclose(rho, [0.25, 0.6, 0.9, 0.25, 0.6, 1], atol=1e-12)


def test_affinity_weight_is_f_of_the_share_with_the_initial_bias():
    seen = Seen(arm=1, t=11, n=4, rho=0.0, shown=True)
    assert bb.Affinity([3, 7], power=2).started(2).mean(0.8, seen) == pytest.approx(0.8 * 0.55**2)
    concave = bb.Affinity([3, 7], f=lambda x: 2 * x - x * x).started(2)
    assert concave.mean(0.8, seen) == pytest.approx(0.8 * (1 - 0.45**2))


def test_zero_initial_biases_start_from_equal_shares():
    model = bb.Affinity([0, 0, 0, 0]).started(4)
    assert model.mean(1, Seen(2, 1, 0, 0.0, True)) == 0.25
    assert model.mean(1, Seen(2, 2, 0, 0.0, True)) == 0


def test_affinity_reports_have_the_discounted_mean_and_unit_variance():
    result = bb.simulate(bb.Affinity([1, 3]), bb.UCB(), [0.8, 0.5], 1, 100_000, trace_arms=True)
    reports = result.arm_paths()[1][:, 0, 0]
    assert abs(reports.mean() - 0.8 / 4) < 4 / np.sqrt(reports.size)
    assert abs(reports.var() - 1) < 4 * np.sqrt(2 / reports.size)


def test_a_starting_history_is_seen_as_counts_and_adds_no_regret():
    model = bb.LinearHerding(0, starting_votes=[40, 10], starting_average=[1, 0])
    assert bb.ByHand(model, bb.UCB(), arms=2).history.counts.tolist() == [40, 10]
    result = bb.simulate(model, bb.UCB(), [0.2, 0.7], 6, 3, trace_arms=True)
    assert result.pulls().tolist() == [[5, 1]] * 3
    np.testing.assert_allclose(result.regret(), 5 * 0.5)
    assert result.arm_paths()[1][0, -1].tolist() == [1, 0]
