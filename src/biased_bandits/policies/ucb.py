"""UCB, and Tang & Ho's two algorithms that build on it."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

import numpy as np

from biased_bandits.errors import InputError
from biased_bandits.feedback import FeedbackModel, Herding, Seen
from biased_bandits.feedback.equilibrium import implied_quality
from biased_bandits.parameters import NonNegative, Probability, Real, allowed
from biased_bandits.policies.base import History, InformedPolicy, Policy, first_highest, require
from biased_bandits.policies.optimism import Optimism


class UCB(Policy):
    r"""Optimism that takes the reports at face value (Auer, Cesa-Bianchi & Fischer, 2002).

    After one pull of each arm it pulls the arm with the highest

    .. math:: \rho_k + \sqrt{\beta \ln(t - 1) / n_k}.

    :param beta: :math:`\beta`, the weight on exploration.
    """

    title = "UCB"
    beta: NonNegative = 2.0

    def start(self, history: History, model: FeedbackModel) -> None:
        self.optimism = Optimism(self.beta, 1.0, history.arms, history.horizon)

    def select(self, t: int, history: History, rng: np.random.Generator) -> int:
        return self.optimism.select(t, history.averages)

    def update(self, history: History, arm: int, feedback: float, seen: Seen) -> None:
        self.optimism.update(arm, seen.n + 1)


class AvgUCB(InformedPolicy):
    r"""UCB that inverts the herding and widens its bonus (Tang & Ho, Algorithm 1).

    After one pull of each arm it pulls the arm with the highest

    .. math:: \hat\theta_k + \sqrt{\beta \ln(t - 1) / n_k^{\min(1, 2 \bar\lambda)}},

    where :math:`\hat\theta_k` solves :math:`F(\hat\theta_k, \rho_k) = \rho_k` within [0, 1]
    (their Equation 4).

    :param beta: :math:`\beta`, the weight on exploration.
    :param convexity: :math:`\bar\lambda`. It comes from the model unless it is given.
    :param fallback: :math:`\hat\theta` where F does not depend on :math:`\theta`, as logistic
        herding does not at :math:`\rho = 1/2`. The paper leaves this case open.
    """

    title = "Avg-UCB"
    beta: NonNegative = 1.2
    convexity: Annotated[Annotated[Real, allowed("", gt=0)] | None, allowed("a number above 0")] = (
        None
    )
    _: KW_ONLY
    fallback: Probability = 0.5

    def start(self, history: History, model: FeedbackModel) -> None:
        self.model = require(self, Herding, history, model)
        convexity = self.convexity or self.model.convexity()
        if convexity is None or convexity <= 0:
            state = "undefined" if convexity is None else f"{convexity:.3g}"
            raise InputError(
                f"AvgUCB needs convexity, a number above 0: λ̄ is {state} for {self.model}"
            )
        self.optimism = Optimism(self.beta, min(1.0, 2 * convexity), history.arms, history.horizon)
        self.estimates = np.zeros(history.arms)

    def select(self, t: int, history: History, rng: np.random.Generator) -> int:
        return self.optimism.select(t, self.estimates)

    def update(self, history: History, arm: int, feedback: float, seen: Seen) -> None:
        n, rho = seen.n + 1, history.averages[arm]
        self.estimates[arm] = implied_quality(self.model, rho, n, self.fallback)
        self.optimism.update(arm, n)


class TwoStage(Policy):
    r"""Learn with the history hidden, then commit (Tang & Ho, Algorithm 2).

    It runs UCB for :math:`\lfloor T^\alpha \rfloor` rounds, and at least :math:`K`, without
    showing the history. From then on it pulls the arm that it pulled most, with the history shown.

    :param alpha: :math:`\alpha`.
    :param beta: :math:`\beta` of the UCB stage.
    """

    title = "Two-stage"
    alpha: Annotated[Real, allowed("a number between 0 and 1, exclusive", gt=0, lt=1)]
    beta: NonNegative = 2.0

    def start(self, history: History, model: FeedbackModel) -> None:
        require(self, Herding, history, model)
        # Without the nudge, 1000 ** (1 / 3) would round down to 9.
        self.hidden_rounds = max(history.arms, math.floor(history.horizon**self.alpha + 1e-9))
        self.optimism = Optimism(self.beta, 1.0, history.arms, history.horizon)
        self.pulls = np.zeros(history.arms)

    def select(self, t: int, history: History, rng: np.random.Generator) -> int:
        if t <= self.hidden_rounds:
            return self.optimism.select(t, history.averages)
        return first_highest(self.pulls)

    def shows_history(self, t: int, history: History, arm: int) -> bool:
        return t > self.hidden_rounds

    def update(self, history: History, arm: int, feedback: float, seen: Seen) -> None:
        self.pulls[arm] += 1
        self.optimism.update(arm, seen.n + 1)

    def is_committed(self, t: int, history: History) -> bool:
        return t > self.hidden_rounds
