"""Tang & Ho's voters, who lean towards the votes that they are shown."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np

from biased_bandits.errors import InputError, refuse
from biased_bandits.feedback import equilibrium
from biased_bandits.feedback.base import FeedbackModel, Seen, check_display, is_probability
from biased_bandits.feedback.own_function import WithFunction
from biased_bandits.parameters import (
    Flag,
    PerArm,
    Positive,
    Probability,
    Real,
    Whole,
    allowed,
    per_arm,
)
from biased_bandits.unchecked import Code, unchecked

_BAD_CHANCE = "a response must be a probability from 0 to 1; theta={}, rho={} and n={} gave {}"
_Votes = Annotated[Whole, allowed("", ge=0, le=10**12)]


def _formula(response: Code) -> Code:
    """Vouch for a response: it takes arrays, and always gives a probability."""
    vars(response)["is_formula"] = True
    return response


@unchecked
class Herding(FeedbackModel):
    """Voters who see the earlier votes. Subclass it, list its parameters, and write `response`.

    This is Tang & Ho's Feedback(θ, ρ, n), of their section 3. A vote is 1 (up) or 0 (down).
    As in the paper, an arm starts from :math:`n_0 = \\rho_0 = 0`, so its first vote leans down.
    A vote cast with the history hidden is up with probability :math:`\\theta`.

    Args:
        unbiased_first_vote: A voter who finds no earlier votes is unbiased too.
        starting_votes: :math:`n_0`, for all arms or for each. Policies see these votes as counts,
            and they add no regret.
        starting_average: :math:`\\rho_0`, for all arms or for each. It is what an arm's first voter
            sees, even where :math:`n_0 = 0`.

    Example:
        >>> class Sceptics(bb.Herding):
        ...     enough: int = 10
        ...
        ...     def response(self, theta, rho, n):
        ...         return theta if n < self.enough else (theta + rho) / 2
        >>> Sceptics().responses(1.0, 0.0, n=[5, 50]).tolist()
        [1.0, 0.5]
    """

    reports = "votes"
    _gives_votes = True

    _: KW_ONLY
    unbiased_first_vote: Flag = False
    starting_votes: Annotated[
        PerArm[_Votes], allowed("a whole number from 0 to 10^12, or a list with one for each arm")
    ] = 0
    starting_average: Annotated[
        PerArm[Probability], allowed("a number from 0 to 1, or a list with one for each arm")
    ] = 0.0

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        chance = Herding._trusted if hasattr(cls.response, "is_formula") else Herding._chance
        cls._chance = chance  # type: ignore[method-assign]

    def response(self, theta: Any, rho: Any, n: Any) -> Any:
        """The chance of an up vote from someone who is shown `n` votes with average `rho`."""
        raise InputError("a herding model needs the method response(self, theta, rho, n)")

    def _chance(self, theta: float, rho: float, n: int) -> float:
        """`response`, checked."""
        p = self.response(theta, rho, n)
        if self._gives_votes and not is_probability(p):
            refuse(_BAD_CHANCE, theta, rho, n, p)
        return p

    def _trusted(self, theta: float, rho: float, n: int) -> float:
        """`_chance` for a formula, which spares the check."""
        return self.response(theta, rho, n)

    def _check_response(self) -> None:
        """For whatever reads `response` in place of `mean`, which a subclass may have replaced."""
        if type(self).mean is Herding.mean:
            return
        for theta, rho, n in (0.2, 0.7, 3), (0.9, 0.4, 1000):
            shown = self.mean(theta, Seen(0, 2 * n, n, rho, True))
            if abs(shown - self.response(theta, rho, n)) > 1e-9:
                raise InputError(
                    f"this needs voters who do as response(self, theta, rho, n) says, and the mean "
                    f"of {self!r} does not; write the change in response"
                )

    def responses(self, theta: Any, rho: Any, n: Any = 1) -> np.ndarray:
        """`response` over arrays, which are broadcast together."""
        if hasattr(self.response, "is_formula"):
            return np.asarray(self.response(*np.broadcast_arrays(theta, rho, n)), dtype=float)
        return np.vectorize(self._chance, otypes=[float])(theta, rho, n)

    def convexity(self) -> float | None:
        """:math:`\\bar\\lambda`, one minus the steepest slope of F in ρ at any fixed point.

        This is the formula of Tang & Ho's appendix B.5. It is None where it is undefined, as it is
        when the response depends on the number of votes.
        """
        if equilibrium.depends_on_count(self.responses):
            return None
        return equilibrium.convexity(self.responses)

    def starting_history(self, arms: int) -> tuple[np.ndarray, np.ndarray]:
        votes = per_arm("starting_votes", self.starting_votes, arms).astype(np.int64)
        return votes, per_arm("starting_average", self.starting_average, arms)

    def mean(self, theta: float, seen: Seen) -> float:
        check_display(seen)
        if not seen.shown or (self.unbiased_first_vote and seen.n == 0):
            return theta
        return self._chance(theta, seen.rho, seen.n)


@unchecked
class LinearHerding(Herding):
    r"""Voters mix their own experience with the average vote (Tang & Ho, Example 1).

    .. math:: F(\theta, \rho) = w_\theta \theta + (1 - w_\theta) \rho

    Args:
        own_weight: :math:`w_\theta`. At 1 the voters are unbiased.
    """

    own_weight: Probability

    @_formula
    def response(self, theta: Any, rho: Any, n: Any) -> Any:
        return self.own_weight * theta + (1 - self.own_weight) * rho

    def convexity(self) -> float | None:
        is_linear = type(self).response is LinearHerding.response
        return self.own_weight if is_linear else super().convexity()


@unchecked
class LogisticHerding(Herding):
    r"""Voters respond to the average vote through a logistic curve (Tang & Ho, Equation 11).

    .. math:: F(\theta, \rho) = \theta f(\rho) + (1 - \theta) f(1 - \rho), \quad
        f(x) = \frac{1}{1 + e^{-k (x - b)}}

    Args:
        steepness: :math:`k`.
        midpoint: :math:`b`.
        mirrored: After a bad experience, :math:`f(1 - \rho)` is the chance of a *down* vote. This
            form meets assumption A1, which the printed one does not.
    """

    steepness: Annotated[Real, allowed("a number from 0 to 500", ge=0, le=500)]
    midpoint: Probability
    _: KW_ONLY
    mirrored: Flag = False

    @_formula
    def response(self, theta: Any, rho: Any, n: Any) -> Any:
        k, b = self.steepness, self.midpoint
        after_good = 1 / (1 + np.exp(-k * (rho - b)))
        after_bad = 1 / (1 + np.exp(-k * (1 - rho - b)))
        if self.mirrored:
            after_bad = 1 - after_bad
        return theta * after_good + (1 - theta) * after_bad


@unchecked
class BetaHerding(Herding):
    r"""Voters count every earlier vote as one more signal (Tang & Ho, Equation 1).

    .. math:: \mathrm{Feedback}(\theta, \rho, n) = \frac{m \theta + n \rho}{m + n}

    Args:
        own_signals: :math:`m`, the number of votes that a voter's own experience is worth.
    """

    own_signals: Positive

    @_formula
    def response(self, theta: Any, rho: Any, n: Any) -> Any:
        own = self.own_signals / (self.own_signals + n)
        return own * theta + (1 - own) * rho


@unchecked
class CustomHerding(Herding, WithFunction):
    r"""Voters whose chance of an up vote is your own function.

    `simulate` also takes the bare function. Wrap it in this class to set the other options.

    Args:
        F: :math:`F(\theta, \rho)`, or Tang & Ho's general :math:`\mathrm{Feedback}(\theta, \rho,
            n)`: a parameter that is named ``n`` gets the number of earlier votes. Its other
            parameters count as the model's, so keywords here, `sweep` and ``replace`` can set them.
            It need not be affine in :math:`\theta`.

    Example:
        >>> def equation_1(theta, rho, n, m=5):
        ...     return (m * theta + n * rho) / (m + n)
        >>> bb.CustomHerding(equation_1, m=1).response(1.0, 0.0, n=3)
        0.25
    """

    _field, _always, _if_named = "F", ("theta", "rho"), ("n",)

    F: Annotated[Callable[..., float], allowed("a function F(theta, rho) or F(theta, rho, n)")]

    def start(self, arms: int) -> None:
        self._try_out(0.5, 0.5, 1)

    def response(self, theta: Any, rho: Any, n: Any) -> Any:
        return self._own(theta, rho, n, self._values)


def as_model(feedback: object) -> FeedbackModel:
    """The model itself, or the herding model of a plain function."""
    if isinstance(feedback, FeedbackModel):
        return feedback
    if callable(feedback) and not isinstance(feedback, type):
        return CustomHerding(feedback)
    raise InputError(
        "feedback must be a model, such as LinearHerding(own_weight=0.3), "
        f"or a function F(theta, rho) or F(theta, rho, n); got {feedback!r}"
    )
