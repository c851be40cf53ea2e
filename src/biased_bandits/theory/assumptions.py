"""Does a feedback function meet the assumptions of Tang & Ho's section 4, and what is its λ̄?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy
from numpy.typing import ArrayLike

from biased_bandits.feedback import LogisticHerding, equilibrium
from biased_bandits.theory.arguments import Range, average_herding
from biased_bandits.theory.descent import fixed_points

_THETAS, _RHOS = np.linspace(0, 1, 101), np.linspace(0, 1, 257)
_STEEPNESSES = np.linspace(0, 8, 33)
_STEP = 1e-7
_DECIMALS = 6  # slopes are no more exact than this, and λ̄ = 1/2 must come out as 1/2
_ZOOM = 16


@dataclass(frozen=True, repr=False)
class Assumptions:
    """What `check_assumptions` found. It prints in words."""

    a1: bool
    """A1: F rises strictly with θ and never falls with ρ."""
    a2: bool
    """A2: F is differentiable and Lipschitz in ρ."""
    lipschitz: float
    r""":math:`L_F^\rho`, the largest size of F's slope in ρ. Infinite if that is unbounded."""
    convexity: float
    r""":math:`\bar\lambda` of Theorem 4.3: the least curvature of G anywhere."""
    local_convexity: float | None
    r""":math:`\bar\lambda` of appendix B.5, which `AvgUCB` uses: the least at a fixed point."""
    quality_slope: float
    r""":math:`D_\theta` of Lemma B.3: F's least slope in θ."""
    average_slope: float
    r""":math:`D_\rho` of Lemma B.3: F's least slope in ρ."""
    problems: tuple[str, ...]
    """Each condition of Theorem 4.6 and its proof that fails, in words."""

    @property
    def guaranteed(self) -> bool:
        """Whether Theorem 4.6 covers this F."""
        return not self.problems

    def __repr__(self) -> str:
        local = "undefined" if self.local_convexity is None else f"{self.local_convexity:.4g}"
        lines = [
            f"A1 (rises with θ, never falls with ρ): {'holds' if self.a1 else 'fails'}",
            f"A2 (smooth in ρ): {'holds' if self.a2 else 'fails'}",
            f"Steepest slope in ρ: L = {self.lipschitz:.4g}",
            f"Least curvature of G: λ̄ = {self.convexity:.4g} ({local} at fixed points)",
            "Theorem 4.6 applies." if self.guaranteed else "Theorem 4.6 does not apply:",
        ]
        return "\n".join(lines + [f"- {problem}" for problem in self.problems])


def check_assumptions(feedback: object) -> Assumptions:
    r"""Test F for Tang & Ho's assumptions A1 and A2, and measure :math:`\bar\lambda`.

    .. math:: \bar\lambda = \inf \frac{\partial^2 G}{\partial \rho^2}
        = 1 - \sup \frac{\partial F}{\partial \rho}

    The test is numerical, on a grid of 101 qualities and 257 averages that is refined where F
    bends most. It can miss a flaw that fits between the grid's points.

    Args:
        feedback: `LinearHerding`, `LogisticHerding`, `CustomHerding` or a function F(theta, rho).

    Returns:
        The findings as `Assumptions`, which print in words.

    Example:
        >>> found = theory.check_assumptions(lambda theta, rho: 0.3 * theta + 0.7 * rho)
        >>> found.guaranteed, found.convexity
        (True, 0.3)
    """
    model = average_herding(feedback)
    F, theta = model.responses, _THETAS[:, None]
    values = F(theta, _RHOS)
    in_theta, in_rho = np.diff(values, axis=0), np.diff(values, axis=1)
    slopes, roughness = _slopes_in_rho(F)
    lipschitz = np.inf if roughness and roughness[0] == "no bounded slope" else abs(slopes).max()
    quality_slope = _tidy(equilibrium.slope(lambda x: F(x, _RHOS), theta, _STEP).min())

    problems = []
    if in_theta.min() <= 0:
        problems.append(f"F does not rise with θ {_near(in_theta)}")
    if in_rho.min() < -1e-12:
        problems.append(f"F falls with ρ {_near(in_rho)}")
    a1 = not problems
    if roughness:
        problems.append("F has {} near θ = {:.2f}, ρ = {:.2f}".format(*roughness))
    if _tidy(lipschitz) >= 1:
        problems.append("L is not below 1")
    if a1 and quality_slope <= 0:
        problems.append("F's slope in θ reaches 0, which its proof rules out")
    local = model.convexity()
    return Assumptions(
        a1=a1,
        a2=not roughness,
        lipschitz=_tidy(lipschitz),
        convexity=_tidy(1 - (lipschitz if slopes.max() >= -slopes.min() else slopes.max())),
        local_convexity=None if local is None else _tidy(local),
        quality_slope=quality_slope,
        average_slope=_tidy(slopes.min()),
        problems=tuple(problems),
    )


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

    above = np.array([miss(k) >= 0 for k in _STEEPNESSES])
    roots = (
        scipy.optimize.brentq(miss, *_STEEPNESSES[i : i + 2], xtol=1e-9)
        for i in np.flatnonzero(np.diff(above))
    )
    # λ̄ jumps where new fixed points appear, and a jump past the target is not a solution.
    return [k for k in roots if abs(miss(k)) < 1e-6]


def _slopes_in_rho(F: equilibrium.Responses) -> tuple[np.ndarray, tuple[str, float, float] | None]:
    """Slopes from all over the square, and the kind and place of a rough spot if there is one.

    Zoom in on each quality's sharpest bend. A smooth F looks ever straighter there, a corner
    keeps its angle, and a jump looks ever steeper.
    """
    theta, rows = _THETAS[:, None], np.arange(len(_THETAS))
    rho = np.tile(_RHOS, (len(_THETAS), 1))
    found, bends, steepest = [equilibrium.slope(partial(F, theta), rho, _STEP)], [], []
    for _ in range(5):
        slopes = np.diff(F(theta, rho)) / np.diff(rho)
        bend = abs(slopes[:, 2:] - slopes[:, :-2])
        found.append(slopes)
        bends.append(bend.max(axis=1))
        steepest.append(abs(slopes).max(axis=1))
        first = bend.argmax(axis=1)
        rho = np.linspace(rho[rows, first], rho[rows, first + 3], 3 * _ZOOM + 1, axis=1)
    flaws = {
        "no bounded slope": steepest[-1] > 1.05 * steepest[-2] + 1e-3,
        "a corner": bends[-1] > 0.5 * bends[-2] + 1e-6,
    }
    for flaw, where in flaws.items():
        if where.any():
            return np.hstack(found), (flaw, _THETAS[where.argmax()], rho[where.argmax(), 0])
    return np.hstack(found), None


def _near(steps: np.ndarray) -> str:
    row, column = np.unravel_index(steps.argmin(), steps.shape)
    return f"near θ = {_THETAS[row]:.2f}, ρ = {_RHOS[column]:.2f}"


def _tidy(slope: float) -> float:
    return round(float(slope), _DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0
