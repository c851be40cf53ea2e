"""Regret bounds under affinity bias: our floor, and those on Faw, Caramanis & Hoffmann's poster.

A shape is a bound with its hidden constant set to 1, so only the way in which it grows has meaning.
"""

import math
from collections.abc import Sequence

import numpy as np

from biased_bandits.feedback import Affinity
from biased_bandits.theory.arguments import at_least, gaps_of, memoryless


def unbiased_shape(qualities: Sequence[float], horizon: float) -> float:
    r"""The order of the best possible regret without bias (Lai & Robbins, 1985).

    .. math:: \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}

    Args:
        qualities: Each arm's mean, from 0 to 1, for two arms or more.
        horizon: :math:`n`, the number of rounds.

    Returns:
        The sum, which is 0 if all the arms tie.
    """
    return float((1 / gaps_of(qualities, fewest=2)).sum()) * _log(horizon, least=1)


def affinity_upper_shape(model: Affinity, qualities: Sequence[float], horizon: float) -> float:
    r"""The shape of Faw, Caramanis & Hoffmann's upper bound on the regret of elimination.

    .. math:: f\left(\frac{1}{15 K}\right)^{-2} \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}

    Args:
        model: An `Affinity`, of which only :math:`f` matters.
        qualities: Each arm's mean, from 0 to 1, for two arms or more.
        horizon: :math:`n`, the number of rounds.

    Returns:
        The product. It is infinite if :math:`f` is 0 there and some arm is worse than the best.

    Example:
        >>> round(theory.affinity_upper_shape(bb.Affinity(1), [0.9, 0.4], horizon=1000))
        12434
    """
    shape, arms = unbiased_shape(qualities, horizon), len(qualities)
    return _discounted(shape, model, arms, share=1 / (15 * arms))


def affinity_lower_shape(model: Affinity, qualities: Sequence[float], horizon: float) -> float:
    r"""The shape of Faw, Caramanis & Hoffmann's lower bound on any consistent policy's regret.

    .. math:: f\left(\frac{\ln K}{K}\right)^{-2} \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}

    The poster charges the first factor to an unnamed, fixed share of the arms. We charge it to
    all of them, which changes only the constant when the gaps are alike.

    Args:
        model: An `Affinity`, of which only :math:`f` matters.
        qualities: Each arm's mean, from 0 to 1, for two arms or more.
        horizon: :math:`n`, the number of rounds.

    Returns:
        The product. It is infinite if :math:`f` is 0 there and some arm is worse than the best.
    """
    shape, arms = unbiased_shape(qualities, horizon), len(qualities)
    return _discounted(shape, model, arms, share=math.log(arms) / arms)


def affinity_floor(qualities: Sequence[float], power: float = 1.0) -> float:
    r"""Our lower bound on a consistent policy's regret for each unit of ln n, as n grows.

    It holds for :math:`f(x) = x^p` and any initial biases, even if the policy knows both. With
    :math:`q = 2p + 1`, it is

    .. math:: \frac{2}{q^{q - 1}} \int_0^\infty
        \Bigl(\sum_{i: \Delta_i > u} \Delta_i^{-2/q}\Bigr)^q \, du.

    Args:
        qualities: Each arm's mean, from 0 to 1, for two arms or more.
        power: :math:`p`. At 0 this is Lai & Robbins's bound, which holds for every :math:`f` and
            is the higher one when arms are few.

    Returns:
        The bound, which is 0 if all the arms tie.

    Example:
        >>> round(theory.affinity_floor([0.9] + [0.4] * 15))
        1500
    """
    gaps, arms = np.unique(gaps_of(qualities, fewest=2), return_counts=True)
    q = 2 * at_least(0).one("power", power) + 1
    sums = np.cumsum((arms * gaps ** (-2 / q))[::-1])[::-1]  # for u just below each gap
    return float(2 * q * np.diff(gaps, prepend=0) @ (sums / q) ** q)


def initial_bias_limits(arms: int, horizon: float, lipschitz: float = 1.0) -> tuple[float, float]:
    r"""The largest spread, and the largest size, of initial biases that the upper bound allows.

    They solve the two conditions on Faw, Caramanis & Hoffmann's poster, for an
    :math:`L`-Lipschitz :math:`f`:

    .. math:: L \left(1 + \frac{T_{\max}^{\mathrm{init}} - T_{\min}^{\mathrm{init}}}{K}\right)
        \le \frac{\ln(nK)}{\ln \ln(nK)}, \qquad T_{\max}^{\mathrm{init}} \le \ln(nK).

    Args:
        arms: :math:`K`, two or more.
        horizon: :math:`n`, the number of rounds.
        lipschitz: :math:`L`.

    Returns:
        The spread and the size, in pulls. A negative spread means that the horizon is too short
        even for level biases.
    """
    K, L = at_least(2).one("arms", arms), at_least(0).one("lipschitz", lipschitz)
    size = _log(horizon, least=2) + math.log(K)
    spread = K * (size / (L * math.log(size)) - 1) if L else math.inf
    return spread, size


def _log(horizon: float, least: int) -> float:
    # An initial bias of 1,000 needs a horizon near e^1000, which only a whole number can hold.
    if isinstance(horizon, int) and horizon >= least:
        return math.log(horizon)
    return math.log(at_least(least).one("horizon", horizon))


def _discounted(shape: float, model: Affinity, arms: int, share: float) -> float:
    weight = memoryless(model, Affinity, arms).weight(share)
    if shape == 0:
        return 0.0
    return shape / weight / weight if weight else math.inf
