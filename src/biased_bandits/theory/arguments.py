"""Checks on the numbers, or arrays of them, that the theory functions take."""

import reprlib
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from biased_bandits.errors import InputError


def numbers(
    name: str, given: ArrayLike, allowed: str, test: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """`given` as an array, if all of it passes the `test` that `allowed` puts in words."""
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if not values.size or not test(values).all():
        raise InputError(f"{name} must be {allowed}; got {reprlib.repr(given)}")
    return values


def probabilities(name: str, given: ArrayLike) -> np.ndarray:
    return numbers(name, given, "from 0 to 1", lambda x: (x >= 0) & (x <= 1))


def counts(name: str, given: ArrayLike, most: int = 10**18) -> np.ndarray:
    allowed = f"whole, from 1 to {most:,}"
    whole = numbers(name, given, allowed, lambda x: (x >= 1) & (x <= most) & (x == np.rint(x)))
    return whole.astype(np.int64)


def single(name: str, values: np.ndarray) -> float:
    if values.size != 1:
        raise InputError(f"{name} must be one number; got {values.size} of them")
    return values.item()
