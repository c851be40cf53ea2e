"""The index that UCB, Avg-UCB and the two-stage policy share."""

import math

import numpy as np

from biased_bandits.parameters import Parameters

_TABLE_SIZE = 2**15
_LOOK_AHEAD = 32


class Optimism(Parameters):
    """Chooses the arm with the highest estimate + √(β ln(t−1) / n^exponent).

    Two shortcuts save time and change no choice. The logarithm and the power are looked up while
    t and n are small. And only the pulled arm's estimate and count move, so the other arms need no
    new look while the leader stays above the most that they can reach in the next few rounds.
    """

    beta: float
    exponent: float
    arms: int
    horizon: int

    def __post_init__(self) -> None:
        numbers = np.arange(1, min(self.horizon + _LOOK_AHEAD, _TABLE_SIZE) + 1)
        self.scales = np.sqrt(self.beta * np.log(numbers))
        self.powers = 1 / np.sqrt(numbers**self.exponent)
        self.scales.flags.writeable = self.powers.flags.writeable = False
        self.widths = np.zeros(self.arms)
        self.last_look = np.zeros(4)  # leader, scale, the others' ceiling, and its last round

    def select(self, t: int, estimates: np.ndarray) -> int:
        """Each arm once, and then the first arm with the highest index."""
        if t <= len(estimates):
            return t - 1
        look = self.last_look
        leader, scale, ceiling, until = int(look[0]), look[1], look[2], look[3]
        if t <= until and estimates[leader] + scale * self.widths[leader] > ceiling:
            return leader

        scale, highest = self.scale(t), -math.inf
        for arm in range(len(estimates)):
            index = estimates[arm] + scale * self.widths[arm]
            if index > highest:
                leader, highest = arm, index
        if leader != look[0]:  # looking ahead pays only when a leader lasts
            look[0], look[3] = leader, 0
            return leader
        later, ceiling = self.scale(t + _LOOK_AHEAD), -math.inf
        for arm in range(len(estimates)):
            index = estimates[arm] + later * self.widths[arm]
            ceiling = max(ceiling, -math.inf if arm == leader else index)
        look[0], look[1], look[2], look[3] = leader, scale, ceiling, t + _LOOK_AHEAD
        return leader

    def scale(self, t: int) -> float:
        if t - 2 < len(self.scales):
            return self.scales[t - 2]
        return math.sqrt(self.beta * math.log(t - 1))

    def update(self, arm: int, n: int) -> None:
        """The arm now has `n` reports, and perhaps a new estimate."""
        if arm != self.last_look[0]:
            self.last_look[3] = 0
        if n <= len(self.powers):
            self.widths[arm] = self.powers[n - 1]
        else:
            self.widths[arm] = 1 / math.sqrt(n if self.exponent == 1 else n**self.exponent)
