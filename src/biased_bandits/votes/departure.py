"""Does the fitted model miss a pattern in time?

A vote's surprise is the vote minus its chance under the model, given the item's earlier votes. If
the model is right, nothing known before the vote predicts its surprise, whichever items the site
chose to show. So we regress the surprises on a few patterns: a score test.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import chdtrc, logit

from biased_bandits.votes import prior, voters
from biased_bandits.votes.likelihood import Likelihood, Peak
from biased_bandits.votes.log import VoteLog, Votes

_STEP = 1e-6
_MOST_NODES_PER_CELL = 12
# The share of a running sum of surprises that is kept from one vote to the next.
_SHORT_MEMORY, _LONG_MEMORY = 0.6, 0.95

# What each pattern means if its slope is positive, and if it is negative.
_FINDINGS = [
    ("votes come in short streaks", "votes go against the few just before them"),
    ("items go through good and bad spells", "votes push back against an item's recent record"),
    ("votes get kinder as an item gathers more", "votes get harsher as an item gathers more"),
    ("votes cast without the history are kinder", "votes cast without the history are harsher"),
]


class Pattern(NamedTuple):
    """What the model misses, in the pattern that stands out most and in all of them together.

    `deviance` is the test's χ². `shift` is the root mean square change that the patterns make to
    the chance of an up vote, and `size` is that change in standard deviations of a vote.
    """

    finding: str
    deviance: float
    p_value: float
    shift: float
    size: float


class Departure(NamedTuple):
    """All that the model misses. `pattern` allows for the voters' generosity, and `raw` does not.

    `generosity` is the standard deviation between voters in the chance of an up vote. It multiplies
    the variance of the fitted strength of herding by `inflation`. `voters` explains the last two.
    """

    pattern: Pattern
    raw: Pattern
    generosity: float = 0.0
    inflation: float = 1.0
    camps: bool | None = None
    hiding_p_value: float = 1.0


def find_departure(likelihood: Likelihood, peak: Peak) -> Departure:
    """Test the model at `peak`, allowing for its having been fitted to the same votes."""
    log = likelihood.log
    # The nodes must be about as close as the longest history's standard error.
    fineness = min(1 + int(np.sqrt(log.sizes.max()) / 25), _MOST_NODES_PER_CELL)
    chance = _chances(likelihood, peak.x, peak.shape, fineness)
    surprise, spread = log.up - chance, np.sqrt(chance * (1 - chance))
    camps = voters.find_camps(log, surprise, spread**2)
    hiding = voters.hiding_p_value(log) if camps else 1.0

    # One row for each way to move the log-odds: first by the fitted parameters, then by a pattern.
    steps = np.eye(1 + peak.shape.size) * _STEP
    rows = np.empty((len(steps) + len(_FINDINGS), chance.size))
    fitted, patterns = np.split(rows, [len(steps)])
    unmoved = logit(_chances(likelihood, peak.x, peak.shape))
    for row, step in zip(fitted, steps, strict=True):
        moved = _chances(likelihood, peak.x - step[0], peak.shape + step[1:])
        row[:] = (logit(moved) - unmoved) / _STEP
    _running_sums(log.edges, surprise, _SHORT_MEMORY, patterns[0])
    _running_sums(log.edges, surprise, _LONG_MEMORY, patterns[1])
    patterns[2], patterns[3] = np.log1p(log.earlier), log.seen < log.earlier
    rows *= spread

    raw = _test(log, fitted, patterns, surprise / spread, spread)
    if log.voter is None or not (variance := voters.generosity(log.voter, surprise, spread**2)):
        return Departure(raw, raw, camps=camps, hiding_p_value=hiding)

    # One voter's generosity moves all of their votes, so these count for less than separate ones.
    strength = _beyond(fitted[1:], fitted[:1].copy())[0]
    by_voter = np.bincount(log.voter, strength * spread)
    inflation = 1 + variance * (by_voter @ by_voter) / (1 + strength @ strength)
    # Generalised least squares: take out as much of each voter's mean as generosity accounts for.
    weights, errors = np.bincount(log.voter, spread**2), surprise / spread
    part = (1 - (1 + variance * weights) ** -0.5) / weights
    for row in (*rows, errors):
        row -= spread * (part * np.bincount(log.voter, row * spread))[log.voter]
    pattern = _test(log, fitted, patterns, errors, spread)
    return Departure(pattern, raw, variance**0.5 * np.mean(spread**2), inflation, camps, hiding)


def _beyond(fitted: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    """Keep, in place, the part of each pattern that the fitted parameters could not imitate."""
    imitations = np.linalg.pinv(fitted @ fitted.T, 1e-10, hermitian=True) @ (fitted @ patterns.T)
    for pattern, imitation in zip(patterns, imitations.T, strict=True):
        pattern -= imitation @ fitted
    return patterns


def _test(
    log: VoteLog, fitted: np.ndarray, patterns: np.ndarray, errors: np.ndarray, spread: np.ndarray
) -> Pattern:
    """Regress the `errors`, which are surprises in standard deviations, on the patterns."""
    scores = _beyond(fitted, patterns) @ errors
    # The ridge silences a pattern that the log barely has room for.
    information = patterns @ patterns.T + np.eye(len(patterns))
    deviance = float(scores @ np.linalg.solve(information, scores))
    freedom = 3 + log.has_both_kinds

    z = scores / np.sqrt(information.diagonal())
    strongest = np.abs(z).argmax()
    size = np.sqrt(max(deviance - freedom, 0) / max(errors.size - log.sizes.size, 1))
    return Pattern(
        finding=_FINDINGS[strongest][int(z[strongest] < 0)],
        deviance=deviance,
        p_value=float(chdtrc(freedom, deviance)),
        shift=float(size * np.sqrt(np.mean(spread**2))),
        size=float(size),
    )


def _chances(likelihood: Likelihood, x: float, shape: np.ndarray, fineness: int = 1) -> np.ndarray:
    """Each vote's chance of being up, given its item's earlier votes, on this many nodes a cell."""
    votes = likelihood.log.under(likelihood.family.model(x))
    start = np.repeat(prior.masses(shape), fineness) / fineness
    theta = prior.quality(prior.midpoints(start.size))
    chances = np.empty(likelihood.log.up.size)
    _predict(votes, theta, start, start.copy(), chances)
    return chances


@njit(fastmath=True)
def _predict(
    votes: Votes, theta: np.ndarray, start: np.ndarray, belief: np.ndarray, chances: np.ndarray
) -> None:
    """Fill in `chances`, following each item's posterior from vote to vote by Bayes's rule."""
    edges, up, average, share = votes
    for i in range(edges.size - 1):
        for j in range(theta.size):
            belief[j] = start[j]
        for t in range(edges[i], edges[i + 1]):
            total = mean = 0.0
            for j in range(theta.size):
                total += belief[j]
                mean += belief[j] * theta[j]
            crowd, own = (1 - share[t]) * average[t], share[t]
            chances[t] = crowd + own * mean / total
            base, slope = (crowd, own) if up[t] else (1 - crowd, -own)
            # The floor keeps a belief from underflowing, which is slow and can never be undone.
            for j in range(theta.size):
                belief[j] = belief[j] * (base + slope * theta[j]) / total + 1e-200


@njit
def _running_sums(edges: np.ndarray, values: np.ndarray, memory: float, sums: np.ndarray) -> None:
    """Fill in, for each vote, a fading sum of the values of its item's earlier votes."""
    for i in range(edges.size - 1):
        total = 0.0
        for t in range(edges[i], edges[i + 1]):
            sums[t] = total
            total = memory * total + values[t]
