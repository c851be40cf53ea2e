"""The report says no more than the log can show, on logs made to mislead it."""

import numpy as np
import pandas as pd
import pytest
from sites import crowd_log, heavy_tailed, site_log, stuffed

import biased_bandits as bb
from biased_bandits import fit_votes
from biased_bandits.votes import simulate_votes, voters

QUALITIES = np.random.default_rng(0).beta(2, 2, 200)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def words(fit):
    return " ".join(fit.to_text().split())


def covers(fit, low="quality_low", high="quality_high"):
    truth = QUALITIES[fit.items["item"]]
    return ((fit.items[low] <= truth) & (truth <= fit.items[high])).mean()


def test_beta_herding_gets_no_assurance():
    fit = fit_votes(simulate_votes(bb.BetaHerding(1), QUALITIES, 80))
    assert fit.verdict == "no-linear-herding"
    assert covers(fit, "low", "high") < 0.5
    assert covers(fit) >= 0.95
    assert f"as strong as {fit.fewest_signals:.1f} own signals" in words(fit)
    assert not {"low", "high"} & set(words(fit).split())


@pytest.mark.parametrize("worlds", [1, 3])
def test_the_bound_on_beta_herding_is_attained_by_items_of_one_quality(worlds):
    logs = [
        simulate_votes(bb.BetaHerding(5), [0.6] * 1000, 40, seed=k).assign(arm=k)
        for k in range(worlds)
    ]
    # The variance of 1,000 scores has a relative error of 5%, and the bound stands two below.
    assert 3.5 < fit_votes(pd.concat(logs), world="arm").fewest_signals < 5.5


@pytest.mark.parametrize(("hidden", "verdict"), [(0.5, "no-herding"), (0.002, "no-linear-herding")])
def test_only_enough_hidden_votes_clear_a_log(hidden, verdict):
    fit = fit_votes(simulate_votes(bb.LinearHerding(1), QUALITIES, 120, hidden=hidden))
    assert fit.verdict == verdict


def test_a_stuffed_item_stays_down(rng):
    log, worst = stuffed(crowd_log(rng), rng)
    fit = fit_votes(log)
    assert fit.verdict != "herding"
    assert fit.items.set_index("item").loc[worst, "rank"] > 90
    assert f'149 by "-7", on "{worst}"' in words(fit)


def test_camps_are_not_herding(rng):
    log = crowd_log(rng, first_camp=6)
    fit, blind = fit_votes(log), fit_votes(log.drop(columns="user"))
    assert (fit.verdict, fit.rank_by) == ("cannot-tell", None)
    assert "as camps do" in fit.explanation.splitlines()[0]
    assert blind.verdict == "herding"
    assert "could not be checked" in blind.explanation.splitlines()[0]


def test_one_vote_from_each_voter_is_no_check(rng):
    fit = fit_votes(crowd_log(rng, weight=0.4).assign(user=range(6000)))
    assert fit.verdict == "herding"
    assert "few votes each, it could not be checked" in fit.explanation


@pytest.mark.parametrize("weight", [0.4, 1.0])
def test_random_hiding_tells_herding_from_camps(rng, weight):
    fit = fit_votes(crowd_log(rng, 200, (200,) * 60, weight, first_camp=2, hidden=0.2))
    assert ("agree in camps" if weight < 1 else "as camps do") in fit.explanation
    assert (fit.verdict == "herding") == (weight < 1)


def test_hiding_each_items_first_votes_is_no_experiment(rng):
    log = crowd_log(rng, first_camp=6)
    assert fit_votes(log.assign(saw_history=log["user"] >= 3)).verdict != "herding"


def test_generous_raters_are_named_and_time_is_not(rng):
    log = crowd_log(rng, 200, heavy_tailed(rng), generosity=1.5)
    fit = fit_votes(log)
    assert fit_votes(log.drop(columns="user")).verdict in ("herding", "drift")
    assert fit.verdict not in ("herding", "drift")
    assert "Raters differ in generosity" in fit.evidence
    assert "enough to explain" in fit.evidence


def test_herding_shows_through_generosity(rng):
    fit = fit_votes(crowd_log(rng, 200, (200,) * 40, weight=0.4, generosity=1.0))
    assert fit.verdict == "herding"
    assert "no camps were found" in fit.explanation


@pytest.mark.parametrize("spread", [0.0, 0.3])
def test_generosity_is_measured(rng, spread):
    voter = np.repeat(np.arange(2000), 50)
    up = rng.random(voter.size) < 1 / (1 + np.exp(-rng.normal(0, spread, 2000)[voter]))
    found = voters.generosity(voter, up - 0.5, np.full(up.size, 0.25))
    error = (spread**2 + 4 / 50) * np.sqrt(2 / 2000)
    assert found == pytest.approx(spread**2, abs=4 * error * (spread > 0))


def test_the_authors_vote_is_seen_and_not_counted(rng):
    model = bb.LinearHerding(0.5)
    ups, rows = np.ones(200), [pd.DataFrame({"item": range(200), "vote": True})]
    for n in range(1, 40):
        vote = rng.random(200) < model.responses(QUALITIES, ups / n, n)
        rows.append(pd.DataFrame({"item": range(200), "vote": vote, "shown": ups / n}))
        ups = ups + vote
    log = pd.concat(rows)
    with pytest.raises(bb.InputError, match="--author-votes-first"):
        fit_votes(log)
    with pytest.raises(bb.InputError, match="each author's row first"):
        fit_votes(log.dropna(), author_votes_first=True)
    fit = fit_votes(log, author_votes_first=True)
    assert (fit.verdict, set(fit.items["votes"])) == ("herding", {39})
    assert fit.own_weight == pytest.approx(0.5, abs=np.ptp(fit.interval))
    shown = fit_votes(log.dropna(), shown_average="shown")
    assert shown.interval == pytest.approx(fit.interval, abs=1e-3)


def test_a_slight_herding_is_not_worth_correcting(rng):
    fit = fit_votes(site_log(np.tile(QUALITIES, 25), rng, weight=0.9, rounds=20))
    assert (fit.verdict, fit.rank_by) == ("herding", "shrunk_mean")
    assert "No correction is advised" in words(fit)
    assert "rank by" not in words(fit).lower()


def test_an_untrusted_fit_prints_no_ranking(rng):
    table = fit_votes(site_log(QUALITIES, rng, wander=0.3)).to_text().split("\n\n")[-1]
    assert table.splitlines()[0] == "The 10 of 200 items with the most votes:"
    assert table.splitlines()[1].split() == ["item", "votes", "raw_mean"]


def test_stars_keep_their_mean(rng):
    log = pd.DataFrame({"item": np.tile(range(200), 60)})
    log["vote"] = 1 + rng.binomial(4, QUALITIES[log["item"]])
    fit = fit_votes(log, up_from=4)
    means = log.groupby("item")["vote"].mean()
    np.testing.assert_allclose(fit.items["mean_stars"], means[fit.items["item"]])
    assert fit.rank_by == "mean_stars"
    assert fit.to_text().splitlines()[-10].split()[0] == str(means.idxmax())
