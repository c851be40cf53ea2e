"""Faw, Caramanis & Hoffmann's answer to affinity bias."""

import math

import numpy as np

from biased_bandits.feedback import FeedbackModel, Seen
from biased_bandits.parameters import Positive
from biased_bandits.policies.base import History, Policy, first_highest


class Elimination(Policy):
    r"""Round robin in phases, dropping arms that trail (Faw, Caramanis & Hoffmann, Algorithm 1).

    Phase :math:`r = 1, 2, \dots` pulls the active arms in turn, each
    :math:`m_r = \lceil \text{scale} \cdot \ln(n) \cdot 4^r \rceil` times, where :math:`n` is the
    horizon. It then drops the arms whose average report in that phase trails the best by more
    than :math:`2^{-r}`.

    :param scale: The constant in :math:`m_r`, which the authors' poster hides. At 4, one
        comparison errs with probability about :math:`1/n`.
    """

    title = "Elimination"
    scale: Positive = 4.0

    def phase_pulls(self, horizon: int) -> np.ndarray:
        """:math:`m_1, m_2, \\dots`, for more phases than a run can reach."""
        pulls = np.ceil(self.scale * math.log(horizon) * 4.0 ** np.arange(1, 500))
        return np.clip(pulls, 1, 2**62).astype(np.int64)

    def start(self, history: History, model: FeedbackModel) -> None:
        with np.errstate(over="ignore"):
            self.m = self.phase_pulls(history.horizon)
        self.active = np.arange(history.arms)  # the first `survivors` of these
        self.sums = np.zeros(history.arms)  # of this phase's reports, in the order of `active`
        self.survivors = np.array([history.arms])
        self.phase, self.sweep, self.turn = (np.zeros(1, dtype=np.int64) for _ in range(3))

    def select(self, t: int, history: History, rng: np.random.Generator) -> int:
        return self.active[self.turn[0]]

    def update(self, history: History, arm: int, feedback: float, seen: Seen) -> None:
        self.sums[self.turn[0]] += feedback
        self.turn[0] += 1
        if self.turn[0] == self.survivors[0]:
            self.turn[0] = 0
            self.sweep[0] += 1
            if self.sweep[0] == self.m[self.phase[0]] and self.survivors[0] > 1:
                self.end_phase()

    def end_phase(self) -> None:
        m, tolerance = self.m[self.phase[0]], 0.5 ** (self.phase[0] + 1.0)
        best, kept = self.sums[first_highest(self.sums[: self.survivors[0]])], 0
        for i in range(self.survivors[0]):
            if best - self.sums[i] <= tolerance * m:
                self.active[kept] = self.active[i]
                kept += 1
            self.sums[i] = 0
        self.survivors[0], self.sweep[0] = kept, 0
        self.phase[0] += 1

    def is_committed(self, t: int, history: History) -> bool:
        # A phase has just ended while `sweep` is 0, and that round's arm may be the one dropped.
        return self.survivors[0] == 1 and self.sweep[0] > 0
