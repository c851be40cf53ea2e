import math

import numpy as np
import pytest
from scipy.special import gammaln

import biased_bandits as bb
from biased_bandits import theory


@pytest.mark.parametrize("lam", [0.1, 0.5, 0.75, 1])
@pytest.mark.parametrize("t", [1, 2, 40])
def test_theorem_4_3_against_appendix_b3_term_by_term(lam, t):
    S = [sum(1 / i for i in range(1, n + 1)) for n in range(t + 1)]
    spread = sum(
        math.prod(1 - 2 * lam / (j + 1) + lam**2 / (j + 1) ** 2 for j in range(i, t)) / i**2
        for i in range(1, t + 1)
    )
    offset = math.exp(-lam * S[t]) * 0.2 + math.sqrt(
        sum(math.exp(-2 * lam * (S[t] - S[i + 1])) / (i + 1) ** 2 for i in range(t))
    )
    assert theory.tail_terms(lam, t, 0.2) == pytest.approx((offset, spread), rel=1e-12)
    bound = math.exp(-((0.9 - offset) ** 2) / (2 * spread)) if offset < 0.9 else 1
    assert theory.tail_bound(lam, t, 0.9, 0.2) == pytest.approx(bound, rel=1e-12)


def test_the_spread_of_unbiased_votes_is_one_over_t():
    t = np.array([1, 10, 1000])
    np.testing.assert_allclose(theory.tail_terms(1, t)[1], 1 / t, rtol=1e-12)


@pytest.mark.parametrize("lam", [0.1, 0.3])
def test_beta_under_strong_herding_against_the_appendix_series(lam):
    a, i = 2 * lam, np.arange(1, 200_001)
    series = (1 / (i**2 * np.cumprod(1 - a / i))).sum()
    # Later terms are Γ(1 − a) i^(a − 2), to first order.
    rest = math.exp(gammaln(1 - a)) * (i[-1] + 0.5) ** (a - 1) / (1 - a)
    expected = 2 * (series + rest) * math.exp(lam**2 * math.pi**2 / 6)
    assert theory.avg_ucb_beta(bb.LinearHerding(lam)) == pytest.approx(expected, rel=1e-7)


def test_beta_under_weak_herding_uses_the_slopes_of_lemma_b3():
    # λ̄ = 0.7, D_θ = 0.4 and D_ρ = 0.1.
    beta = theory.avg_ucb_beta(lambda theta, rho: 0.4 * theta + 0.1 * rho + 0.1 * rho**2)
    C2 = 2.4 * math.exp(0.49 * math.pi**2 / 6) / (4 * (2**0.4 - 1))
    assert beta == pytest.approx(2 * C2 * 0.9**2 / 0.4**2)


def test_beta_is_infinite_at_one_half():
    assert theory.avg_ucb_beta(bb.LinearHerding(0.5)) == math.inf


@pytest.mark.parametrize(("lam", "power"), [(0.25, 2), (0.5, 1), (0.9, 1)])
def test_theorem_4_6_by_hand(lam, power):
    expected = [
        sum(gap * (8 * math.log(T) / gap**2) ** power for gap in (0.1, 0.4)) + 4 * math.pi**2 / 6
        for T in (10, 5000)
    ]
    found = theory.avg_ucb_bound(lam, 2, [0.8, 0.9, 0.5, 0.9], [10, 5000])
    np.testing.assert_allclose(found, expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (theory.avg_ucb_beta, [bb.LogisticHerding(8, 0.4)], "does not cover.*L is not below 1"),
        (theory.tail_terms, [-0.6, 10], "convexity must be above 0"),
        (theory.tail_terms, [0.3, 10**12], "votes must be whole, from 1 to 10,000,000"),
        (theory.tail_bound, [0.3, 2.5, 0.1], "votes must be whole"),
        (theory.avg_ucb_bound, [0.3, -1, [0.5, 0.4], 10], "beta must be above 0"),
        (theory.avg_ucb_bound, [0.3, 1, [5, 4], 10], "qualities must be from 0 to 1"),
    ],
)
def test_what_the_theorems_do_not_cover_is_refused(function, arguments, message):
    with pytest.raises(bb.InputError, match=message):
        function(*arguments)
