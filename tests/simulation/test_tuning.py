import pytest

import biased_bandits as bb

HONEST = bb.LinearHerding(1)
RUN = {"qualities": [1, 0], "horizon": 100, "trials": 2, "compiled": False}


def test_it_picks_the_least_regret_and_keeps_the_other_parameters():
    # With votes that are certain, any exploration is waste.
    policy = bb.TwoStage(0.9, label="Mine")
    assert bb.tune(HONEST, policy, {"beta": [50, 0, 5]}, **RUN) == policy.replace(beta=0)


def test_it_tries_every_combination():
    tuned = bb.tune(HONEST, bb.TwoStage(0.9), {"beta": [50, 20], "alpha": [0.8, 0.3]}, **RUN)
    assert (tuned.beta, tuned.alpha) == (50, 0.3)


def test_a_value_may_be_more_than_a_number():
    class Cycle(bb.Policy):
        order: tuple[int, ...] = (0, 1)

        def select(self, t, history, rng):
            return self.order[t % len(self.order)]

    tuned = bb.tune(HONEST, Cycle(), {"order": [(1, 1), (0, 0, 1), (0, 1)]}, **RUN)
    assert tuned.order == (0, 0, 1)


@pytest.mark.parametrize("name", ["own_weight", "ucb.beta"])
def test_a_parameter_that_is_not_the_policys_is_refused_before_the_run(name):
    def never(theta, rho, own_weight=1):
        raise AssertionError

    with pytest.raises(bb.InputError, match=f"parameter of UCB.*{name}"):
        bb.tune(never, bb.UCB(), {name: [0.5, 1]}, **RUN)


def test_it_refuses_a_list_of_policies():
    with pytest.raises(bb.InputError, match="one policy"):
        bb.tune(HONEST, [bb.UCB(), bb.AvgUCB()], {"beta": [0.5, 1]}, **RUN)


def test_it_leaves_the_models_and_the_runs_parameters_of_the_same_name_alone():
    class Contrary(bb.FeedbackModel):
        reports = "votes"
        beta = 0

        def mean(self, theta, seen):
            assert self.beta == 0
            return theta

    class Explorer(bb.Policy):
        horizon = 7

        def select(self, t, history, rng):
            assert history.horizon == RUN["horizon"]
            return int(t > self.horizon)

    assert bb.tune(Contrary(), bb.UCB(), {"beta": [50, 0.01]}, **RUN).beta == 0.01
    assert bb.tune(HONEST, Explorer(), {"horizon": [10, 50, 20]}, **RUN).horizon == 50
