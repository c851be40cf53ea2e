"""Each trial copies a policy and a model. What the copying would cut loose is refused."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.interpolate import interp1d

import biased_bandits as bb


class Box:
    def __init__(self, thing):
        self.thing = thing


def run(where, keep):
    """Run a policy or a model that holds `self.table`, and `keep(self)` beside it."""

    def fill(self, *_):
        self.table = np.zeros((3, 4))
        self.kept = keep(self)

    class First(bb.Policy):
        def select(self, t, history, rng):
            return 0

    policy, model = First(), bb.LinearHerding(0.5)
    if where == "model":
        model = type("Mine", (bb.LinearHerding,), {"start": fill})(0.5)
    else:
        policy = type("Mine", (First,), {where: fill})()
    return bb.simulate(model, policy, [0.5, 1], horizon=4, trials=2, compiled=False).regret()


def reader(table):
    return lambda: table[0]


each_place = pytest.mark.parametrize("where", ["start", "__init__", "__post_init__", "model"])


@each_place
@pytest.mark.parametrize(
    ("keep", "message"),
    [
        (lambda self: self.table[:, 1], "view"),
        (lambda self: {"up": [self.table[2]]}, r"self.kept\['up'\]\[0\].*view"),
        (lambda self: Box(self.table.T), "self.kept.thing.*view"),
        (lambda self: SimpleNamespace(row=self.table[0]), "self.kept.row.*view"),
        (lambda _: [(x := np.ones((5, 2)))[:, 0], x[:, 1], x[3:, 0]], r"\[0\] and .*\[2\].*view"),
        (lambda self: lambda: self.table[0], "self.kept.*method"),
        (lambda self: [lambda table=self.table: table[0]], "method"),
        (lambda self: reader(self.table), "method"),
        (lambda self: self.table.sum, "method"),
        (lambda self: lambda *, table=self.table: table[0], "method"),
        (lambda _: [box := Box(0), lambda: box.thing], "method"),
    ],
)
def test_what_would_go_on_reading_the_first_state_is_refused(where, keep, message):
    with pytest.raises(bb.InputError, match=f"Mine keeps .*{message}"):
        run(where, keep)


@each_place
@pytest.mark.parametrize(
    "keep",
    [
        lambda self: self.table,
        lambda self: self.table[0].copy(),
        lambda self: list(np.zeros((5000, 2))),
        lambda self: list(np.zeros((5, 2)).T),
        lambda self: reader(np.ones(2)),
        lambda self: self.start,
        lambda self: [self],
        lambda self: interp1d([0, 1], [0, 1]),
    ],
)
def test_what_copies_whole_is_accepted(where, keep):
    assert run(where, keep).tolist() == [2, 2]
