"""From the evidence to a verdict, and the verdict in plain words."""

from typing import Literal

from biased_bandits.estimates import Estimate

Verdict = Literal["herding", "no-herding", "drift", "cannot-tell"]

STRONG_HERDING = 0.8
ORDER_LEVEL = 0.05
DRIFT_LEVEL = 0.01

MEANING: dict[Verdict, str] = {
    "herding": "Votes follow the votes before them, in the way that herding predicts.",
    "no-herding": (
        f"The interval rules out strong linear herding (an own weight of {STRONG_HERDING} or less)."
    ),
    "drift": (
        "The order of the votes matters, but not only in the way that herding predicts. "
        "Quality or the audience may change over time, with or without herding."
    ),
    "cannot-tell": (
        "The log holds too little evidence either to show herding or to rule out strong herding "
        f"(an own weight of {STRONG_HERDING} or less)."
    ),
}

TRUST: dict[Verdict, str] = {
    "herding": "Rank by the corrected qualities, and mind how wide their intervals are.",
    "no-herding": (
        "There is little to correct. The corrected qualities mostly pull items with few votes "
        "towards the average, and are as safe to use as the raw means."
    ),
    "drift": (
        "Do not trust the own weight or the corrected qualities: they assume that each item has "
        "one fixed quality. Fit a shorter period, or compare early and late votes."
    ),
    "cannot-tell": (
        "Treat the corrected qualities as a guess: they rest on a weight that the log does not "
        "establish, and their intervals leave that doubt out. More items help most."
    ),
}


def decide(own_weight: Estimate, fit_herds: bool, order_p: float, model_p: float) -> Verdict:
    """The first verdict whose rule holds. `fit_herds`: the better fit excludes honest voting."""
    if order_p <= ORDER_LEVEL and model_p <= DRIFT_LEVEL:
        return "drift"
    if order_p <= ORDER_LEVEL and fit_herds:
        return "herding"
    return "no-herding" if own_weight.low > STRONG_HERDING else "cannot-tell"
