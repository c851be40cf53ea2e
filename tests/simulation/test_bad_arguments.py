"""Bad input is refused before anything runs, by an error that names the argument."""

import math

import numpy as np
import pandas as pd
import pytest

import biased_bandits as bb

GOOD = {
    "feedback": bb.LinearHerding(0.3),
    "policies": [bb.UCB()],
    "qualities": [0.2, 0.8],
    "horizon": 10,
    "trials": 2,
    "compiled": False,
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("qualities", v) for v in ([], [0.5, math.nan], [1.1], [-0.1], 0.5, "0.5", {0.1}, [[1]])),
        *(("horizon", v) for v in (0, -1, 2.5, math.nan, math.inf, True, None, "many", 10**11)),
        *(("trials", v) for v in (0, 10**8)),
        *(("seed", v) for v in (-1, 0.5, None)),
        *(("policies", v) for v in ([], ["ucb"], [bb.UCB], "ucb", None, [bb.Policy()])),
        *(("feedback", v) for v in (None, "linear", bb.LinearHerding)),
        *(("checkpoints", v) for v in ([0], [11], 5)),
        ("workers", 0),
        ("executor", "dask"),
    ],
    ids=repr,
)
def test_simulate_names_the_bad_argument(name, value):
    with pytest.raises(bb.InputError, match=f"{name}|select"):
        bb.simulate(**GOOD | {name: value})


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("own_weight", lambda: bb.LinearHerding(math.nan)),
        ("own_weight", lambda: bb.LinearHerding(1.5)),
        ("steepness", lambda: bb.LogisticHerding(-1, 0.4)),
        ("own_signals", lambda: bb.BetaHerding(0)),
        ("starting_votes", lambda: bb.BetaHerding(1, starting_votes=[1.5, 2])),
        ("initial_bias", lambda: bb.Affinity([])),
        ("initial_bias", lambda: bb.Affinity([1, -1])),
        ("power or f", lambda: bb.Affinity([1, 1], power=2, f=abs)),
        ("beta", lambda: bb.UCB(-1)),
        ("alpha", lambda: bb.TwoStage(1)),
        ("convexity", lambda: bb.AvgUCB(convexity=0)),
        ("scale", lambda: bb.Elimination(math.inf)),
        ("assume", lambda: bb.PosteriorThompson(assume=0.3)),
        ("arms", lambda: bb.UniformQualities(0)),
    ],
)
def test_a_model_or_policy_names_its_bad_parameter(name, make):
    with pytest.raises(bb.InputError, match=name):
        make()


@pytest.mark.parametrize(
    ("model", "policy", "message"),
    [
        (bb.BetaHerding(5), bb.AvgUCB(), "convexity.*undefined"),
        (bb.LogisticHerding(8, 0.4), bb.AvgUCB(), "convexity.*-0.63"),
        (bb.LinearHerding(0), bb.AvgUCB(), "convexity"),
        (bb.LinearHerding(0.3), bb.AvgUCB(assume=bb.Affinity(1)), "assume is Affinity"),
        (bb.Affinity([1, 2, 3]), bb.UCB(), "initial_bias has 3 values, but qualities has 2"),
        (bb.Affinity(1), bb.EXP3((1, 0)), "clip"),
    ],
    ids=repr,
)
def test_a_combination_that_cannot_work_is_refused(model, policy, message):
    with pytest.raises(bb.InputError, match=message):
        bb.simulate(model, policy, [0.2, 0.8], 10)


def test_a_result_too_large_for_memory_is_refused_at_once():
    with pytest.raises(bb.InputError, match="GiB of memory"):
        bb.simulate(
            **GOOD | {"qualities": bb.UniformQualities(10**4), "trials": 10**7, "trace_arms": True}
        )


def test_a_parameter_changed_after_construction_is_checked_too():
    policy = bb.UCB()
    policy.beta = -1
    with pytest.raises(bb.InputError, match="beta"):
        bb.simulate(**GOOD | {"policies": policy})


@pytest.mark.parametrize("qualities", [np.array([0.2, 0.8]), pd.Series([0.2, 0.8], ["a", "b"])])
def test_numbers_as_people_have_them_are_accepted(qualities):
    result = bb.simulate(**GOOD | {"qualities": qualities, "horizon": 1e1, "trials": np.int64(2)})
    np.testing.assert_array_equal(result.regret_paths(), bb.simulate(**GOOD).regret_paths())
