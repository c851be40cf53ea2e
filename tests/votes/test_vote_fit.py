"""Verdicts and estimates on logs whose truth is known, and on awkward shapes of data."""

import numpy as np
import pandas as pd
import pytest

import biased_bandits as bb
from biased_bandits.errors import InputError
from biased_bandits.estimates import Estimate
from biased_bandits.votes import fit_votes, simulate_votes
from biased_bandits.votes.verdict import decide

QUALITIES = np.random.default_rng(0).beta(2, 2, 400)


def linear(weight):
    return bb.LinearHerding(weight, unbiased_first_vote=True)


def assert_within_four_standard_errors(truth, value, low, high):
    assert value - 4 / 1.96 * (value - low) <= truth <= value + 4 / 1.96 * (high - value)


@pytest.fixture(scope="module")
def herded():
    return fit_votes(simulate_votes(linear(0.4), QUALITIES, 80))


def test_herding_is_found_and_measured(herded):
    assert herded.verdict == "herding"
    assert_within_four_standard_errors(0.4, herded.own_weight, *herded.interval)
    assert herded.interval[1] - herded.interval[0] < 0.15
    assert herded.backward_weight.value > 0.8
    assert herded.model == linear(herded.own_weight)
    assert herded.own_signals is None


def test_corrected_qualities_beat_shrinkage_and_their_intervals_cover(herded):
    items = herded.items.sort_values("item")
    errors = items[["raw_mean", "shrunk_mean", "quality"]].sub(QUALITIES, axis=0) ** 2
    assert Estimate.mean(errors["quality"] - errors["shrunk_mean"]).high < 0
    assert Estimate.mean(errors["shrunk_mean"] - errors["raw_mean"]).high < 0
    covered = (items["low"] <= QUALITIES) & (items["high"] >= QUALITIES)
    assert covered.mean() == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / 400))


def test_ranks_count_the_better_items(herded):
    items = herded.items
    assert items["quality"].round(9).is_monotonic_decreasing
    raw_rank = [1 + (items["raw_mean"] > mean).sum() for mean in items["raw_mean"]]
    assert list(items["rank"] + items["rank_change"]) == raw_rank


def test_the_fitted_model_goes_into_simulate(herded):
    qualities = herded.items["quality"][::100]
    result = bb.simulate(herded.model, [bb.UCB()], qualities=qualities, horizon=50, trials=2)
    assert 0 < result.summary()["mean_regret"][0] < 50


@pytest.mark.parametrize("qualities", [QUALITIES, np.tile([0.2, 0.8], 200), np.full(400, 0.7)])
def test_honest_votes_however_qualities_are_spread(qualities):
    assert fit_votes(simulate_votes(linear(1), qualities, 80)).verdict == "no-herding"


@pytest.mark.parametrize("end", [QUALITIES[::-1], 0.8 * QUALITIES])
def test_drift_is_not_called_herding(end):
    fit = fit_votes(simulate_votes(linear(1), np.linspace(QUALITIES, end, 80).T, 80))
    assert fit.verdict == "drift"
    assert "Do not trust" in fit.explanation


def test_beta_herding_shows_only_with_hidden_votes():
    blind = fit_votes(simulate_votes(bb.BetaHerding(5), QUALITIES, 80))
    assert blind.verdict == "no-herding"
    assert "can never reveal" in blind.explanation

    fit = fit_votes(simulate_votes(bb.BetaHerding(5), QUALITIES, 80, hidden=0.1))
    assert (fit.verdict, fit.preferred) == ("herding", "beta-herding")
    assert_within_four_standard_errors(np.log(5), *np.log(fit.own_signals))
    assert fit.model == bb.BetaHerding(fit.own_signals.value, unbiased_first_vote=True)


def test_linear_herding_is_preferred_where_it_is_true():
    fit = fit_votes(simulate_votes(linear(0.4), QUALITIES, 80, hidden=0.1))
    assert (fit.verdict, fit.preferred) == ("herding", "linear-herding")
    assert_within_four_standard_errors(0.4, fit.own_weight, *fit.interval)


def test_one_huge_item_does_not_upset_the_rest():
    huge = pd.DataFrame({"item": -1, "vote": np.random.default_rng(0).random(50_000) < 0.3})
    fit = fit_votes(pd.concat([simulate_votes(linear(1), QUALITIES, 80), huge]))
    assert fit.verdict == "no-herding"
    row = fit.items.set_index("item").loc[-1]
    assert_within_four_standard_errors(0.3, row["quality"], row["low"], row["high"])
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * np.sqrt(0.21 / 50_000), rel=0.15)


@pytest.mark.parametrize(
    "columns",
    [
        {"item": ["a"], "vote": [1]},
        {"item": range(60), "vote": [1, 0, 0] * 20},
        {"item": list(range(20)) * 30, "vote": 1},
        {"item": list(range(20)) * 30, "vote": [0, 1] * 300},
        {"item": list(range(20)) * 3, "vote": [0, 1, 1] * 20, "saw_history": False},
    ],
    ids=["one vote", "one vote each", "all up", "unanimous", "nobody saw the history"],
)
def test_logs_that_say_nothing_about_herding(columns):
    fit = fit_votes(pd.DataFrame(columns))
    assert (fit.verdict, fit.interval) == ("cannot-tell", (0, 1))
    assert fit.items.eval("0 < low < quality < high <= 1").all()


@pytest.mark.parametrize(("items", "votes"), [(1, 200), (4, 6)])
def test_too_little_data(items, votes):
    fit = fit_votes(simulate_votes(linear(0.7), QUALITIES[:items], votes))
    assert fit.verdict == "cannot-tell"
    assert (fit.items["high"] - fit.items["low"] > 0.1).all()


def test_the_order_of_the_rows_changes_nothing():
    log = simulate_votes(linear(0.5), QUALITIES[:30], 20).assign(time=range(600))
    first, second = fit_votes(log), fit_votes(log.sample(frac=1, random_state=0))
    assert (first.interval, first.model_p_value) == (second.interval, second.model_p_value)
    pd.testing.assert_frame_equal(first.items, second.items)


def test_a_low_weight_is_not_herding_unless_order_matters():
    assert decide(Estimate(0.5, 0.4, 0.6), True, order_p=0.5, model_p=0.01) == "cannot-tell"


@pytest.mark.parametrize(("unbiased", "first", "second"), [(True, 0.8, 0.8), (False, 0.4, 0.6)])
def test_simulated_votes_follow_example_1(unbiased, first, second):
    model = bb.LinearHerding(0.5, unbiased_first_vote=unbiased)
    means = simulate_votes(model, [0.8] * 10_000, 2)["vote"].to_numpy().reshape(2, -1).mean(axis=1)
    np.testing.assert_allclose(means, [first, second], atol=4 * 0.5 / 100)


@pytest.mark.parametrize(
    ("qualities", "votes", "hidden"),
    [([1.2], 5, 0), ([], 5, 0), ([[0.5, 0.5]], 5, 0), ([0.5], 0, 0), ([0.5], 5, 10)],
)
def test_simulate_votes_refuses_bad_input(qualities, votes, hidden):
    with pytest.raises(InputError, match="got"):
        simulate_votes(linear(1), qualities, votes, hidden=hidden)
