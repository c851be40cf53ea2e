"""The regret bounds on Faw, Caramanis & Hoffmann's poster, with every hidden constant set to 1.

Only the way in which these numbers grow means anything. None of them bounds a regret as it stands.
"""

import math
from collections.abc import Sequence

from biased_bandits.errors import InputError
from biased_bandits.feedback import Affinity


def unbiased_shape(qualities: Sequence[float], horizon: float) -> float:
    r"""The order of the best possible regret without bias (Lai & Robbins, 1985).

    .. math:: \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}
    """
    if len(qualities) < 2 or not all(0 <= quality <= 1 for quality in qualities):
        raise InputError(f"qualities must be two or more numbers from 0 to 1; got {qualities}")
    _require_at_least("horizon", horizon, 1)
    best = max(qualities)
    return math.log(horizon) * sum(1 / (best - quality) for quality in qualities if quality < best)


def affinity_upper_shape(model: Affinity, qualities: Sequence[float], horizon: float) -> float:
    r"""The shape of the poster's upper bound on the regret of elimination.

    .. math:: f\left(\frac{1}{15 K}\right)^{-2} \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}
    """
    shape, arms = unbiased_shape(qualities, horizon), len(qualities)
    return _discounted(shape, model.started(arms).weight(1 / (15 * arms)))


def affinity_lower_shape(model: Affinity, qualities: Sequence[float], horizon: float) -> float:
    r"""The shape of the poster's lower bound on the regret of any consistent policy.

    .. math:: f\left(\frac{\ln K}{K}\right)^{-2} \sum_{i: \Delta_i > 0} \frac{\ln n}{\Delta_i}

    The poster charges the first factor to an unnamed, fixed share of the arms. We charge it to
    all of them, which changes only the constant when the gaps are alike.
    """
    shape, arms = unbiased_shape(qualities, horizon), len(qualities)
    return _discounted(shape, model.started(arms).weight(math.log(arms) / arms))


def initial_bias_limits(arms: int, horizon: float, lipschitz: float = 1.0) -> tuple[float, float]:
    r"""The largest spread, and the largest size, of initial biases that the upper bound allows.

    They solve its two conditions, for an :math:`L`-Lipschitz :math:`f`:

    .. math:: L \left(1 + \frac{T_{\max}^{\mathrm{init}} - T_{\min}^{\mathrm{init}}}{K}\right)
        \le \frac{\ln(nK)}{\ln \ln(nK)}, \qquad T_{\max}^{\mathrm{init}} \le \ln(nK).

    A negative spread means that the horizon is too short even for level biases.
    """
    _require_at_least("arms", arms, 2)
    _require_at_least("horizon", horizon, 2)
    _require_at_least("lipschitz", lipschitz, 0)
    size = math.log(horizon * arms)
    spread = arms * (size / (lipschitz * math.log(size)) - 1) if lipschitz else math.inf
    return spread, size


def _discounted(shape: float, weight: float) -> float:
    if shape == 0:
        return 0.0
    return shape / weight / weight if weight else math.inf


def _require_at_least(name: str, value: float, least: int) -> None:
    if not least <= value < math.inf:
        raise InputError(f"{name} must be a finite number, {least} or more; got {value}")
