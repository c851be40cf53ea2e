"""Where the average vote can settle: the fixed points of F, its slope there, and its inverse."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

Responses = Callable[[Any, Any], np.ndarray]

_RHO_GRID = np.linspace(0, 1, 257)


def fixed_points(F: Responses, thetas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair (θ, ρ) with F(θ, ρ) = ρ and θ among `thetas`, ordered by θ and then by ρ.

    Roots are bracketed on a grid, so two that lie within 1/256 of each other can be missed.
    """
    sign = np.sign(F(thetas[:, None], _RHO_GRID) - _RHO_GRID)
    on_grid = sign == 0
    crossing = np.pad(sign[:, :-1] * sign[:, 1:] < 0, ((0, 0), (0, 1)))
    row, column = np.nonzero(on_grid | crossing)
    theta, side = thetas[row], sign[row, column]
    low, high = _RHO_GRID[column], _RHO_GRID[column + crossing[row, column]]
    for _ in range(46):  # bisection of all brackets at once, to the last bit
        middle = (low + high) / 2
        same_side = np.sign(F(theta, middle) - middle) == side
        low, high = np.where(same_side, middle, low), np.where(same_side, high, middle)
    return theta, (low + high) / 2


def slope(f: Callable[[Any], np.ndarray], x: Any, step: float = 1e-5) -> np.ndarray:
    """The derivative of f, by differences that stay inside [0, 1]."""
    low, high = np.maximum(x - step, 0), np.minimum(x + step, 1)
    return (f(high) - f(low)) / (high - low)


def depends_on_count(responses: Callable[..., np.ndarray]) -> bool:
    """Whether Feedback(θ, ρ, n) differs, anywhere on a grid, from its value after one vote."""
    theta, rho = np.linspace(0, 1, 8)[:, None], np.linspace(0, 1, 10)
    counts = np.array([1, 2, 3, 5, 10, 30, 100, 10**3, 10**4, 10**6, 10**9])[:, None, None]
    return bool(np.ptp(responses(theta, rho, counts), axis=0).max() > 1e-12)


def convexity(F: Responses) -> float | None:
    """One minus the supremum of ∂F/∂ρ over all fixed points; None if there are none."""
    low, high, steepest = 0.0, 1.0, -np.inf
    for _ in range(3):  # each pass looks more closely around the steepest θ so far
        theta, rho = fixed_points(F, np.linspace(low, high, 51))
        if not theta.size:
            return None
        slopes = slope(partial(F, theta), rho)
        steepest = max(steepest, slopes.max())
        best, reach = theta[slopes.argmax()], (high - low) / 50
        low, high = max(best - reach, 0), min(best + reach, 1)
    return float(1 - steepest)


def implied_quality(model: Any, rho: float, n: int, fallback: float) -> float:
    """Tang & Ho's Equation 4: the θ in [0, 1] at which the average vote `rho` is a fixed point.

    With no such θ it is the end of [0, 1] that comes closer, and `fallback` if neither does.
    """
    low, high = 0.0, 1.0
    at_low, at_high = model._chance(low, rho, n) - rho, model._chance(high, rho, n) - rho
    if at_low == at_high:
        return fallback
    if at_low * at_high >= 0:
        return low if abs(at_low) < abs(at_high) else high
    # The Illinois method. Its first step is exact when F is affine in θ.
    for _ in range(200):
        theta = high - at_high * (high - low) / (at_high - at_low)
        miss = model._chance(theta, rho, n) - rho
        if abs(miss) < 1e-14:
            break
        low, at_low = (high, at_high) if miss * at_high < 0 else (low, at_low / 2)
        high, at_high = theta, miss
    return theta
