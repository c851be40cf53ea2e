"""Fitting a herding model by marginal likelihood.

Each item's quality θ is drawn from Beta(a, b) and integrated out. Estimating θ item by item
instead would bias the strength of herding badly, since few votes carry news about it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import betaln, digamma, expit, ndtri

from biased_bandits.estimates import Estimate
from biased_bandits.feedback import BetaHerding, LinearHerding
from biased_bandits.votes.log import Herding, VoteLog

# A weak normal prior on ln a and ln b keeps a log of few items from fitting a single quality.
_SHAPE_SD = 1.5
_SHAPE_BOUNDS = (np.log(0.05), np.log(1e4))
_NODES = 32
_REACH = 5.4
# Items integrated at once: few enough for the processor's cache.
_BLOCK = 400
_STEP = 1e-6
_Z = float(ndtri(0.975))


class Family(NamedTuple):
    """A herding model along one axis, from its strongest herding to (nearly) honest votes."""

    parameter: Callable[[float], float]
    build: Callable[..., Herding]
    strongest: float
    start: float
    honest: float

    def model(self, x: float) -> Herding:
        return self.build(float(self.parameter(x)), unbiased_first_vote=True)


LINEAR = Family(float, LinearHerding, strongest=0.001, start=0.7, honest=1.0)
BETA = Family(np.exp, BetaHerding, strongest=np.log(0.01), start=np.log(10), honest=np.log(1e6))


class Peak(NamedTuple):
    """A maximum of the likelihood: its place on the family's axis, (ln a, ln b), its height."""

    x: float
    shape: np.ndarray
    height: float


class Posterior(NamedTuple):
    """What the votes say of each item's quality, taking the fitted model as true."""

    mean: np.ndarray
    variance: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """A quality for each item, from the Beta distribution with its mean and variance."""
        size = self.mean * (1 - self.mean) / self.variance - 1
        return rng.beta(size * self.mean, size * (1 - self.mean))


class _Block(NamedTuple):
    """Some items' posteriors, as masses on nodes in logit θ, with their evidence and scores."""

    items: slice
    logits: np.ndarray
    masses: np.ndarray
    evidence: np.ndarray
    scores: np.ndarray


class Likelihood:
    """The marginal likelihood of one log under one family of models."""

    def __init__(self, log: VoteLog, family: Family) -> None:
        self.family = family
        self._log, self._kinds = log.distinct()
        self._copies = np.bincount(self._kinds)

    def peak(self, x: float | None = None, shape: Iterable[float] = (0.5, 0.5)) -> Peak:
        """Climb from `shape` to the best one, and to the best strength unless `x` fixes it."""
        from scipy.optimize import minimize

        family, items = self.family, self._kinds.size
        axis = (family.strongest, family.honest) if x is None else (x, x)
        start = [family.start if x is None else x, *shape]

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            height, gradient = self.height(point[0], point[1:])
            return -height / items, -gradient / items

        bounds = [axis, _SHAPE_BOUNDS, _SHAPE_BOUNDS]
        options = {"ftol": 5e-4 / items}
        best = minimize(loss, start, jac=True, method="SLSQP", bounds=bounds, options=options)
        return Peak(float(np.clip(best.x[0], *axis)), best.x[1:], -best.fun * items)

    def estimate(self, peak: Peak) -> Estimate:
        """The model's parameter with its 95% profile-likelihood interval."""
        from scipy.optimize import brentq

        ridge = {peak.x: peak}

        def excess(x: float) -> float:
            # The root of the deviance is nearly straight in x, so few steps find the crossing.
            if x not in ridge:
                xs = sorted(ridge)
                shapes = np.transpose([ridge[known].shape for known in xs])
                ridge[x] = self.peak(x, [np.interp(x, xs, row) for row in shapes])
            return np.sqrt(2 * max(peak.height - ridge[x].height, 0)) - _Z

        def end(limit: float) -> float:
            inside, first = peak.x, min(4 / np.sqrt(self._kinds.size), 0.2)
            for outside in (*(peak.x + (limit - peak.x) * first * k for k in (1, 4)), limit):
                if excess(outside) > 0:
                    return brentq(excess, inside, outside, xtol=5e-4)
                inside = outside
            return limit

        ends = peak.x, end(self.family.strongest), end(self.family.honest)
        return Estimate(*(float(self.family.parameter(x)) for x in ends))

    def height(self, x: float, shape: np.ndarray) -> tuple[float, np.ndarray]:
        """The penalised log-likelihood, and its gradient in (x, ln a, ln b)."""
        a, b = np.exp(shape)
        items = self._kinds.size
        height, gradient = -items * betaln(a, b), np.zeros(3)
        for block in self._integrate(x, a, b, _NODES):
            height += (self._copies[block.items] * block.evidence).sum()
            gradient += (self._copies[block.items] * block.scores).sum(axis=1)
        gradient[1:] += items * (digamma(a + b) - digamma([a, b]))
        gradient[1:] = gradient[1:] * [a, b] - shape / _SHAPE_SD**2
        return height - (shape**2).sum() / (2 * _SHAPE_SD**2), gradient

    def posterior(self, peak: Peak) -> Posterior:
        """Each item's quality, with its 95% interval."""
        a, b = np.exp(peak.shape)
        summaries = np.empty((4, self._copies.size))
        for block in self._integrate(peak.x, a, b, 4 * _NODES):
            theta = expit(block.logits)
            mean = (block.masses * theta).sum(axis=1)
            variance = (block.masses * (theta - mean[:, None]) ** 2).sum(axis=1)
            ends = [_quantile(block, level) for level in (0.025, 0.975)]
            summaries[:, block.items] = mean, variance, *ends
        return Posterior(*summaries[:, self._kinds])

    def _integrate(self, x: float, a: float, b: float, nodes: int) -> Iterator[_Block]:
        log = self._log
        share = log.own_shares(self.family.model(x))
        rate = (share - log.own_shares(self.family.model(x - _STEP))) / _STEP
        centres = np.log((log.ups + a) / (log.sizes - log.ups + b))
        scales = np.empty_like(centres)
        _find_modes(log.edges, log.up, log.agreement, share, a, b, centres, scales)

        # Nodes sit at centre + scale·sinh(z) in logit θ: close enough for an item with a million
        # votes, and reaching far enough for the long tail of a unanimous one.
        z = _REACH * ((2 * np.arange(nodes) + 1) / nodes - 1)
        log_widths = np.log(np.cosh(z) * (z[1] - z[0]))
        for start in range(0, centres.size, _BLOCK):
            items, edges = slice(start, start + _BLOCK), log.edges[start : start + _BLOCK + 1]
            logits = centres[items, None] + scales[items, None] * np.sinh(z)
            odds = np.exp(logits)
            log_down = -np.log(1 + odds)
            log_up, down = logits + log_down, 1 / (1 + odds)
            terms, slopes = a * log_up + b * log_down + log_widths, np.zeros_like(odds)
            votes = edges, log.up, log.agreement, share, rate
            _add_votes(*votes, odds * down, down, terms, slopes, np.ones(nodes))

            top = terms.max(axis=1)
            masses = np.exp(terms - top[:, None])
            total = masses.sum(axis=1)
            masses /= total[:, None]
            scores = np.array([np.vecdot(masses, part) for part in (slopes, log_up, log_down)])
            yield _Block(items, logits, masses, top + np.log(total * scales[items]), scores)


def _quantile(block: _Block, level: float) -> np.ndarray:
    """Where each item's distribution function reaches `level`, by a line between two nodes."""
    reached = block.masses.cumsum(axis=1) - block.masses / 2
    rows, above = np.arange(len(reached)), (reached > level).argmax(axis=1)
    start, end = reached[rows, above - 1], reached[rows, above]
    left, right = block.logits[rows, above - 1], block.logits[rows, above]
    return expit(left + (right - left) * (level - start) / (end - start))


@njit(error_model="numpy")
def _find_modes(
    edges: np.ndarray,
    up: np.ndarray,
    agreement: np.ndarray,
    share: np.ndarray,
    a: float,
    b: float,
    centres: np.ndarray,
    scales: np.ndarray,
) -> None:
    """Move each centre to its posterior's mode in logit θ by Newton's method; store the width."""
    for i in range(centres.size):
        for _ in range(60):
            theta = 1 / (1 + np.exp(-centres[i]))
            slope = a * (1 - theta) - b * theta
            bend = a * (1 - theta) ** 2 + b * theta**2
            for t in range(edges[i], edges[i + 1]):
                sign = 2.0 * up[t] - 1
                own = 0.5 + sign * (theta - 0.5)
                chance = share[t] * own + (1 - share[t]) * agreement[t]
                pull = share[t] * theta * (1 - theta) / chance
                slope += sign * pull
                bend += pull * pull
            centres[i] += slope / max(bend, abs(slope))
            scales[i] = 1 / np.sqrt(max(bend, 1.0))
            if slope * slope < 1e-3 * bend:
                break


@njit(error_model="numpy")
def _add_votes(
    edges: np.ndarray,
    up: np.ndarray,
    agreement: np.ndarray,
    share: np.ndarray,
    rate: np.ndarray,
    theta: np.ndarray,
    one_minus_theta: np.ndarray,
    terms: np.ndarray,
    slopes: np.ndarray,
    product: np.ndarray,
) -> None:
    """At each node, add the votes' log-likelihood to `terms` and its derivative to `slopes`."""
    for i in range(len(theta)):
        for t in range(edges[i], edges[i + 1]):
            s, crowd, ds, is_up = share[t], agreement[t], rate[t], up[t]
            for j in range(product.size):
                if_up, if_down = theta[i, j], one_minus_theta[i, j]
                own = if_up if is_up else if_down
                chance = s * own + (1 - s) * crowd
                product[j] *= chance
                slopes[i, j] += ds * (own - crowd) / chance
            # One logarithm serves 32 votes. Only nodes of no weight can underflow in between.
            if (edges[i + 1] - t) % 32 == 1:
                for j in range(product.size):
                    terms[i, j] += np.log(product[j] + 1e-300)
                    product[j] = 1.0
