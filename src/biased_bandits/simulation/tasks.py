"""A task is some trials of one policy. It can run in any thread or process."""

import re
import warnings
from copy import deepcopy
from typing import Any, Self

import cloudpickle
import numpy as np

from biased_bandits.errors import InputError
from biased_bandits.feedback import FeedbackModel
from biased_bandits.policies.base import History, Policy, new_history, read_only
from biased_bandits.simulation.loop import Counts, Memory, play
from biased_bandits.simulation.seeding import Stream

_COMPILER_REASON = re.compile(
    r"Untyped global name '\w+'|Unknown attribute '\w+'|Cannot resolve setattr|unsupported [\w .']+"
)


class Task:
    """Calling it plays its trials and returns their counts."""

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
        self.history = new_history(self.model, qualities.shape[1], horizon)
        self.policy = policy.started(read_only(deepcopy(self.history)), self.model)
        self.checkpoints, self.trace_arms = checkpoints, trace_arms
        self.signals = np.zeros(2, dtype=np.int64)
        self.compiled = False

    def part(self, first: int, end: int) -> Self:
        """The task of some of these trials."""
        part = object.__new__(type(self))
        vars(part).update(vars(self), signals=np.zeros_like(self.signals))
        part.qualities, part.seeds = self.qualities[first:end], self.seeds[first:end]
        return part

    def compile(self) -> str | None:
        """Switch to compiled code, or say in a few words why that cannot be done."""
        try:
            with warnings.catch_warnings(action="ignore"):
                self.part(0, 0)._play_compiled()
        except Exception as error:  # Numba's refusals have no common class
            return _why_not(error)
        self.compiled = True
        return None

    def __call__(self) -> Counts:
        if not self.compiled:
            return self._play_plain()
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
        return _restore, (cloudpickle.dumps(vars(self)),)

    def _play_compiled(self) -> Counts:
        from biased_bandits.simulation.compiler import Compiled

        code = Compiled(play, self.model, self.policy)
        state, stand_ins = _pack([*self.history[:3], *code.arrays])
        history = History._make(stand_ins.get(id(field), field) for field in self.history)
        twins = code.twin(self.model, stand_ins), code.twin(self.policy, stand_ins)
        return self._play(code.function, *twins, history, state)

    def _play_plain(self) -> Counts:
        no_state = np.zeros(0, dtype=np.uint64)
        counts = []
        for trial in range(len(self.qualities)):
            one = self.part(trial, trial + 1)
            one.signals = self.signals
            # Compiled code does not warn of a division by zero either.
            with np.errstate(all="ignore"):
                counts.append(
                    one._play(play, *deepcopy((self.model, self.policy, self.history)), no_state)
                )
        return join(counts)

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
        noise, rng = Stream(), Stream()
        memory = Memory(state, state.copy(), noise.state, rng.state, self.seeds)
        loop(
            *(model, policy, history, read_only(history), noise.generator, rng.generator, memory),
            *(self.qualities, self.checkpoints, out, self.signals),
        )
        return out


def join(parts: list[Counts]) -> Counts:
    """The counts of consecutive tasks, as one."""
    return Counts(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _restore(pickled: bytes) -> Task:
    task = object.__new__(Task)
    vars(task).update(cloudpickle.loads(pickled))
    return task


def _pack(arrays: list[np.ndarray]) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Copy the arrays into one block, so that one loop can reset them. Gives each copy by id."""
    # The padding keeps two threads' blocks off each other's cache lines.
    starts = np.cumsum([16] + [-(-array.nbytes // 8) for array in arrays]).tolist()
    block = np.zeros(starts[-1] + 16, dtype=np.uint64)
    copies = {}
    for array, start in zip(arrays, starts, strict=False):
        copies[id(array)] = np.ndarray(array.shape, array.dtype, block, 8 * start)
        copies[id(array)][...] = array
    return block, copies


def _why_not(error: Exception) -> str:
    text = str(error)
    lines = re.findall(r"^ *(\S.*)\n *\^ *$", text, flags=re.MULTILINE)
    if lines:
        return f"it stopped at `{lines[0]}`"
    reason = _COMPILER_REASON.search(text)
    return reason[0] if reason else type(error).__name__
