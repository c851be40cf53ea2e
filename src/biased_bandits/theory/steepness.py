"""Two readings of the λ̄ that Tang & Ho's appendix B.5 gives to a G that is not convex."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from biased_bandits.feedback import LogisticHerding
from biased_bandits.theory.arguments import Range
from biased_bandits.theory.descent import fixed_points

_GRID = np.linspace(0, 8, 33)


def valley_curvature(feedback: object, theta: ArrayLike) -> float:
    r"""The least curvature of G at a stable fixed point, over some qualities.

    .. math:: \min \{1 - \partial F / \partial \rho :
        \rho = F(\theta, \rho), \ \partial F / \partial \rho < 1\}

    This is our reading of the "local convexity of equilibrium points" in Tang & Ho's appendix B.5.
    Their formula also counts the hilltops of G, and so is negative wherever G has two valleys.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).
        theta: The qualities. If a valley appears at some quality, it is flat there, and so the
            result depends on how close to that quality they come.

    Returns:
        The curvature, or NaN if no fixed point is stable.

    Example:
        >>> round(theory.valley_curvature(bb.LogisticHerding(8, 0.4), theta=[0, 0.5, 1]), 4)
        0.525
    """
    curvatures = fixed_points(feedback, theta)["curvature"]
    return float(curvatures[curvatures > 0].min())


def steepness_for(convexity: float, midpoint: float) -> list[float]:
    r"""Each steepness k from 0 to 8 at which Tang & Ho's Equation 11 has this :math:`\bar\lambda`.

    .. math:: \bar\lambda = 1 - \sup_\theta \max_{\rho = F(\theta, \rho)} \partial F / \partial \rho

    That is appendix B.5's formula. Roots are bracketed on a grid, so two that lie within 1/4 of
    each other can be missed.

    Args:
        convexity: The :math:`\bar\lambda` to match.
        midpoint: :math:`b`, as in `LogisticHerding`.

    Returns:
        The steepnesses in rising order, which may be none.
    """
    convexity = Range("finite", np.isfinite).one("convexity", convexity)

    def miss(k: float) -> float:
        # F is continuous, so there is always a fixed point and λ̄ is never None.
        return (LogisticHerding(k, midpoint).convexity() or 0.0) - convexity

    above = np.array([miss(k) >= 0 for k in _GRID])
    roots = (
        scipy.optimize.brentq(miss, *_GRID[i : i + 2], xtol=1e-9)
        for i in np.flatnonzero(np.diff(above))
    )
    # λ̄ jumps where new fixed points appear, and a jump past the target is not a solution.
    return [k for k in roots if abs(miss(k)) < 1e-6]
