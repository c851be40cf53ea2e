"""Fitting a herding model by marginal likelihood.

Each item's quality θ is drawn from a fitted prior and integrated out. Estimating θ item by item
instead would bias the strength of herding badly, since few votes carry news about it. A site that
chooses what to show from the votes so far changes this likelihood only by a constant factor.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from numba import njit
from scipy.special import chdtri, ndtri

from biased_bandits.estimates import Estimate
from biased_bandits.feedback import BetaHerding, LinearHerding
from biased_bandits.feedback.herding import Herding
from biased_bandits.votes import prior
from biased_bandits.votes.log import VoteLog, Votes
from biased_bandits.votes.prior import CELLS

# Items whose posteriors are held in memory at once.
_BLOCK = 500
# A node this far below an item's highest log-likelihood has no weight.
_NEGLIGIBLE = 20.0
# The gain in log-likelihood that four idle parameters reach once in a hundred logs.
_WORTH_BENDING = 6.6
_Z = float(ndtri(0.975))


class Family(NamedTuple):
    """A herding model along one axis, from its strongest herding to (nearly) honest votes."""

    parameter: Callable[[float], float]
    build: Callable[..., Herding]
    strongest: float
    honest: float

    def model(self, x: float) -> Herding:
        return self.build(float(self.parameter(x)), unbiased_first_vote=True)


LINEAR = Family(float, LinearHerding, strongest=0.001, honest=1.0)
BETA = Family(np.exp, BetaHerding, strongest=np.log(0.01), honest=np.log(1e6))


class Peak(NamedTuple):
    """A place on the family's axis, the prior's best shape there, and their log-likelihood."""

    x: float
    shape: np.ndarray
    height: float


class Likelihood:
    """The marginal likelihood of one log under one family of models."""

    def __init__(self, log: VoteLog, family: Family) -> None:
        self.log, self.family = log, family
        self._examples, self._kinds, self._copies = log.kinds()
        self._ridge: dict[float, Peak] = {}

    def at(self, x: float) -> Peak:
        """The profile likelihood: the best prior for this strength of herding."""
        if x not in self._ridge:
            nearest = min(self._ridge.values(), key=lambda peak: abs(peak.x - x), default=None)
            self._ridge[x] = self._climb(x, nearest.shape if nearest else prior.UNIFORM)
        return self._ridge[x]

    def peak(self) -> Peak:
        """The strength of herding, and the prior, that make the log most likely."""
        axis = self.family.strongest, self.family.honest
        # A search closes in slowly on an end of its range, where honest logs often peak.
        if self.at(axis[1]).height > self.at(axis[1] - 1e-3).height + 0.01:
            return self.at(axis[1])
        best = scipy.optimize.minimize_scalar(
            lambda x: -self.at(x).height, bounds=axis, options={"xatol": 1e-3}
        )
        return max(self.at(axis[1]), self.at(float(best.x)), key=lambda peak: peak.height)

    def estimate(self, peak: Peak, inflation: float = 1.0) -> Estimate:
        """The parameter and its 95% profile interval, with its variance times `inflation`."""

        def excess(x: float) -> float:
            # The root of the deviance is nearly straight in x, so few steps find the crossing.
            return np.sqrt(2 * max(peak.height - self.at(x).height, 0) / inflation) - _Z

        def end(limit: float) -> float:
            tried = [x for x in self._ridge if (x - peak.x) * (limit - x) > 0]
            for outside in (*sorted(tried, key=lambda x: abs(x - peak.x)), limit):
                if excess(outside) > 0:
                    return scipy.optimize.brentq(excess, peak.x, outside, xtol=5e-4)
            return limit

        ends = peak.x, end(self.family.strongest), end(self.family.honest)
        return Estimate(*(float(self.family.parameter(x)) for x in ends))

    def fewest_signals(self, peak: Peak) -> float:
        """The least m of beta herding that the spread of the scores allows, at 95% confidence.

        It would scatter the scores of items of one quality θ with the variance θ(1 − θ)/(m + 1).
        """
        log, theta = self.log, prior.quality(prior.midpoints(CELLS))
        masses, freedom = prior.masses(peak.shape), max(log.sizes.size - 1, 1)
        mean = masses @ theta
        variance = masses @ (theta - mean) ** 2 * freedom / chdtri(freedom, 0.975)
        # Each world herds by itself, and an author's vote steadies a score as a signal would.
        variance *= pd.unique(log.history).size / log.sizes.size
        return max(float(mean * (1 - mean) / variance) - 1 - (log.opening is not None), 0.0)

    def plainest(self, peak: Peak) -> Peak:
        """The peak with a Beta prior, unless the log clearly calls for the bends.

        Bends that are fitted to noise would make the items' intervals too narrow.
        """
        beta = self._climb(peak.x, prior.UNIFORM_BETA)
        return peak if peak.height > beta.height + _WORTH_BENDING else beta

    def qualities(self, peak: Peak) -> np.ndarray:
        """Three rows: each item's posterior mean, and the ends of its 95% interval."""
        votes, nodes = self.log.under(self.family.model(peak.x)), 4 * CELLS
        by_cell, blocks = prior.masses(peak.shape) + 1e-200, []
        for items in np.split(self._examples, range(_BLOCK, self._examples.size, _BLOCK)):
            starts, widths, _, masses = self._curves(items, votes, nodes)
            places = starts[:, None] + widths[:, None] * prior.midpoints(nodes)
            masses *= np.interp(places, prior.midpoints(CELLS), by_cell)
            masses /= masses.sum(axis=1, keepdims=True)
            ends = [starts + widths * _quantile(masses, level) for level in (0.025, 0.975)]
            blocks.append([np.vecdot(masses, prior.quality(places)), *map(prior.quality, ends)])
        return np.hstack(blocks)[:, self._kinds]

    def _climb(self, x: float, start: np.ndarray) -> Peak:
        votes = self.log.under(self.family.model(x))
        starts, widths, heights, curves = self._curves(self._examples, votes, CELLS)
        for i in np.flatnonzero(widths < 1):
            places = starts[i] + widths[i] * prior.midpoints(CELLS)
            curves[i] = np.bincount((places * CELLS).astype(int), widths[i] * curves[i], CELLS)
        shape, height = prior.fit(curves, self._copies, start)
        return Peak(x, shape, height + self._copies @ heights)

    def _curves(self, items: np.ndarray, votes: Votes, nodes: int) -> tuple[np.ndarray, ...]:
        """Each item's likelihood on nodes that fill a window of the prior's range.

        Returns the windows' starts and widths, and the likelihoods as a log-height times a curve.
        """
        grid = prior.midpoints(nodes)
        starts, widths = np.zeros(items.size), np.ones(items.size)
        curves = np.zeros((items.size, nodes))
        _add_votes(items, votes, prior.quality(grid), curves, np.ones(nodes))

        # An item of many votes can peak between two nodes, so its window closes in on the peak.
        for i in np.flatnonzero(self.log.sizes[items] > 200):
            while (
                held := np.flatnonzero(curves[i] > curves[i].max() - _NEGLIGIBLE)
            ).size < nodes / 8:
                left, right = np.clip([held[0] - 1, held[-1] + 2], 0, nodes) / nodes
                starts[i], widths[i] = starts[i] + widths[i] * left, widths[i] * (right - left)
                theta, curves[i] = prior.quality(starts[i] + widths[i] * grid), 0
                _add_votes(items[i : i + 1], votes, theta, curves[i : i + 1], np.ones(nodes))
        heights = curves.max(axis=1)
        curves -= heights[:, None]
        return starts, widths, heights, np.exp(curves.clip(-200, out=curves), out=curves)


def _quantile(masses: np.ndarray, level: float) -> np.ndarray:
    """How far along each row, from 0 to 1, its running total reaches `level`."""
    reached = masses.cumsum(axis=1)
    at = np.arange(len(masses)), (reached > level).argmax(axis=1)
    return (at[1] + 1 - (reached[at] - level) / masses[at]) / masses.shape[1]


@njit
def _add_votes(
    items: np.ndarray, votes: Votes, theta: np.ndarray, totals: np.ndarray, product: np.ndarray
) -> None:
    """Add each item's log-likelihood at each θ to its row of `totals`. `product` holds ones."""
    edges, up, average, share = votes
    for row in range(items.size):
        end = edges[items[row] + 1]
        for t in range(edges[items[row]], end):
            crowd, own = (1 - share[t]) * average[t], share[t]
            base, slope = (crowd, own) if up[t] else (1 - crowd, -own)
            for j in range(theta.size):
                product[j] *= base + slope * theta[j]
            # One logarithm serves 100 votes. Only nodes of no weight can underflow in between.
            if (end - t) % 100 == 1:
                for j in range(theta.size):
                    totals[row, j] += np.log(product[j] + 1e-300)
                    product[j] = 1.0
