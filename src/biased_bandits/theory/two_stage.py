"""The guarantees of the two-stage policy (Tang & Ho, section 5.3 and appendix C.4)."""

import math
from collections.abc import Sequence

from biased_bandits.errors import InputError


def commitment_bound(arms: int, rounds: float, beta: float = 2.0) -> float:
    r"""Lemma C.3: the expected gap of the arm that UCB pulls most in τ unbiased rounds is at most

    .. math:: \sqrt{\frac{4 K \beta \ln \tau}{\tau - K}}
        + \frac{K}{\beta - 1} \left(\frac{\tau}{K} - 1\right)^{2 - 2 \beta}.

    The lemma is due to Bubeck, Munos & Stoltz (2011). It needs :math:`\beta > 1` and
    :math:`\tau \ge K (K + 2)`. Otherwise it promises nothing, and the result is infinite.
    """
    if not (arms >= 1 and rounds >= 1 and beta >= 0):
        raise InputError(
            "arms and rounds must be at least 1, and beta at least 0; "
            f"got {arms}, {rounds} and {beta}"
        )
    K, tau = arms, rounds
    # The nudge admits a τ = T^α that rounding has left just short of the threshold.
    if beta <= 1 or tau + 1e-9 < K * (K + 2):
        return math.inf
    close_call = math.sqrt(4 * K * beta * math.log(tau) / (tau - K))
    return close_call + K / (beta - 1) * (tau / K - 1) ** (2 - 2 * beta)


def two_stage_bound(
    qualities: Sequence[float], horizon: float, alpha: float, beta: float = 2.0
) -> float:
    r"""Theorem 5.4: the expected regret of the two-stage policy is at most

    .. math:: \sum_{k : \Delta_k > 0} \left(\frac{4 \alpha \beta \ln T}{\Delta_k}
        + 8 \beta \Delta_k\right) + (T - T^\alpha) \, r(T^\alpha),

    where :math:`r` is `commitment_bound`. It needs :math:`\beta > 1` and
    :math:`\alpha \ge \ln(K (K + 2)) / \ln T`. Otherwise the result is infinite.
    """
    if not (len(qualities) and all(0 <= theta <= 1 for theta in qualities)):
        raise InputError(f"qualities must be one or more numbers from 0 to 1; got {qualities}")
    if not (0 < alpha < 1 and horizon >= 1):
        raise InputError(
            "alpha must be between 0 and 1, exclusive, and horizon at least 1; "
            f"got {alpha} and {horizon}"
        )
    tau, best = horizon**alpha, max(qualities)
    per_round = commitment_bound(len(qualities), tau, beta)
    if per_round == math.inf:
        return math.inf
    gaps = [best - theta for theta in qualities if theta < best]
    learning = sum(4 * beta * math.log(tau) / gap + 8 * beta * gap for gap in gaps)
    return learning + (horizon - tau) * per_round
