"""Trial i depends on the seed and on i alone."""

import numpy as np
from numpy.testing import assert_array_equal
from scipy import stats

import biased_bandits as bb


def run(policies=None, **changes):
    settings = {"qualities": bb.UniformQualities(5), "horizon": 2000, "trials": 130} | changes
    return bb.simulate(bb.LinearHerding(0.3), policies or [bb.Thompson()], **settings)


def test_workers_change_nothing():
    assert_array_equal(run(workers=1).regret_paths(), run(workers=2).regret_paths())


def test_more_trials_leave_the_first_unchanged():
    assert_array_equal(run(trials=7).regret_paths(), run().regret_paths()[:7])


def test_another_policy_leaves_the_first_unchanged():
    assert_array_equal(run().regret_paths(), run([bb.UCB(), bb.Thompson()]).regret_paths(1))


def test_a_longer_horizon_extends_the_same_trials():
    longer = run(horizon=3000, checkpoints=[2000])
    assert_array_equal(run().regret(), longer.regret_paths()[:, 0])


def test_seeds_and_trials_differ():
    first, second = (run(qualities=[0.4, 0.6], seed=seed).regret_paths() for seed in (0, 1))
    assert len(np.unique(np.vstack([first, second]), axis=0)) > 0.95 * 2 * 130
    assert (run(seed=0).qualities != run(seed=1).qualities).all()


def test_policies_face_the_same_noise():
    result = run([bb.UCB(), bb.Thompson()], qualities=[0.6], trace_arms=True)
    assert_array_equal(result.arm_paths(0)[1], result.arm_paths(1)[1])


def test_the_first_draws_of_the_trials_are_independent():
    result = bb.simulate(bb.LinearHerding(1), bb.UCB(), [0.3], 6, 50_000, trace_arms=True)
    ups = np.rint(6 * result.arm_paths()[1][:, -1, 0]).astype(int)
    expected = 50_000 * stats.binom(6, 0.3).pmf(range(7))
    assert stats.chisquare(np.bincount(ups), expected).pvalue > 1e-4
    assert abs(np.corrcoef(ups[1:], ups[:-1])[0, 1]) < 4 / np.sqrt(50_000)


def test_best_first_sorts_the_same_qualities():
    ordered = run(qualities=bb.UniformQualities(5, best_first=True), horizon=1).qualities
    assert_array_equal(ordered, np.sort(run(horizon=1).qualities)[:, ::-1])
