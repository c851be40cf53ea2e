"""A researcher's own model, prior or wrapped policy, as the guide teaches them."""

import math
import pickle
import random
import subprocess
import sys
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import biased_bandits as bb
from biased_bandits.simulation._compiled import program

QUALITIES = [0.3, 0.8, 0.6]
HERDING_POLICIES = [
    bb.AvgUCB(convexity=0.4),
    bb.PosteriorThompson(),
    *(bb.UCB(), bb.KLUCB(), bb.UCBV(), bb.Thompson(), bb.EXP3(), bb.EXP3IX(), bb.Elimination(0.1)),
    *(bb.TwoStage(0.6), bb.LikelihoodUCB(), bb.HideInDoubt()),
]


def regret(model, policy, horizon=150, trials=3, compiled=False):
    return bb.simulate(model, policy, QUALITIES, horizon, trials, compiled=compiled).regret_paths()


def equation_1(theta, rho, n, m=5):
    return (m * theta + n * rho) / (m + n)


@pytest.mark.parametrize("policy", HERDING_POLICIES, ids=repr)
def test_equation_1_as_a_function_gives_beta_herdings_numbers(policy):
    assert_array_equal(regret(equation_1, policy), regret(bb.BetaHerding(5), policy))


@pytest.mark.slow
@pytest.mark.parametrize("policy", HERDING_POLICIES, ids=repr)
def test_equation_1_gives_them_in_long_compiled_runs_too(policy):
    """Beta herding's votes are exchangeable, so two arms often have one posterior. Likelihood UCB
    then chooses by the last bit, and the function must round as the class does."""

    def rounded_alike(theta, rho, n):
        return 5 / (5 + n) * theta + (1 - 5 / (5 + n)) * rho

    size = 5000, 200, True
    voters = rounded_alike if isinstance(policy, bb.LikelihoodUCB) else equation_1
    assert_array_equal(regret(voters, policy, *size), regret(bb.BetaHerding(5), policy, *size))


def test_a_count_with_a_default_gets_the_count_and_another_name_does_not():
    def late(theta, rho, m=5, *, n=0):
        return equation_1(theta, rho, n, m)

    assert bb.CustomHerding(late).response(1, 0, 15) == 0.25
    with pytest.raises(bb.InputError, match=r"F\(theta, rho, n\).*'count'"):
        regret(lambda theta, rho, count: theta, bb.UCB())


def test_a_sweep_over_a_functions_keyword_compiles_once():
    def voters(theta, rho, n, *, m):
        return (m * theta + n * rho) / (m + n)

    before, setting = len(program._outcomes), {"qualities": QUALITIES, "horizon": 150, "trials": 3}
    swept = bb.sweep(voters, bb.UCB(), {"m": [0.5, 2.0, 8.0]}, **setting)
    assert len(program._outcomes) <= before + 1
    for cell, result in swept:
        assert_array_equal(result.regret_paths(), regret(bb.BetaHerding(cell["m"]), bb.UCB()))


def test_the_keyword_of_affinitys_function_can_be_set_too():
    model = bb.Affinity(1, f=lambda x, k=1.0: x**k).replace(k=0.5)
    assert_array_equal(regret(model, bb.UCB()), regret(bb.Affinity(1, power=0.5), bb.UCB()))


def test_a_functions_keyword_can_be_given_as_the_repr_shows_it():
    model = bb.CustomHerding(F=equation_1, m=2, starting_votes=1)
    assert repr(model) == repr(bb.CustomHerding(equation_1, starting_votes=1).replace(m=2))
    expected = regret(bb.BetaHerding(2, starting_votes=1), bb.UCB())
    assert_array_equal(regret(model, bb.UCB()), expected)
    with pytest.raises(bb.InputError, match='unknown parameter of CustomHerding "mm"'):
        bb.CustomHerding(equation_1, mm=2)


class Warming(bb.LinearHerding):
    def response(self, theta, rho, n):
        return theta if n < 20 else self.own_weight * theta + (1 - self.own_weight) * rho


@pytest.mark.parametrize("model", [equation_1, Warming(0.3)], ids=["function", "subclass"])
def test_avg_ucb_asks_for_convexity_where_the_count_matters(model):
    with pytest.raises(bb.InputError, match=r"needs convexity.*undefined"):
        regret(model, bb.AvgUCB())


def honest_response(self, theta, rho, n):
    return theta


def honest_mean(self, theta, seen):
    return theta


@pytest.mark.parametrize(
    ("model", "name", "method", "compiled"),
    [
        (bb.LinearHerding(0.2), "response", honest_response, True),
        (bb.LogisticHerding(8, 0.4), "response", honest_response, False),
        (bb.BetaHerding(2), "response", honest_response, False),
        (bb.LinearHerding(0.2), "mean", honest_mean, True),
    ],
)
def test_overriding_or_replacing_a_method_changes_the_voters(
    model, name, method, compiled, monkeypatch
):
    def run(voters):
        return regret(voters, bb.UCB(), compiled=compiled)

    unbiased = run(bb.LinearHerding(1))
    assert not np.array_equal(run(model), unbiased)
    subclass = type("Honest", (type(model),), {name: method})
    assert_array_equal(run(subclass(**model.parameters())), unbiased)
    monkeypatch.setattr(type(model), name, method)
    assert_array_equal(run(model), unbiased)


class Eager(bb.Herding):
    def response(self, theta, rho, n):
        return 1.2 * theta


class Keen(bb.FeedbackModel):
    reports = "votes"

    def mean(self, theta, seen):
        return theta + 0.3


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("model", "policy", "gave"),
    [(Eager(), bb.AvgUCB(convexity=1), "1.2"), (Keen(), bb.UCB(), "1.1")],
    ids=["at a quality that only the policy tries", "mean"],
)
def test_a_subclass_has_its_probabilities_checked(model, policy, gave, compiled):
    with pytest.raises(bb.InputError, match=f"probability from 0 to 1.*gave {gave}"):
        regret(model, policy, compiled=compiled)


def test_state_in_a_models_class_body_is_not_shared_between_trials():
    class Tiring(bb.FeedbackModel):
        served = np.zeros(3)

        def mean(self, theta, seen):
            self.served[seen.arm] += 1
            return theta / self.served[seen.arm]

    class Tired(bb.FeedbackModel):
        def mean(self, theta, seen):
            return theta / (seen.n + 1)

    assert_array_equal(regret(Tiring(), bb.UCB()), regret(Tired(), bb.UCB()))
    assert not Tiring.served.any()


class DeclaresVotes(bb.Affinity):
    reports = "votes"


class DrawsVotes(bb.Affinity):
    def draw(self, mean, rng):
        return rng.random() < mean


@pytest.mark.parametrize("model", [DeclaresVotes, DrawsVotes])
@pytest.mark.parametrize("policy", [bb.Thompson(), bb.EXP3(), bb.KLUCB(), bb.UCBV()], ids=repr)
def test_policies_treat_votes_as_votes_under_any_model(model, policy):
    """With no discount, these are the honest votes of linear herding at a weight of 1."""
    assert_array_equal(regret(model(1, power=0), policy), regret(bb.LinearHerding(1), policy))


class Stars(bb.LinearHerding):
    def draw(self, mean, rng):
        return (rng.random(4) < mean).mean()


def test_star_ratings_are_not_taken_for_votes():
    class Mislabelled(Stars):
        reports = "votes"

    for policy in bb.PosteriorThompson(), bb.LikelihoodUCB(), bb.HideInDoubt():
        with pytest.raises(bb.InputError, match="only with votes"):
            regret(Stars(0.5), policy)
    assert not bb.ByHand(Stars(0.5), bb.Thompson(), 2).policy.votes
    with pytest.raises(bb.InputError, match="a vote must be 1 or 0"):
        regret(Mislabelled(0.5), bb.UCB())


def test_reports_outside_the_assumed_range_get_a_warning():
    class OneToFive(bb.FeedbackModel):
        def mean(self, theta, seen):
            return 1 + 4 * theta

    with pytest.warns(UserWarning, match="report_range"):
        regret(OneToFive(), bb.EXP3())


def test_an_unfinished_model_is_told_what_it_lacks():
    with pytest.raises(bb.InputError, match=r"response\(self, theta, rho, n\)"):
        regret(bb.Herding(), bb.UCB(), compiled=True)
    with pytest.raises(bb.InputError, match='"votes" or "numbers"'):
        type("Typo", (bb.FeedbackModel,), {"reports": "vote"})


@pytest.mark.parametrize("form", [np.asfortranarray, pd.DataFrame, np.ndarray.tolist])
def test_an_array_gives_each_trial_its_own_instance_and_noise(form):
    model = bb.LinearHerding(0.3)
    drawn = bb.simulate(model, bb.UCB(), bb.UniformQualities(4), 200, trials=7)
    given = bb.simulate(model, bb.UCB(), form(drawn.qualities), 200)
    assert_array_equal(given.regret_paths(), drawn.regret_paths())
    fewer = bb.simulate(model, bb.UCB(), form(drawn.qualities), 200, trials=2)
    assert_array_equal(fewer.regret(), drawn.regret()[:2])


@pytest.mark.parametrize(
    ("qualities", "words"),
    [
        (np.zeros((2, 5)), r"each of 3 trials; its shape is \(2, 5\)"),
        ([[0, 1], [0, 1], [math.nan, 1]], r"qualities\[2, 0\] must be from 0 to 1; got nan"),
        ([[0, 1], [0], [1, 1]], "qualities must be"),
        (np.zeros((3, 0)), "qualities must be"),
        (np.zeros((3, 2, 2)), "qualities must be"),
    ],
)
def test_a_bad_array_of_qualities_is_refused(qualities, words):
    with pytest.raises(bb.InputError, match=words):
        bb.simulate(bb.LinearHerding(0.3), bb.UCB(), qualities, 10, trials=3)


class Agent:
    """Another library's object, with a generator of its own."""

    def __init__(self, seed):
        self.generator = random.Random(seed)


class Cloned(bb.Policy):
    def start(self, history, model):
        self.agent = Agent(0)

    def select(self, t, history, rng):
        return self.agent.generator.randrange(history.arms)


class Seeded(Cloned):
    def start_trial(self, history, rng):
        self.agent = Agent(int(rng.integers(2**32)))


def test_a_wrapped_object_is_seeded_for_each_trial():
    model = bb.LinearHerding(0.3)
    paths = regret(model, Seeded())
    assert len(np.unique(paths, axis=0)) == 3
    assert_array_equal(regret(model, Seeded(), trials=2), paths[:2])


class KeepsTheCounts(bb.Policy):
    def start(self, history, model):
        self.counts = history.counts

    def select(self, t, history, rng):
        return np.argmin(self.counts + 3 * rng.random(history.arms))


def go_on(game, rounds=60):
    arms = []
    for _ in range(rounds):
        arms.append(game.select().arm)
        game.update(arms[-1] == 1 or game.t % 3 == 0)
    return arms


def pickled(game):
    return pickle.loads(pickle.dumps(game, protocol=5))


@pytest.mark.parametrize("copy", [deepcopy, pickled])
@pytest.mark.parametrize("policy", [*HERDING_POLICIES, KeepsTheCounts(), Seeded()], ids=repr)
def test_a_copy_of_by_hand_goes_on_as_the_original_does(policy, copy):
    game = bb.ByHand(equation_1, policy, arms=3, horizon=100)
    go_on(game, 10)
    game.select()
    twin = copy(game)
    assert go_on(twin) == go_on(game)
    assert_array_equal(twin.history.totals, game.history.totals)


def test_by_hand_goes_on_in_a_new_process():
    game = bb.ByHand(bb.Affinity(1), bb.Thompson(), arms=3)
    go_on(game, 10)
    code = """
import pickle, sys
game = pickle.load(sys.stdin.buffer)
for _ in range(60):
    print(arm := game.select().arm)
    game.update(arm == 1 or game.t % 3 == 0)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(game))
    assert [*map(int, printed.split())] == go_on(game)


def test_reports_cannot_differ_from_what_the_classes_draw_gives():
    class Either(bb.FeedbackModel):
        reports: str = "votes"

        def mean(self, theta, seen):
            return theta

    with pytest.raises(bb.InputError, match="set reports in the class"):
        bb.simulate(Either(reports="numbers"), bb.UCB(), [0.5], horizon=2)
