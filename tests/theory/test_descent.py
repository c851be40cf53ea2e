import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

import biased_bandits as bb
from biased_bandits import theory

RHO = np.linspace(0, 1, 21)


def curved(theta, rho):
    return 0.4 * theta + 0.3 * rho**2


def test_g_of_example_1_is_a_parabola():
    found = theory.latent_function(bb.LinearHerding(0.3), 0.7, RHO)
    np.testing.assert_allclose(found, 0.3 * (RHO**2 / 2 - 0.7 * RHO), atol=1e-14)


def test_g_of_equation_11_is_made_of_softplus():
    k, b, theta = 8, 0.4, 0.98
    good, bad = np.logaddexp(0, k * (RHO - b)), np.logaddexp(0, k * (1 - RHO - b))
    G = RHO**2 / 2 - (theta * good - (1 - theta) * bad) / k
    found = theory.latent_function(bb.LogisticHerding(k, b), theta, RHO)
    np.testing.assert_allclose(found, G - G[0], atol=1e-13)


def test_fixed_points_of_a_cubic_with_known_roots():
    points = theory.fixed_points(lambda _, r: r - (r - 0.2) * (r - 0.45) * (r - 0.9), 0.5)
    np.testing.assert_allclose(points["rho"], [0.2, 0.45, 0.9], atol=1e-12)
    np.testing.assert_allclose(points["curvature"], [0.175, -0.1125, 0.315], atol=1e-8)


def test_equation_4_against_a_closed_form_that_is_not_affine():
    found = theory.implied_quality(lambda theta, rho: expit(4 * theta + 2 * rho - 3), RHO)
    np.testing.assert_allclose(found, np.clip((logit(RHO) + 3 - 2 * RHO) / 4, 0, 1), atol=1e-12)


def test_equation_4_is_nan_where_quality_has_no_effect():
    assert np.isnan(theory.implied_quality(bb.LogisticHerding(8, 0.4), 0.5))


def test_the_law_of_unbiased_votes_is_binomial():
    law = theory.average_law(bb.LinearHerding(1), 0.3, 2000)
    expected = stats.binom.pmf(np.rint(2000 * law["rho"]), 2000, 0.3)
    np.testing.assert_allclose(law["chance"], expected, rtol=1e-9, atol=1e-290)
    assert law["chance"].sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(
    ("n0", "rho0", "unbiased"), [(0, 0, False), (0, 0.8, False), (4, 0.75, False), (0, 0, True)]
)
def test_the_law_against_every_sequence_of_votes(n0, rho0, unbiased):
    expected = Counter()
    for votes in itertools.product([0, 1], repeat=7):
        chance, rho = 1, rho0
        for i, vote in enumerate(votes):
            up = 0.6 if unbiased and i == 0 else curved(0.6, rho)
            chance *= up if vote else 1 - up
            rho += (vote - rho) / (n0 + i + 1)
        expected[round(rho, 9)] += chance
    model = bb.CustomHerding(
        curved, starting_votes=n0, starting_average=rho0, unbiased_first_vote=unbiased
    )
    law = theory.average_law(model, 0.6, [3, 7]).query("votes == 7")
    np.testing.assert_allclose(law[["rho", "chance"]], sorted(expected.items()), atol=1e-9)


def test_the_mean_under_example_1_follows_its_closed_form():
    law = theory.average_law(bb.LinearHerding(0.3), 0.7, 500)
    lag = math.prod(1 - 0.3 / j for j in range(1, 501))
    assert law["rho"] @ law["chance"] == pytest.approx(0.7 * (1 - lag), abs=1e-12)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.fixed_points, [1.2], "theta must be from 0 to 1; got 1.2"),
        (theory.latent_function, [0.5, "half"], "rho must be from 0 to 1"),
        (theory.implied_quality, [[0.5, math.nan]], "rho must be from 0 to 1"),
        (theory.average_law, [0.5, 0], "votes must be whole"),
        (theory.average_law, [0.5, []], "votes must be whole"),
        (theory.average_law, [[0.5, 0.6], 10], "theta must be one number"),
    ],
)
def test_bad_numbers_are_refused(function, arguments, message):
    with pytest.raises(bb.InputError, match=message):
        function(bb.LinearHerding(0.3), *arguments)
