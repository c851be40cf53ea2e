"""Faw, Caramanis & Hoffmann's evaluators, who favour the arm that has been picked most."""

from collections.abc import Callable
from typing import Annotated

from biased_bandits.errors import InputError, refuse
from biased_bandits.feedback.base import Seen, check_display
from biased_bandits.feedback.own_function import WithFunction
from biased_bandits.parameters import NonNegative, PerArm, Real, allowed, per_arm
from biased_bandits.unchecked import unchecked

_Bias = Annotated[Real, allowed("", ge=0, le=1e15)]


@unchecked
class Affinity(WithFunction):
    r"""A report is the arm's mean, discounted by the arm's share of pulls, plus unit normal noise.

    .. math:: F_t \sim N(\mu_i W_i(t), 1), \quad W_i(t) =
        f\left(\frac{T_i^{\mathrm{init}} + T_i(t - 1)}{T^{\mathrm{init}} + t - 1}\right)

    This is the model of Faw, Caramanis & Hoffmann. With all initial biases at zero the share at
    :math:`t = 1` is 0/0, and we take it to be :math:`1/K`.

    Args:
        initial_bias: :math:`T_i^{\mathrm{init}}`, for each arm or one for all.
        power: :math:`f(x) = x^{\mathrm{power}}`. At 0 the reports are unbiased.
        f: Your own function from [0, 1] to [0, 1], in place of a power. Its further parameters can
            be swept.
    """

    _field, _always = "f", ("x",)

    initial_bias: Annotated[
        PerArm[_Bias],
        allowed("a list with a number from 0 to 10^15 for each arm, or one such number for all"),
    ]
    power: NonNegative = 1.0
    f: Annotated[Callable[..., float] | None, allowed("a function f(x)")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.initial_bias == ():
            raise InputError("initial_bias is empty; give one number for each arm")
        if self.f is not None and self.power != 1:
            raise InputError("give either power or f, not both")

    def start(self, arms: int) -> None:
        self.bias = per_arm("initial_bias", self.initial_bias, arms)
        self.total_bias = float(self.bias.sum())
        self._try_out(0.5)

    def weight(self, share: float) -> float:
        """f(share)."""
        weight = self._own(share, self._values) if self.power == 1 else share**self.power
        if not 0 <= weight <= 1:
            refuse("f must return a number from 0 to 1; f({}) gave {}", share, weight)
        return weight

    def mean(self, theta: float, seen: Seen) -> float:
        check_display(seen)
        everyone = self.total_bias + (seen.t - 1)
        share = (self.bias[seen.arm] + seen.n) / everyone if everyone else 1 / len(self.bias)
        return theta * self.weight(float(share))
