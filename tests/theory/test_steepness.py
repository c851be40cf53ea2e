import math

import pytest
from scipy.optimize import brentq, minimize_scalar

from biased_bandits import InputError, theory


def convexity_by_hand(k, b=0.4):
    """Each ρ above 1/2 is a fixed point for one θ, so search over ρ with the exact slope."""

    def f(x):
        return 1 / (1 + math.exp(-k * (x - b)))

    def pull(rho):
        good, bad = f(rho), f(1 - rho)
        theta = (rho - bad) / (good - bad)
        return 1 - k * (theta * good * (1 - good) - (1 - theta) * bad * (1 - bad))

    lowest, highest = (brentq(lambda x, g=g: g(x) - x, 0.5, 1) for g in (lambda x: f(1 - x), f))
    return min(minimize_scalar(pull, bounds=(lowest, highest)).fun, pull(highest))


@pytest.mark.parametrize("printed", [0.4535, 0.5250])
def test_each_printed_convexity_has_two_steepnesses(printed):
    low, high = theory.steepness_for(printed, 0.4)
    assert low < 3 < high
    assert [convexity_by_hand(low), convexity_by_hand(high)] == pytest.approx([printed] * 2)


def test_a_value_that_the_curve_jumps_over_has_no_steepness():
    assert theory.steepness_for(0.3, 0.4) == []


@pytest.mark.parametrize(
    ("arguments", "named"), [((math.nan, 0.4), "convexity"), ((0.5, 2), "midpoint")]
)
def test_bad_input_is_named(arguments, named):
    with pytest.raises(InputError, match=named):
        theory.steepness_for(*arguments)
