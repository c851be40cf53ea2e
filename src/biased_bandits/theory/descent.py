"""One arm's average vote as gradient descent: the landscape, its fixed points, the exact law."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biased_bandits.feedback import Seen, equilibrium
from biased_bandits.theory.arguments import PROBABILITY, average_herding, whole

_NODES = 128
_NEGLIGIBLE = 1e-300


def latent_function(feedback: object, theta: ArrayLike, rho: ArrayLike) -> np.ndarray:
    r"""The function that the average vote descends (Tang & Ho, Equation 2).

    .. math:: G(\theta, \rho) = \int_0^\rho \bigl(r - F(\theta, r)\bigr) \, dr

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        theta: The quality, one number or several.
        rho: The average vote, which is broadcast against `theta`.

    Returns:
        G at each pair.
    """
    F = average_herding(feedback).responses
    theta, rho = PROBABILITY.array("theta", theta), PROBABILITY.array("rho", rho)
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    average = F(theta[..., None], rho[..., None] * (nodes + 1) / 2) @ weights / 2
    return rho**2 / 2 - rho * average


def fixed_points(feedback: object, theta: ArrayLike) -> pd.DataFrame:
    r"""The set :math:`\{\rho : F(\theta, \rho) = \rho\}` of Tang & Ho's Lemma 4.1.

    Two points within 1/256 of each other can be missed.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        theta: The quality, one number or several.

    Returns:
        A table with a row for each point. Its columns are `theta`, `rho` and `curvature`, which is
        :math:`1 - \partial F / \partial \rho`, positive in a valley of G and negative on a hilltop.

    Example:
        >>> theory.fixed_points(bb.LogisticHerding(8, 0.4), theta=1).round(3)
           theta    rho  curvature
        0    1.0  0.063      0.525
        1    1.0  0.285     -0.630
        2    1.0  0.991      0.931
    """
    F = average_herding(feedback).responses
    theta, rho = equilibrium.fixed_points(F, PROBABILITY.array("theta", theta).ravel())
    curvature = 1 - equilibrium.slope(lambda x: F(theta, x), rho)
    return pd.DataFrame({"theta": theta, "rho": rho, "curvature": curvature})


def implied_quality(feedback: object, rho: ArrayLike) -> np.ndarray:
    r"""Tang & Ho's Equation 4: the quality in [0, 1] at which :math:`F(\theta, \rho) = \rho`.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        rho: The average vote, one number or several.

    Returns:
        A quality for each average. If there is none, it is the end of [0, 1] that comes closer, and
        NaN if neither does.

    Example:
        >>> theory.implied_quality(lambda theta, rho: (theta**2 + rho) / 2, [0.25, 0.64]).round(3)
        array([0.5, 0.8])
    """
    model = average_herding(feedback)
    solve = np.vectorize(lambda r: equilibrium.implied_quality(model, r, 1, np.nan), otypes=[float])
    return solve(PROBABILITY.array("rho", rho))


def average_law(feedback: object, theta: float, votes: ArrayLike) -> pd.DataFrame:
    r"""The exact distribution of one arm's average after each number of `votes`.

    With :math:`P_t(u)` the chance of :math:`u` up votes in :math:`t`, and :math:`p_t(u)` the
    chance that the next is up,

    .. math:: P_{t+1}(u) = P_t(u) \, (1 - p_t(u)) + P_t(u - 1) \, p_t(u - 1).

    This recursion is ours, for the model of Tang & Ho's section 4. The arm starts from the model's
    starting history.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        theta: The arm's quality.
        votes: :math:`t`, one number or several, up to a million. The time grows up to its square.

    Returns:
        A table with the columns `votes`, `rho` and `chance`. Chances below 1e-300 are left out.

    Example:
        >>> theory.average_law(bb.LinearHerding(0.5), theta=0.8, votes=2)
           votes  rho  chance
        0      2  0.0    0.36
        1      2  0.5    0.28
        2      2  1.0    0.36
    """
    model, theta = average_herding(feedback), PROBABILITY.one("theta", theta)
    wanted = set(whole(10**6).array("votes", votes).astype(int).flat)
    n0, rho0 = (start[0] for start in model.starting_history(1))
    chance, ups, tables = np.ones(1), np.zeros(1), []
    up = np.asarray(model.mean(theta, Seen(0, 1, n0, rho0, True)))
    for t in range(1, max(wanted) + 1):
        chance = np.append(chance * (1 - up), 0) + np.append(0, chance * up)
        ups = np.append(ups, ups[-1] + 1)
        kept = np.flatnonzero(chance >= _NEGLIGIBLE)
        chance, ups = chance[kept[0] : kept[-1] + 1], ups[kept[0] : kept[-1] + 1]
        rho = (n0 * rho0 + ups) / (n0 + t)
        if t in wanted:
            tables.append(pd.DataFrame({"votes": t, "rho": rho, "chance": chance}))
        up = model.responses(theta, rho)
    return pd.concat(tables, ignore_index=True)


def exact_tail(feedback: object, theta: float, votes: ArrayLike, epsilon: float) -> np.ndarray:
    r"""The chance that `tail_bound` bounds, computed exactly from `average_law`.

    .. math:: P(|\rho_t - \rho^*| \ge \epsilon)

    This is the left side of Tang & Ho's Theorem 4.3. Where F has several fixed points,
    :math:`\rho^*` is the nearest.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        theta: The arm's quality.
        votes: :math:`t`, one number or several, up to a million.
        epsilon: The size of the error.

    Returns:
        A chance for each number of votes.

    Example:
        >>> theory.exact_tail(bb.LinearHerding(0.5), theta=0.8, votes=[1, 2], epsilon=0.5)
        array([0.6 , 0.36])
    """
    epsilon, law = PROBABILITY.one("epsilon", epsilon), average_law(feedback, theta, votes)
    limits = fixed_points(feedback, theta)["rho"].to_numpy()
    errors = abs(law["rho"].to_numpy()[:, None] - limits).min(axis=1)
    # An error of exactly epsilon counts, however it was rounded.
    tails = (law["chance"] * (errors >= epsilon - 1e-12)).groupby(law["votes"]).sum()
    return tails.loc[np.ravel(votes)].to_numpy().reshape(np.shape(votes))
