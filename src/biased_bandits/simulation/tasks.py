"""A task is some trials of one policy. It can run in any thread or process."""

import sys
from contextlib import suppress
from copy import copy, deepcopy
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

from biased_bandits.errors import is_users
from biased_bandits.parameters import Parameters
from biased_bandits.policies.base import Policy, new_history, read_only, views_by_id
from biased_bandits.simulation.experiment import Experiment
from biased_bandits.simulation.guard import randomness, state
from biased_bandits.simulation.loop import ROUNDS_DONE, STOP, Counts, Game, play_trial
from biased_bandits.simulation.seeding import Stream

if TYPE_CHECKING:
    from biased_bandits.simulation._compiled.program import Program

_NO_SHORTCUTS = {"index_only_rises": False, "_may_commit": False}


class Task:
    """Calling it plays its trials and returns their counts. It never changes its own policy."""

    def __init__(
        self, experiment: Experiment, policy: Policy, qualities: np.ndarray, seeds: np.ndarray
    ) -> None:
        self.qualities, self.seeds = qualities, seeds
        self.model = experiment.feedback.started(experiment.arms)
        self.history = read_only(new_history(self.model, experiment.arms, experiment.horizon))
        self.policy = policy.started(self.history, self.model)
        self.checkpoints, self.trace_arms = experiment.rounds(), experiment.trace_arms
        self.signals = np.zeros(2, dtype=np.int64)
        self.compiled = False
        self._program: Program | None = None
        self.is_built_in = _is_built_in(experiment.feedback) and _is_built_in(policy)
        promised = self.policy._may_commit and type(policy).is_committed is not Policy.is_committed
        promised |= bool(getattr(self.policy, "index_only_rises", False))
        self.makes_promises = promised and not _is_built_in(policy)
        self.state_bytes = 0
        for given, owner in (experiment.feedback, self.model), (policy, self.policy):
            self.state_bytes += sum(map(sys.getsizeof, held := _held(owner)))
            if not self.is_built_in:
                randomness.check(owner, held, many_trials=len(qualities) > 0)
                state.check(owner, self.history)
                # What the user's constructor made has been copied once already.
                if given._own_call() or is_users(given.__post_init__.__module__):
                    state.check(given, self.history)

    @property
    def rounds(self) -> int:
        return len(self.qualities) * self.history.horizon

    @property
    def program(self) -> object:
        """What tasks that run the same compiled code have in common."""
        return self._program.function if self.compiled and self._program else None

    def part(self, trials: slice | list[int], rounds: int | None = None) -> Self:
        """The task of some of these trials, or of their first rounds."""
        part = object.__new__(type(self))
        vars(part).update(vars(self), signals=np.zeros_like(self.signals))
        part.qualities, part.seeds = self.qualities[trials], self.seeds[trials]
        if rounds:
            part.checkpoints = np.append(self.checkpoints[self.checkpoints < rounds], rounds)
        return part

    def without_shortcuts(self) -> Self:
        task = self.part(slice(None))
        task.policy, task._program = copy(self.policy), None
        vars(task.policy).update(_NO_SHORTCUTS)
        return task

    def game(self, trial: int) -> Game:
        """One trial before its first round, in plain Python, which trusts no user's promise."""
        history = deepcopy(self.history)
        visible = read_only(history)
        model, policy = deepcopy((self.model, self.policy), views_by_id(self.history, visible))
        vars(policy).update(_NO_SHORTCUTS if self.makes_promises else {})
        noise, rng = (Stream(words).generator for words in self.seeds[trial])
        return Game(model, policy, history, visible, noise, rng)

    def compile(self) -> str | None:
        """Switch to compiled code, or say what stands in the way."""
        try:
            from biased_bandits.simulation._compiled.program import Program
        except Exception as error:  # we use names of Numba's that any version may drop
            self.compiled = False
            return f"Install the Numba that biased-bandits asks for; this one gave {error!r}."
        self._program = Program(self.model, self.policy, self.history)
        obstacle = self._program.compile(*self.part(slice(0))._arguments())
        self.compiled = obstacle is None
        return obstacle

    def __call__(self) -> tuple[Counts, str | None]:
        """The counts, and why compiled code had to leave some trial to plain Python, if it did."""
        if self.compiled and self._program is None:  # it has come from another process
            self.compile()
        qualities, seeds, checkpoints, out, signals = self._arguments()
        trial, reason, seeded = 0, None, self.is_built_in
        while trial < len(qualities) and not signals[STOP]:
            if self.compiled and self._program:
                trial, error = self._program(trial, qualities, seeds, checkpoints, out, signals)
                if error is None:
                    break
                reason = reason or error
            before = None if seeded else randomness.global_states()
            self._play_plain(trial, out)
            if not seeded and before != (after := randomness.global_states()):
                # Another thread may have drawn, or start_trial may seed a global generator.
                first = [rows[trial].copy() for rows in out]
                self._play_plain(trial, out)
                if not all(map(np.array_equal, first, (rows[trial] for rows in out))):
                    raise randomness.refusal(self, randomness.IGNORES_THE_SEED)
                seeded = after == randomness.global_states()
            trial += 1
        return out, reason

    def __str__(self) -> str:
        return f"{type(self.policy).__name__} under {self.model}"

    @np.errstate(all="ignore")  # compiled code does not warn of a division by zero either
    def _play_plain(self, trial: int, out: Counts) -> None:
        out.pulls[trial], self.signals[ROUNDS_DONE] = 0, trial * self.history.horizon
        game, theta = self.game(trial), self.qualities[trial]
        play_trial(game, theta, self.checkpoints, out, trial, self.signals)

    def __getstate__(self) -> bytes:
        # Plain pickle, which process pools use, cannot carry a class defined in a notebook.
        return cloudpickle.dumps(vars(self) | {"_program": None})

    def __setstate__(self, pickled: bytes) -> None:
        vars(self).update(cloudpickle.loads(pickled))

    def _arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, Counts, np.ndarray]:
        (trials, arms), checkpoints = self.qualities.shape, len(self.checkpoints)
        traces = trials, checkpoints if self.trace_arms else 0, arms
        out = Counts(
            regret=np.zeros((trials, checkpoints)),
            pulls=np.zeros((trials, arms), dtype=np.int64),
            hidden=np.zeros(trials, dtype=np.int64),
            arm_pulls=np.zeros(traces, dtype=np.int64),
            arm_averages=np.zeros(traces),
        )
        return self.qualities, self.seeds, self.checkpoints, out, self.signals


def _is_built_in(value: object) -> bool:
    """Whether a policy or model, with its parameters, runs none of the user's code."""
    if not isinstance(value, Parameters):
        return not callable(value)
    is_ours = type(value).__module__.startswith("biased_bandits.")
    functions = [getattr(value, "function", None), *value.parameters().values()]
    return is_ours and all(map(_is_built_in, functions))


def _held(owner: Parameters) -> list[Any]:
    """All that each trial copies, however deep it lies."""
    copies: dict[int, Any] = {}
    with suppress(Exception):  # compiled code never needs this copy
        deepcopy(owner, copies)
    return [owner, *copies.get(id(copies), [])]
