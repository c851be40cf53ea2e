import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import bernoulli, entropy

import biased_bandits as bb
from biased_bandits import theory


@pytest.mark.parametrize("own_weight", [0.05, 0.3, 1])
@pytest.mark.parametrize("theta", [0.1, 0.5, 0.98])
def test_information_is_the_variance_of_the_score(own_weight, theta):
    model, step, votes = bb.LinearHerding(own_weight), 1e-6, [0, 1]
    up, down = (bernoulli.logpmf(votes, model.response(theta + s, theta, 1)) for s in (step, -step))
    variance = bernoulli.pmf(votes, theta) @ ((up - down) / (2 * step)) ** 2
    assert theory.vote_information(model, theta) == pytest.approx(variance, rel=1e-6)


def test_information_at_the_ends():
    assert theory.vote_information(bb.LinearHerding(0.5), [0, 1]).tolist() == [math.inf] * 2
    assert theory.vote_information(bb.LinearHerding(0), [0, 0.5]).tolist() == [0, 0]


@pytest.mark.parametrize("own_weight", [0.1, 0.3, 1])
def test_floor_uses_the_closest_quality_that_would_make_each_arm_the_best(own_weight):
    model, best, expected = bb.LinearHerding(own_weight), 0.7, 0
    for theta in 0.2, 0.55:

        def divergence(rival, theta=theta):
            chance = model.response(rival, theta, 1)
            return entropy([theta, 1 - theta], [chance, 1 - chance])

        closest = minimize_scalar(divergence, bounds=(best, 1), options={"xatol": 1e-10})
        expected += (best - theta) / closest.fun
    assert theory.regret_floor(model, [0.2, best, 0.55, best]) == pytest.approx(expected, rel=1e-6)


def test_unbiased_voters_give_lai_and_robbins_constant():
    # kl(1/4, 3/4) = ln(3) / 2
    assert theory.regret_floor(bb.LinearHerding(1), [0.25, 0.75]) == pytest.approx(1 / math.log(3))


def test_floor_of_close_arms_follows_from_the_information():
    model, gap = bb.LinearHerding(0.3), 1e-4
    expected = 2 / (gap * theory.vote_information(model, 0.6))
    assert theory.regret_floor(model, [0.6, 0.6 + gap]) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("own_weight", "qualities", "floor"),
    [(0.3, [0.5], 0), (0.3, [0.5, 0.5], 0), (0, [0.4, 0.5], math.inf), (1, [0.3, 1], 0)],
)
def test_floor_in_degenerate_cases(own_weight, qualities, floor):
    assert theory.regret_floor(bb.LinearHerding(own_weight), qualities) == floor


@pytest.mark.parametrize(
    ("model", "qualities", "message"),
    [
        (bb.BetaHerding(5), [0.4, 0.6], "of the class LinearHerding"),
        (bb.LinearHerding(0.3), [0.4, 1.2], "from 0 to 1"),
        (bb.LinearHerding(0.3), [0.4, np.nan], "from 0 to 1"),
        (bb.LinearHerding(0.3), 0.4, "a number for each arm"),
    ],
)
def test_bad_input_is_refused(model, qualities, message):
    with pytest.raises(bb.InputError, match=message):
        theory.regret_floor(model, qualities)


def test_a_subclass_with_another_response_is_refused():
    class Unbiased(bb.LinearHerding):
        def response(self, theta, rho, n):
            return theta

    with pytest.raises(bb.InputError, match="linear response"):
        theory.regret_floor(Unbiased(0.1), [0.7, 0.5])
