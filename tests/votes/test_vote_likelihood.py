"""The quadrature and its gradient against closed forms and against brute force."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from biased_bandits.votes.likelihood import BETA, LINEAR, Likelihood, Peak
from biased_bandits.votes.log import VoteLog


def random_log(sizes, qualities, shown=1.0):
    rng, sizes = np.random.default_rng(0), np.array(sizes)
    up = rng.random(sizes.sum()) < np.repeat(qualities, sizes)
    return VoteLog(sizes, up, rng.random(up.size) < shown)


def penalty(a, b):
    return (np.log(a) ** 2 + np.log(b) ** 2) / (2 * 1.5**2)


@pytest.mark.parametrize(("a", "b"), [(2, 2), (0.3, 0.5), (900, 300), (0.2, 8)])
def test_honest_votes_give_the_beta_binomial(a, b):
    log = random_log([1, 1, 1, 5, 80, 80, 3000, 200_000], [0, 1, 1, 0.5, 0, 0.9, 1, 0.31])
    likelihood, shape = Likelihood(log, LINEAR), np.log([a, b])
    exact = stats.beta(a + log.ups, b + log.sizes - log.ups)
    evidence = (special.betaln(*exact.args) - special.betaln(a, b)).sum()
    assert likelihood.height(1.0, shape)[0] == pytest.approx(evidence - penalty(a, b), abs=2e-3)

    posterior = likelihood.posterior(Peak(1.0, shape, 0.0))
    np.testing.assert_allclose(posterior.mean, exact.mean(), atol=1e-6)
    np.testing.assert_allclose(posterior.variance, exact.var(), rtol=1e-4)
    np.testing.assert_allclose(exact.cdf(posterior.low), 0.025, atol=0.002)
    np.testing.assert_allclose(exact.cdf(posterior.high), 0.975, atol=0.002)


@pytest.mark.parametrize(
    ("family", "x", "chance"),
    [
        (LINEAR, 0.3, lambda theta, ups, n: 0.3 * theta + 0.7 * ups / n),  # Example 1
        (BETA, np.log(4), lambda theta, ups, n: (4 * theta + ups) / (4 + n)),  # Equation 1
    ],
)
def test_herded_votes_against_brute_force(family, x, chance):
    log, (a, b) = random_log([1, 7, 32, 33, 70], [0.5, 0.2, 0.6, 1, 0.4], shown=0.8), (1.5, 3)

    def density(theta, votes, shown):
        value = stats.beta.pdf(theta, a, b)
        for n, vote in enumerate(votes):
            p = chance(theta, votes[:n].sum(), n) if n and shown[n] else theta
            value *= p if vote else 1 - p
        return value

    items = zip(*(np.split(part, log.edges[1:-1]) for part in (log.up, log.shown)), strict=True)
    evidence = sum(np.log(integrate.quad(density, 0, 1, item, epsabs=0)[0]) for item in items)
    likelihood, point = Likelihood(log, family), np.array([x, np.log(a), np.log(b)])
    height, gradient = likelihood.height(x, point[1:])
    assert height == pytest.approx(evidence - penalty(a, b), abs=1e-3)
    differences = optimize.approx_fprime(point, lambda p: likelihood.height(p[0], p[1:])[0], 1e-6)
    np.testing.assert_allclose(gradient, differences, atol=0.01)


def test_the_interval_ends_where_the_deviance_reaches_chi_squared():
    likelihood = Likelihood(random_log([30] * 50, np.linspace(0.1, 0.9, 50)), LINEAR)
    peak = likelihood.peak()
    low = likelihood.estimate(peak).low
    profile = optimize.minimize(lambda s: -likelihood.height(low, s)[0], [0, 0], method="Powell")
    assert 2 * (peak.height + profile.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=0.05)


def test_backwards_reverses_each_item():
    log = VoteLog(np.array([3, 2]), np.array([1, 1, 0, 1, 0]) > 0, np.array([0, 1, 1, 1, 1]) > 0)
    assert list(log.backwards().up) == [0, 1, 1, 0, 1]
    assert list(log.backwards().seen) == [0, 1, 0, 0, 1]
