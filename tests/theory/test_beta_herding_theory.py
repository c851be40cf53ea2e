import itertools
import math

import mpmath
import numpy as np
import pytest

from biased_bandits import InputError, theory


def chance_of(votes, theta, m):
    """Equation 1, applied one vote at a time."""
    chance = mpmath.mpf(1)
    for n, vote in enumerate(votes):
        up = (m * theta + sum(votes[:n])) / (m + n)
        chance *= up if vote else 1 - up
    return chance


def slope(votes, theta, m):
    return mpmath.diff(lambda x: mpmath.log(chance_of(votes, x, m)), theta)


@pytest.mark.parametrize(("theta", "m"), [(0.3, 5), (0.9, 0.5), (0.5, 40)])
def test_information_is_the_variance_of_the_score_over_every_vote_sequence(theta, m):
    sequences = itertools.product([0, 1], repeat=6)
    expected = sum(chance_of(v, theta, m) * slope(v, theta, m) ** 2 for v in sequences)
    assert theory.fisher_information(theta, m, 6) == pytest.approx(float(expected), rel=1e-11)


def test_information_matches_the_sum_in_lemma_5_2():
    theta, m, chances, total = 0.3, 5, np.ones(1), 0.0
    for n in range(300):
        up = (m * theta + np.arange(n + 1)) / (m + n)
        total += (m / (m + n)) ** 2 * chances @ (1 / (up * (1 - up)))
        chances = np.append(chances * (1 - up), 0) + np.append(0, chances * up)
    assert theory.fisher_information(theta, m, 300) == pytest.approx(total, rel=1e-11)


def test_information_starts_at_zero_and_the_first_vote_is_honest():
    assert theory.fisher_information(0.3, 5, 0) == pytest.approx(0, abs=1e-12)
    assert theory.fisher_information(0.3, 5, 1) == pytest.approx(1 / (0.3 * 0.7))


@pytest.mark.parametrize("m", [1e8, 1e15])
def test_nearly_honest_votes_hold_the_information_of_coin_flips(m):
    assert theory.fisher_information(0.3, m, 100) == pytest.approx(100 / (0.3 * 0.7), rel=1e-5)


def test_the_limit_is_the_information_in_one_draw_from_lemma_5_1():
    theta, m = 0.3, 5

    def density(x, theta):
        a, b = m * theta, m * (1 - theta)
        return x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b)

    expected = mpmath.quad(
        lambda x: mpmath.diff(lambda t: density(x, t), theta) ** 2 / density(x, theta), [0, 1]
    )
    assert theory.fisher_information(theta, m) == pytest.approx(float(expected), rel=1e-10)
    assert theory.fisher_information(theta, m, 10**5) == pytest.approx(float(expected), rel=1e-3)


@pytest.mark.parametrize(("ups", "votes", "m"), [(1, 2, 5), (3, 20, 5), (19, 20, 0.5), (7, 9, 80)])
def test_the_likeliest_quality_is_where_the_likelihood_is_flat(ups, votes, m):
    sequence = [1] * ups + [0] * (votes - ups)
    peak = mpmath.findroot(lambda x: slope(sequence, x, m), (0.01, 0.99), solver="anderson")
    assert theory.likeliest_quality(ups, votes, m) == pytest.approx(float(peak), abs=1e-10)


def test_unanimous_votes_give_the_ends_of_the_range():
    assert theory.likeliest_quality([0, 4], 4, 5).tolist() == [0, 1]


@pytest.mark.parametrize(("a", "b", "m"), [(3, 2, 5), (2, 1, 3), (12, 11, 40), (90, 10, 100)])
def test_wrong_order_matches_the_finite_sum_for_whole_urns(a, b, m):
    # For a whole b, the worse arm's survival function is a sum of b terms.
    expected = sum(
        mpmath.beta(a + i, 2 * m - a - b)
        / ((m - b + i) * mpmath.beta(1 + i, m - b) * mpmath.beta(a, m - a))
        for i in range(b)
    )
    assert theory.wrong_order_chance(a / m, b / m, m) == pytest.approx(float(expected), abs=1e-9)


def test_wrong_order_for_voters_who_all_but_copy_the_first_vote():
    # Each limit is then 0 or 1, at a log distance that is exponential, with rate mθ or m(1 − θ).
    apart, both_down, both_up = 0.7 * 0.2, 0.7 * 0.8 * 0.2 / 0.5, 0.3 * 0.2 * 0.7 / 1.5
    assert theory.wrong_order_chance(0.3, 0.2, 1e-4) == pytest.approx(apart + both_down + both_up)


@pytest.mark.parametrize("m", [0.001, 0.1, 1, 5, 1000])
def test_equal_arms_end_in_either_order(m):
    assert theory.wrong_order_chance(0.8, 0.8, m) == pytest.approx(0.5, abs=1e-8)


@pytest.mark.parametrize("votes", [1, 5, 60])
def test_no_guess_from_finitely_many_votes_beats_the_floor(votes):
    good, bad = (
        np.array(
            [
                math.comb(votes, ups) * float(chance_of([1] * ups + [0] * (votes - ups), theta, 5))
                for ups in range(votes + 1)
            ]
        )
        for theta in (0.6, 0.4)
    )
    least_error = np.minimum(np.outer(good, bad), np.outer(bad, good)).sum() / 2
    assert 0 < least_error - theory.wrong_order_chance(0.6, 0.4, 5) < 1 / votes


@pytest.mark.parametrize(
    ("function", "arguments", "named"),
    [
        (theory.fisher_information, (0, 5), "quality"),
        (theory.fisher_information, (math.nan, 5), "quality"),
        (theory.fisher_information, (0.3, 0), "own_signals"),
        (theory.fisher_information, (0.3, 5, 2.5), "votes"),
        (theory.likeliest_quality, (5, 4, 5), "ups"),
        (theory.likeliest_quality, (0, 0, 5), "votes"),
        (theory.wrong_order_chance, (0.4, 0.6, 5), "better"),
    ],
)
def test_bad_input_is_named(function, arguments, named):
    with pytest.raises(InputError, match=named):
        function(*arguments)
