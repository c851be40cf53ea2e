import math

import pytest
from scipy.optimize import brentq

import biased_bandits as bb
from biased_bandits import theory

QUALITIES = [0.4, 0.9, 0.65, 0.9]  # gaps of 1/2 and 1/4, and a tie for the best


def test_unbiased_shape_is_half_of_lai_and_robbins_floor():
    # The floor is Σ Δ ln n / KL, and unit normals that are Δ apart have KL = Δ² / 2.
    floor = sum(gap * math.log(1000) / (gap**2 / 2) for gap in (0.5, 0.25))
    assert theory.unbiased_shape(QUALITIES, 1000) == pytest.approx(floor / 2)


@pytest.mark.parametrize(
    ("model", "upper", "lower"),
    [
        (bb.Affinity(1, power=0), 6, 6),
        (bb.Affinity(1), 21_600, 24 / math.log(2) ** 2),
        (bb.Affinity(1, power=2), 77_760_000, 96 / math.log(2) ** 4),
        (bb.Affinity(1, f=lambda x: min(1, 3 * x)), 2400, 6),
        (bb.Affinity(1, f=lambda x: max(0, 2 * x - 1)), math.inf, math.inf),
    ],
)
def test_shapes_match_values_worked_by_hand(model, upper, lower):
    assert theory.affinity_upper_shape(model, QUALITIES, math.e) == pytest.approx(upper)
    assert theory.affinity_lower_shape(model, QUALITIES, math.e) == pytest.approx(lower)


@pytest.mark.parametrize("arms", [2, 7, 100])
def test_linear_f_leaves_a_squared_logarithm_between_the_bounds(arms):
    setting = bb.Affinity(1), [0.9] + [0.4] * (arms - 1), 10**6
    ratio = theory.affinity_upper_shape(*setting) / theory.affinity_lower_shape(*setting)
    assert ratio == pytest.approx((15 * math.log(arms)) ** 2)


def test_tied_arms_cost_nothing_even_where_f_is_zero():
    assert theory.affinity_upper_shape(bb.Affinity(1, f=lambda x: 0.0), [0.5, 0.5], 100) == 0


@pytest.mark.parametrize(("arms", "horizon", "lipschitz"), [(2, 1e5, 1), (5, 1e8, 3), (3, 50, 9)])
def test_limits_are_where_the_two_conditions_turn(arms, horizon, lipschitz):
    def slack(spread):
        log = math.log(horizon) + math.log(arms)
        return log / math.log(log) - lipschitz * (1 + spread / arms)

    spread, size = theory.initial_bias_limits(arms, horizon, lipschitz)
    assert spread == pytest.approx(brentq(slack, -100, 100))
    assert math.exp(size) == pytest.approx(horizon * arms)


def test_a_constant_f_allows_any_spread():
    assert theory.initial_bias_limits(2, 100, lipschitz=0)[0] == math.inf


@pytest.mark.parametrize(
    ("function", "arguments", "name"),
    [
        (theory.unbiased_shape, ([0.9], 10), "qualities"),
        (theory.unbiased_shape, ([0.9, math.nan], 10), "qualities"),
        (theory.affinity_lower_shape, (bb.Affinity(1), [], 10), "qualities"),
        (theory.affinity_upper_shape, (bb.Affinity(1), [0.9, 0.7], 0), "horizon"),
        (theory.initial_bias_limits, (1, 10), "arms"),
        (theory.initial_bias_limits, (2, math.inf), "horizon"),
        (theory.initial_bias_limits, (2, 10, -1), "lipschitz"),
    ],
)
def test_bad_input_is_named(function, arguments, name):
    with pytest.raises(bb.InputError, match=name):
        function(*arguments)
