"""Does the order of the votes matter, and does it matter only as the fitted model says?

Both tests rank the log among imitations of itself, on the same few measures of order.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from biased_bandits.votes.likelihood import Posterior
from biased_bandits.votes.log import Herding, VoteLog

_IMITATIONS = 99
_MEASURES = 5


def against_shuffles(log: VoteLog) -> float:
    """The p-value of "order does not matter". It is exact, however qualities are spread."""

    def shuffled(rng: np.random.Generator) -> np.ndarray:
        up = log.up.copy()
        _shuffle(log.edges, rng.random(up.size), up)
        return up

    return _p_value(log, shuffled)


def against_model(log: VoteLog, model: Herding, qualities: Posterior) -> float:
    """The p-value of "the model explains the order", from logs simulated under it."""
    share = log.own_shares(model)

    def simulated(rng: np.random.Generator) -> np.ndarray:
        up, theta = np.empty_like(log.up), qualities.draw(rng)
        _cast(log.edges, share, theta, rng.random(up.size), up)
        return up

    return _p_value(log, simulated)


def _p_value(log: VoteLog, imitate: Callable[[np.random.Generator], np.ndarray]) -> float:
    # A fixed seed gives one log one verdict.
    rng = np.random.default_rng(0)
    measures = np.zeros((1 + _IMITATIONS, _MEASURES))
    for row, totals in enumerate(measures):
        _measure(log.edges, imitate(rng) if row else log.up, log.shown, totals)
    # The floor keeps rounding error in a measure that cannot vary from counting as evidence.
    spread = np.maximum(measures.std(axis=0), 1e-6)
    oddness = (np.abs(measures - measures.mean(axis=0)) / spread).max(axis=1).round(3)
    return float(np.mean(oddness >= oddness[0]))


@njit(error_model="numpy")
def _measure(edges: np.ndarray, up: np.ndarray, shown: np.ndarray, totals: np.ndarray) -> None:
    """Add up five measures of order over the items, each on votes centred at their item's mean.

    The first two are the slopes at which the forward and the backward fit leave honest voting.
    """
    for i in range(edges.size - 1):
        start, n, ups = edges[i], edges[i + 1] - edges[i], 0
        for t in range(n):
            ups += up[start + t]
        mean = ups / n
        forward = backward = trend = streak = hidden = before = last = 0.0
        hidden_votes = 0
        for t in range(n):
            vote = up[start + t] - mean
            if t == 0 or not shown[start + t]:
                hidden += vote
                hidden_votes += 1
            else:
                forward += vote * before / t
            before += vote
            if t < n - 1:
                backward -= vote * before / (n - 1 - t)
            trend += vote * t
            streak += vote * last
            last = vote
        variance = (ups + 1) / (n + 2) * (n - ups + 1) / (n + 2)
        totals[0] += forward / variance
        totals[1] += backward / variance
        totals[2] += trend / n / np.sqrt(n * variance)
        totals[3] += streak / variance / np.sqrt(n)
        if 1 < hidden_votes < n:
            totals[4] += hidden * hidden / variance * n / (hidden_votes * (n - hidden_votes))


@njit
def _shuffle(edges: np.ndarray, noise: np.ndarray, up: np.ndarray) -> None:
    """Fisher and Yates's shuffle, within each item."""
    for i in range(edges.size - 1):
        for t in range(edges[i], edges[i + 1]):
            other = edges[i] + int(noise[t] * (t + 1 - edges[i]))
            up[t], up[other] = up[other], up[t]


@njit(error_model="numpy")
def _cast(
    edges: np.ndarray, share: np.ndarray, theta: np.ndarray, noise: np.ndarray, up: np.ndarray
) -> None:
    """Cast every vote anew."""
    for i in range(theta.size):
        ups = 0
        for t in range(edges[i], edges[i + 1]):
            # noise < s·θ + (1 − s)·ups/n, without the division.
            n = max(t - edges[i], 1)
            vote = n * (noise[t] - share[t] * theta[i]) < (1 - share[t]) * ups
            up[t] = vote
            ups += vote
