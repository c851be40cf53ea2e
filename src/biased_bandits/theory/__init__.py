"""Fixed points, bounds and information: what the papers predict, in plain NumPy and SciPy."""

from biased_bandits.theory.affinity import (
    affinity_lower_shape,
    affinity_upper_shape,
    initial_bias_limits,
    unbiased_shape,
)
from biased_bandits.theory.assumptions import Assumptions, check_assumptions

__all__ = [
    "Assumptions",
    "affinity_lower_shape",
    "affinity_upper_shape",
    "check_assumptions",
    "initial_bias_limits",
    "unbiased_shape",
]
