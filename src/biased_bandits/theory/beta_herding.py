"""How much the votes can reveal under beta herding (Tang & Ho, section 5).

The votes on one arm are draws from a Pólya urn that starts with weights a = mθ and b = m(1 − θ).
So the number of up votes is beta-binomial, and it holds all that the votes say about θ.
"""

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln, digamma, polygamma, softmax

from biased_bandits.theory.arguments import INTERIOR, Range, at_least, check_argument

_SIGNALS = Range("finite, and above 0", lambda x: (x > 0) & (x < np.inf))
_VOTES = Range(
    "whole, from 0 to 10^7, or inf",
    lambda x: (x >= 0) & (x <= 1e7) & (x == x.round()) | (x == np.inf),
)


def fisher_information(quality: float, own_signals: float, votes: float = math.inf) -> float:
    r"""The Fisher information about θ in an arm's first `votes` votes (Tang & Ho, Lemma 5.2).

    With :math:`S` up votes among :math:`n`, and :math:`\psi_1` the trigamma function, it is

    .. math:: m^2 \, \mathbb{E}[\psi_1(a) - \psi_1(a + S) + \psi_1(b) - \psi_1(b + n - S)],

    where :math:`a = m \theta` and :math:`b = m (1 - \theta)`. For infinitely many votes, the
    default, that is :math:`m^2 (\psi_1(a) + \psi_1(b))`.

    Args:
        quality: :math:`\theta`, between 0 and 1, exclusive.
        own_signals: :math:`m`, as in `BetaHerding`.
        votes: :math:`n`, up to ten million, or infinite.

    Returns:
        The information. Its inverse is the least variance of an unbiased estimate of θ.

    Example:
        >>> [round(theory.fisher_information(0.5, 5, votes), 1) for votes in (1, 10_000)]
        [4.0, 24.5]
    """
    m, votes = _SIGNALS.one("own_signals", own_signals), _VOTES.one("votes", votes)
    theta = INTERIOR.one("quality", quality)
    a, b = m * theta, m * (1 - theta)
    if votes == math.inf:
        return float(m**2 * (polygamma(1, a) + polygamma(1, b)))
    # Step by step from S = j to j + 1, because for a large m the closed forms lose all digits.
    j = np.arange(int(votes))
    odds = (a + j) / (j + 1) * (votes - j) / (b + (votes - j - 1))
    chances = softmax(np.append(0, np.log(odds).cumsum()))
    ups, downs = (np.append(0, ((m / (start + j)) ** 2).cumsum()) for start in (a, b))
    return float(chances @ (ups + downs[::-1]))


def likeliest_quality(ups: ArrayLike, votes: ArrayLike, own_signals: float) -> np.ndarray:
    r"""The maximum-likelihood estimate of θ from `ups` up votes among `votes`, in any order.

    With :math:`\psi` the digamma function, it solves

    .. math:: \psi(a + S) - \psi(a) = \psi(b + n - S) - \psi(b),

    where :math:`a = m \theta` and :math:`b = m (1 - \theta)`. That is the peak of the beta-binomial
    law of beta herding's votes (Tang & Ho, proof of Lemma 5.1).

    Args:
        ups: :math:`S`, one number or several.
        votes: :math:`n`, which is broadcast against `ups`.
        own_signals: :math:`m`, as in `BetaHerding`.

    Returns:
        An estimate for each pair. It is 0 if every vote is down, and 1 if every vote is up.
    """
    m = _SIGNALS.one("own_signals", own_signals)
    S, n = np.broadcast_arrays(at_least(0).array("ups", ups), at_least(1).array("votes", votes))
    check_argument((n >= S).all(), "ups", "at most votes", ups)
    low, high = np.zeros(S.shape), np.ones(S.shape)
    for _ in range(45):  # the log-likelihood is concave, so bisect on its slope
        theta = (low + high) / 2
        a, b = m * theta, m * (1 - theta)
        rising = digamma(a + S) - digamma(a) > digamma(b + (n - S)) - digamma(b)
        low, high = np.where(rising, theta, low), np.where(rising, high, theta)
    return np.select([S == 0, n == S], [0.0, 1.0], (low + high) / 2)


def wrong_order_chance(better: float, worse: float, own_signals: float) -> float:
    r"""The chance that the worse arm's average vote ends up above the better arm's.

    .. math:: P(X_{\mathrm{better}} < X_{\mathrm{worse}}), \quad
        X_\theta \sim \mathrm{Beta}(m \theta, m (1 - \theta))

    Under beta herding these are the two limits, and they are independent (Tang & Ho, Lemma 5.1).
    Given them, the votes say nothing more about the qualities, and the higher limit is the best
    guess at the better arm. So, averaged over the two labellings of the arms, a policy that always
    shows the history pulls the worse arm with at least this probability in every round. That gives
    Theorem 5.3 a constant.

    Args:
        better: The better arm's quality, between 0 and 1, exclusive.
        worse: The other arm's quality, likewise.
        own_signals: :math:`m`, as in `BetaHerding`.

    Returns:
        The chance, which is 1/2 for equal qualities.

    Example:
        >>> round(theory.wrong_order_chance(0.75, 0.5, own_signals=4), 3)
        0.2
    """
    m = _SIGNALS.one("own_signals", own_signals)
    better, worse = INTERIOR.one("better", better), INTERIOR.one("worse", worse)
    check_argument(better >= worse, "better", f"at least worse, which is {worse}", better)
    a, b, c, d = m * better, m * (1 - better), m * worse, m * (1 - worse)

    def below_half(a: float, b: float, c: float, d: float) -> float:
        """P(X < Y < 1/2) for X ~ Beta(a, b) and Y ~ Beta(c, d), over the quantiles of Y."""

        def chance(u: float) -> float:
            if (y := betaincinv(c, d, u)) > 1e-100:
                return betainc(a, b, y)
            # A small m makes y underflow. So near to 0, both distribution functions are powers.
            log_y = (math.log(u * c) + betaln(c, d)) / c
            return math.exp(a * log_y - betaln(a, b)) / a

        return scipy.integrate.quad(chance, 0, betainc(c, d, 0.5))[0]

    # The upper half is mirrored, because a small m puts mass closer to 1 than a float can tell.
    straddling = betainc(a, b, 0.5) * betainc(d, c, 0.5)
    return float(below_half(a, b, c, d) + straddling + below_half(d, c, b, a))
