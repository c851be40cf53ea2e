"""How often the fit is right, over seeded logs of 400 items with 80 votes each."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import biased_bandits as bb
from biased_bandits.estimates import Estimate
from biased_bandits.votes import fit_votes, simulate_votes

pytestmark = pytest.mark.slow

ITEMS, VOTES = 400, 80
LOGS = {0.2: 60, 0.4: 100, 0.7: 60, 1.0: 100}
DRIFTING_LOGS = 15
DRIFTS = {
    "to a new quality": lambda start, rng: np.linspace(start, rng.beta(2, 2, ITEMS), VOTES).T,
    "down by 0.1 for all": lambda start, rng: start[:, None] - np.linspace(0, 0.1, VOTES),
    "in a random walk": lambda start, rng: (
        start[:, None] + rng.normal(0, 0.02, (ITEMS, VOTES)).cumsum(axis=1)
    ),
}


@pytest.fixture
def report(capsys):
    def report(line):
        with capsys.disabled():
            print(f"\n{line}", end=" ")

    return report


@cache
def study(weight):
    rows, model = [], bb.LinearHerding(weight, unbiased_first_vote=True)
    for number in range(LOGS[weight]):
        seed = round(10_000 * weight) + number
        truth = np.random.default_rng(seed).beta(2, 2, ITEMS)
        fit = fit_votes(simulate_votes(model, truth, VOTES, seed=seed))
        items = fit.items.sort_values("item")
        errors = items[["raw_mean", "shrunk_mean", "quality"]].sub(truth, axis=0)
        rows.append(
            {
                "verdict": fit.verdict,
                "covered": fit.interval[0] <= weight <= fit.interval[1],
                "items_covered": ((items["low"] <= truth) & (truth <= items["high"])).mean(),
                **np.sqrt((errors**2).mean()),
            }
        )
    return pd.DataFrame(rows)


@pytest.mark.parametrize("weight", LOGS)
def test_intervals_cover_at_their_stated_rate(weight, report):
    logs = study(weight)
    report(
        f"Weight {weight}, {len(logs)} logs: the interval covers "
        f"{Estimate.share(logs['covered']):.1%}; the items' cover "
        f"{Estimate.mean(logs['items_covered']):.1%}"
    )
    assert logs["covered"].sum() >= stats.binom.ppf(0.005, len(logs), 0.95)
    assert logs["items_covered"].mean() == pytest.approx(0.95, abs=0.01)


def test_the_interval_is_neither_too_narrow_nor_too_wide(report):
    # At a weight of 1 the truth is on the boundary, where the rate is 97.5%.
    covered = pd.concat(study(weight)["covered"] for weight in LOGS if weight < 1)
    report(f"All herded logs: the interval covers {Estimate.share(covered):.1%}")
    assert stats.binomtest(covered.sum(), len(covered), 0.95).pvalue > 0.01


@pytest.mark.parametrize("weight", LOGS)
def test_verdicts(weight, report):
    verdicts = study(weight)["verdict"]
    report(f"Weight {weight}: {verdicts.value_counts().to_dict()}")
    if weight <= 0.7:
        assert (verdicts == "herding").mean() >= 0.9
    else:
        assert (verdicts == "herding").mean() <= 0.05
        assert (verdicts == "no-herding").mean() >= 0.8


@pytest.mark.parametrize("drift", DRIFTS)
def test_drift_without_herding(drift, report):
    verdicts = []
    for seed in range(DRIFTING_LOGS):
        rng = np.random.default_rng(seed)
        qualities = DRIFTS[drift](rng.beta(2, 2, ITEMS), rng).clip(0, 1)
        log = simulate_votes(bb.LinearHerding(1), qualities, VOTES, seed=seed)
        verdicts.append(fit_votes(log).verdict)
    report(f"Drift {drift}: {pd.Series(verdicts).value_counts().to_dict()}")
    assert verdicts.count("drift") >= 0.9 * DRIFTING_LOGS


def test_the_correction_cuts_the_error_by_a_quarter(report):
    logs = study(0.4)
    corrected, shrunk = (
        Estimate.ratio(logs["raw_mean"] - logs[column], logs["raw_mean"])
        for column in ("quality", "shrunk_mean")
    )
    report(f"Weight 0.4: RMSE falls by {corrected:.1%}; by shrinkage alone, {shrunk:.1%}")
    assert corrected.low >= 0.25
