"""Checks on the numbers and the models that the theory functions take."""

import reprlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from biased_bandits.errors import InputError
from biased_bandits.feedback import FeedbackModel, Herding, as_model
from biased_bandits.feedback.base import Model
from biased_bandits.feedback.equilibrium import depends_on_count


class Range(NamedTuple):
    """The numbers that an argument may take, in words and as a test."""

    words: str
    test: Callable[[np.ndarray], np.ndarray]

    def array(self, name: str, given: ArrayLike) -> np.ndarray:
        try:
            values = np.asarray(given, dtype=float)
        except (TypeError, ValueError, OverflowError):
            values = np.empty(0)
        check_argument(values.size and self.test(values).all(), name, self.words, given)
        return values

    def one(self, name: str, given: ArrayLike) -> float:
        values = self.array(name, given)
        check_argument(values.size == 1, name, "one number", given)
        return values.item()


PROBABILITY = Range("from 0 to 1", lambda x: (x >= 0) & (x <= 1))
INTERIOR = Range("between 0 and 1, exclusive", lambda x: (x > 0) & (x < 1))


def at_least(least: int) -> Range:
    return Range(f"finite, and {least} or more", lambda x: (x >= least) & (x < np.inf))


def whole(most: int) -> Range:
    return Range(f"whole, from 1 to {most:,}", lambda x: (x >= 1) & (x <= most) & (x == x.round()))


def arm_qualities(given: ArrayLike, fewest: int = 1) -> np.ndarray:
    theta = PROBABILITY.array("qualities", given)
    wanted = f"a list with a number for each arm, and at least {fewest}"
    check_argument(theta.ndim == 1 and theta.size >= fewest, "qualities", wanted, given)
    return theta


def gaps_of(qualities: ArrayLike, fewest: int = 1) -> np.ndarray:
    """How far each arm that is not a best one falls short."""
    theta = arm_qualities(qualities, fewest)
    return theta.max() - theta[theta < theta.max()]


def memoryless(model: Model, family: type[Model], arms: int = 1) -> Model:
    """The model, started. Every formula takes a report to depend on the history alone."""
    check_argument(isinstance(model, family), "model", f"of the class {family.__name__}", model)
    started = model.started(arms)
    check_argument(not started.has_memory(), "model", "one without a memory", model)
    if isinstance(started, Herding):
        started._check_response()
    return started


def average_herding(feedback: object) -> Herding:
    """The model, if its voters respond to the quality and the average vote alone."""
    model = as_model(feedback)
    if isinstance(model, Herding):
        model = memoryless(model, Herding)
        if not depends_on_count(model.responses):
            return model
    raise InputError(
        "feedback must depend on the quality and the average vote alone, as LinearHerding, "
        f"LogisticHerding and a function F(theta, rho) do; got {model!r}"
    )


def check_argument(holds: object, name: str, words: str, given: object) -> None:
    if not holds:
        shown = repr(given) if isinstance(given, FeedbackModel) else reprlib.repr(given)
        raise InputError(f"{name} must be {words}; got {shown}")
