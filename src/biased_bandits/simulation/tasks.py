"""A task is some trials of one policy. It can run in any thread or process."""

import gc
import re
import warnings
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import numpy as np

from biased_bandits.errors import InputError
from biased_bandits.feedback import FeedbackModel
from biased_bandits.policies.base import History, Policy, new_history, read_only
from biased_bandits.simulation.loop import Counts, Memory, play
from biased_bandits.simulation.seeding import streams

if TYPE_CHECKING:
    from biased_bandits.simulation.compiler import Compiled


class Task:
    """Calling it plays its trials and returns their counts. It never changes its own policy."""

    def __init__(
        self,
        model: FeedbackModel,
        policy: Policy,
        horizon: int,
        checkpoints: np.ndarray,
        trace_arms: bool,
        qualities: np.ndarray,
        seeds: np.ndarray,
    ) -> None:
        self.qualities, self.seeds = qualities, seeds
        self.model = model.started(qualities.shape[1])
        self.history = read_only(new_history(self.model, qualities.shape[1], horizon))
        self.policy = policy.started(self.history, self.model)
        self.checkpoints, self.trace_arms = checkpoints, trace_arms
        self.signals = np.zeros(2, dtype=np.int64)
        self.compiled = False
        self._code: Compiled | None = None

    def part(self, first: int, end: int) -> Self:
        """The task of some of these trials."""
        part = object.__new__(type(self))
        vars(part).update(vars(self), signals=np.zeros_like(self.signals))
        part.qualities, part.seeds = self.qualities[first:end], self.seeds[first:end]
        return part

    def compile(self) -> str | None:
        """Switch to compiled code, or say in a few words why that cannot be done."""
        collecting = gc.isenabled()
        gc.disable()  # Numba makes so many objects that collecting them costs a fifth of its time
        try:
            with warnings.catch_warnings(action="ignore"):
                no_trials = self.part(0, 0)
                no_trials._play_compiled()
        except Exception as error:  # Numba's refusals have no common class
            return _why_not(error)
        finally:
            if collecting:
                gc.enable()
        self.compiled, self._code = True, no_trials._code
        return None

    def __call__(self) -> Counts:
        if not self.compiled:
            return join([self._play_plain(trial) for trial in range(len(self.qualities))])
        try:
            return self._play_compiled()
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{type(self.policy).__name__} under {self.model} raised {type(error).__name__}: "
                f"{error}. Pass compiled=False to see the line that did it."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain pickle, which process pools use, cannot carry a class defined in a notebook.
        return _restore, (cloudpickle.dumps(vars(self) | {"_code": None}),)

    def _play_compiled(self) -> Counts:
        from biased_bandits.simulation.compiler import Compiled

        code = self._code = self._code or Compiled(play, self.model, self.policy)
        changing = [array for array in code.arrays if array.flags.writeable]
        state, copies = _pack([*self.history[:3], *changing])
        history = History._make([*copies[:3], *self.history[3:]])
        stand_ins = dict(zip(map(id, changing), copies[3:], strict=True)) | self._views(history)
        twins = code.twin(self.model, stand_ins), code.twin(self.policy, stand_ins)
        return self._play(code.function, *twins, history, state)

    def _play_plain(self, trial: int) -> Counts:
        one = self.part(trial, trial + 1)
        one.signals = self.signals
        history = deepcopy(self.history)
        model, policy = deepcopy((self.model, self.policy), self._views(history))
        with np.errstate(all="ignore"):  # compiled code does not warn of a division by zero either
            return one._play(play, model, policy, history, np.zeros(0, dtype=np.uint64))

    def _views(self, history: History) -> dict[int, Any]:
        """What replaces any of the history's arrays that the policy kept in `start`, by id."""
        return dict(zip(map(id, self.history[:3]), read_only(history)[:3], strict=True))

    def _play(
        self, loop: Any, model: Any, policy: Any, history: History, state: np.ndarray
    ) -> Counts:
        (trials, arms), checkpoints = self.qualities.shape, len(self.checkpoints)
        traces = trials, checkpoints if self.trace_arms else 0, arms
        out = Counts(
            regret=np.zeros((trials, checkpoints)),
            pulls=np.zeros((trials, arms), dtype=np.int64),
            hidden=np.zeros(trials, dtype=np.int64),
            arm_pulls=np.zeros(traces, dtype=np.int64),
            arm_averages=np.zeros(traces),
        )
        with streams() as (noise, rng):
            memory = Memory(state, state.copy(), noise.state, rng.state, self.seeds)
            players = model, policy, history, read_only(history), noise.generator, rng.generator
            loop(*players, memory, self.qualities, self.checkpoints, out, self.signals)
        return out


def join(parts: list[Counts]) -> Counts:
    """The counts of consecutive tasks, as one."""
    return Counts(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _restore(pickled: bytes) -> Task:
    task = object.__new__(Task)
    vars(task).update(cloudpickle.loads(pickled))
    return task


def _pack(arrays: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """Copy the arrays into one block, so that one loop can reset them all."""
    words, padding = [-(-array.nbytes // 8) for array in arrays], 16
    # The padding keeps two threads' blocks off each other's cache lines.
    block, start, copies = np.zeros(sum(words) + 2 * padding, dtype=np.uint64), padding, []
    for array, size in zip(arrays, words, strict=True):
        copies.append(np.ndarray(array.shape, array.dtype, block, 8 * start))
        copies[-1][...] = array
        start += size
    return block, copies


def _why_not(error: Exception) -> str:
    """The innermost source line in Numba's report, or else the name that it did not know."""
    if re.search(r"setattr|No definition for lowering .*\.\w+ = ", str(error)):
        return "it assigns to an attribute outside `start`"
    if line := re.search(r"^ *(\S.*)\n *\^ *$", str(error), flags=re.MULTILINE):
        return f"it stopped at `{line[1]}`"
    name = re.search(r"(Untyped global name|Unknown attribute) '\w+'", str(error))
    return name[0] if name else type(error).__name__
