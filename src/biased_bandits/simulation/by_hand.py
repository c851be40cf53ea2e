"""Driving a policy one decision at a time."""

import math
from copy import deepcopy
from numbers import Real
from typing import Any, NamedTuple

from biased_bandits.errors import InputError
from biased_bandits.feedback import Seen
from biased_bandits.policies.base import Policy, add_report, read_only, views_by_id
from biased_bandits.simulation.experiment import Experiment, Feedback, UniformQualities
from biased_bandits.simulation.loop import decide, teach
from biased_bandits.simulation.one_trial import new_game


class Action(NamedTuple):
    """A policy's decision. `shows_history` is True, False or the number of another display."""

    arm: int
    shows_history: float


class ByHand:
    """A policy that you drive yourself: ask it to `select`, then `update` it with your own report.

    `history` holds the reports so far, `t` the round that comes next, and `policy` the running copy
    with its state. Given the same reports, it decides as trial 0 of `simulate` with this seed does.

    It can be pickled or deep-copied at any point, and the copy goes on as the original does.

    Args:
        feedback: The model that the policy is told of. Any memory that it has holds your reports.
        policy: Any policy that accepts that model.
        arms: The number of arms.
        horizon: The number of rounds that the policy plans for.
        seed: The source of the policy's randomness.

    Example:
        >>> game = bb.ByHand(bb.LinearHerding(0.3), bb.UCB(), arms=2)
        >>> game.select()
        Action(arm=0, shows_history=True)
        >>> game.update(1)
        >>> game.history.totals.tolist()
        [1.0, 0.0]
    """

    def __init__(
        self, feedback: Feedback, policy: Policy, arms: int, horizon: int = 1000, seed: int = 0
    ) -> None:
        checked = Experiment(feedback, [policy], UniformQualities(arms), horizon, 1, seed)  # type: ignore[arg-type]
        self._model, self.policy, self._history, self.history, _, self._rng = new_game(checked)
        self._seen: Seen | None = None
        self.t = 1

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Copying cuts a view off from its base, so make the views again, the policy's too.
        vars(self).update(state, _history=deepcopy(state["_history"]))
        self.history = read_only(self._history)
        views = views_by_id(state["history"], self.history)
        self.policy, self._rng = deepcopy((self.policy, self._rng), views)

    def select(self) -> Action:
        """This round's decision. It stays the same until `update`."""
        self._seen = seen = self._seen or decide(self.policy, self.t, self.history, self._rng)
        return Action(seen.arm, seen.shown if seen.display in (0, 1) else seen.display)

    def update(self, feedback: float) -> None:
        """Give the report on the selected arm: 1 or 0 if the model gives votes, or any number."""
        if (seen := self._seen) is None:
            raise InputError("call select before update")
        if self._model.reports == "votes":
            if feedback not in (0, 1):
                raise InputError(f"feedback must be a vote, 1 or 0; got {feedback!r}")
        elif not (isinstance(feedback, Real) and math.isfinite(feedback)):
            raise InputError(f"feedback must be a number; got {feedback!r}")
        add_report(self._history, seen, float(feedback))
        teach(self.policy, self.history, float(feedback), seen)
        self._seen, self.t = None, self.t + 1
