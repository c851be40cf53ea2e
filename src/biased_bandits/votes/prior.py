"""How quality is spread over the items: a smooth distribution, fitted to the log.

It must be flexible, since a fit that is held to the wrong spread makes up for it with herding.
"""

from functools import cache

import numpy as np
import scipy
from scipy.special import softmax

CELLS = 64


def quality(place: np.ndarray) -> np.ndarray:
    """θ = sin²(πu / 2). Equal steps in u are dense near 0 and 1, and equally easy to tell apart."""
    return np.sin(np.pi / 2 * place) ** 2


def midpoints(count: int) -> np.ndarray:
    """The middles of this many equal parts of the range from 0 to 1."""
    return (np.arange(count) + 0.5) / count


# The two logarithms give every Beta distribution, and four polynomials bend it.
_THETA = quality(midpoints(CELLS))
_LOGS = np.log([_THETA, 1 - _THETA]).T
_BASIS = np.hstack([_LOGS, np.polynomial.chebyshev.chebvander(2 * _THETA - 1, 4)[:, 1:]])
UNIFORM, UNIFORM_BETA = np.zeros(_BASIS.shape[1]), np.zeros(_LOGS.shape[1])


def masses(shape: np.ndarray) -> np.ndarray:
    """The chance of each cell, for these first coefficients of the log-density."""
    return softmax(_BASIS[:, : shape.size] @ shape + _LOGS.sum(axis=1) / 2)


def fit(likelihoods: np.ndarray, copies: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, float]:
    """The best shape and its penalised log-likelihood, given each item's likelihood by cell."""
    # A normal penalty keeps a log of few items near the uniform distribution.
    items = copies.sum()
    stiffness = 1 / (1 + items / 4)

    @cache
    def loss(*point: float) -> tuple[float, np.ndarray, np.ndarray]:
        """Minus the penalised log-likelihood, with its gradient and its Hessian."""
        shape = np.array(point)
        prior = masses(shape) + 1e-200
        centred = (_BASIS - prior @ _BASIS)[:, : shape.size]
        evidence = likelihoods @ prior
        scores = likelihoods @ (prior[:, None] * centred) / evidence[:, None]
        surplus = prior * ((copies / evidence) @ likelihoods - items)
        information = (copies * scores.T) @ scores - (surplus * centred.T) @ centred
        return (
            stiffness * (shape @ shape) / 2 - copies @ np.log(evidence),
            stiffness * shape - copies @ scores,
            stiffness * np.eye(shape.size) + information,
        )

    best = scipy.optimize.minimize(
        lambda shape: loss(*shape)[:2],
        start,
        jac=True,
        hess=lambda shape: loss(*shape)[2],
        method="trust-exact",
        options={"gtol": 0.03 * np.sqrt(stiffness), "initial_trust_radius": 10.0},
    )
    return best.x, -best.fun
