"""Splitting experiments into tasks, and running those on threads or on the caller's executor."""

import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import lru_cache
from itertools import pairwise
from typing import Annotated

import psutil
from tqdm import tqdm

from biased_bandits.errors import InputError
from biased_bandits.parameters import Flag, Parameters, Whole, allowed
from biased_bandits.simulation.experiment import Experiment
from biased_bandits.simulation.loop import ROUNDS_DONE, STOP, Counts
from biased_bandits.simulation.results import Result
from biased_bandits.simulation.seeding import trial_seeds
from biased_bandits.simulation.tasks import Task, join

_FEWEST_ROUNDS = 50_000  # in a task, or setting it up would outweigh it
_ROUNDS_PER_TASK = 2_500_000
_MOST_TASKS = 256  # for one policy
_BAR_DELAY = 2  # seconds


class Workers(Parameters):
    """Where and how to run. None of it changes a result."""

    workers: Annotated[
        Annotated[Whole, allowed("", ge=1, le=1024)] | None,
        allowed("a whole number from 1 to 1,024"),
    ] = None
    executor: Annotated[Executor | None, allowed("a concurrent.futures.Executor")] = None
    compiled: Flag = True

    def run(self, experiments: Sequence[Experiment]) -> list[Result]:
        """Check all of the experiments, and then run them together."""
        _check_memory(experiments)
        plans = [_plan(experiment) for experiment in experiments]
        counts = iter(self._run([task for plan in plans for task in plan]))
        return [
            Result(
                plan[0].checkpoints, plan[0].qualities, {label: next(counts) for label in labels}
            )
            for plan, labels in zip(plans, map(Experiment.labels, experiments), strict=True)
        ]

    def _run(self, tasks: list[Task]) -> list[Counts]:
        threads = self.replace(workers=self.workers or _default_threads()).workers or 1
        running: dict[Future[Counts], Task] = {}
        futures: list[list[Future[Counts]]] = []
        warned = False
        with ExitStack() as stack:
            executor = self.executor or _thread_pool(threads, os.getpid())
            stack.callback(_stop, running)
            progress = stack.enter_context(_Progress(tasks, running))
            for task in tasks:
                # Compiling here lets the workers get on with the previous policy meanwhile.
                if self.compiled and (reason := task.compile()) and not warned:
                    _warn_of_plain_python(task, reason)
                    warned = True
                futures.append([])
                for part in _split(task, threads):
                    in_place = not task.compiled and self.executor is None
                    future = _run_here(part) if in_place else executor.submit(part)
                    running[future] = part
                    futures[-1].append(future)
                    if in_place:
                        progress.collect(timeout=0)
            while running:
                progress.collect(timeout=0.1)
        return [join([future.result() for future in parts]) for parts in futures]


class _Progress(tqdm):
    """A bar of rounds, which appears after a moment in a terminal or a notebook."""

    def __init__(self, tasks: list[Task], running: dict[Future[Counts], Task]) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        wanted = watched and os.environ.get("BIASED_BANDITS_PROGRESS") != "0"
        total = sum(map(_rounds, tasks))
        super().__init__(
            total=total,
            disable=not wanted,
            delay=_BAR_DELAY,
            leave=False,
            unit=" rounds",
            unit_scale=True,
        )
        self.running, self.finished = running, 0

    def collect(self, timeout: float) -> None:
        """Wait a little, raise any task's error, and move the bar."""
        for future in wait(self.running, timeout, FIRST_EXCEPTION).done:
            future.result()
            self.finished += _rounds(self.running.pop(future))
        if not self.disable:
            under_way = sum(int(part.signals[ROUNDS_DONE]) for part in self.running.values())
            self.update(self.finished + under_way - self.n)


@lru_cache(maxsize=4)
def _thread_pool(threads: int, process: int) -> Executor:
    """Kept, as starting threads takes as long as a short run. A forked process needs its own."""
    return ThreadPoolExecutor(threads)


def _plan(experiment: Experiment) -> list[Task]:
    e = experiment
    shared = e.horizon, e.rounds(), e.trace_arms, e.draw_qualities(), trial_seeds(e.seed, e.trials)
    return [Task(e.feedback, policy, *shared) for policy in e.policies]


def _rounds(task: Task) -> int:
    return len(task.qualities) * task.history.horizon


def _split(task: Task, threads: int) -> list[Task]:
    trials, rounds = len(task.qualities), _rounds(task)
    wanted = threads * -(-rounds // (threads * _ROUNDS_PER_TASK)) if task.compiled else _MOST_TASKS
    parts = max(1, min(wanted, trials, rounds // _FEWEST_ROUNDS, max(_MOST_TASKS, threads)))
    return [task.part(*ends) for ends in pairwise(i * trials // parts for i in range(parts + 1))]


def _run_here(task: Task) -> Future[Counts]:
    """Plain Python gains nothing from threads, and a debugger wants the caller's."""
    future: Future[Counts] = Future()
    future.set_result(task())
    return future


def _stop(running: dict[Future[Counts], Task]) -> None:
    for future, task in running.items():
        task.signals[STOP] = 1
        future.cancel()


def _default_threads() -> int | str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return os.environ.get("BIASED_BANDITS_WORKERS") or cores or 1


def _check_memory(experiments: Sequence[Experiment]) -> None:
    # Joining the tasks' counts holds them twice.
    needed = 2 * sum(experiment.result_bytes() for experiment in experiments)
    if needed > 2**26 and needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"the result needs {needed / 2**30:,.1f} GiB of memory and {free / 2**30:,.1f} GiB "
            "are free; use fewer trials, arms, policies or checkpoints"
        )


def _warn_of_plain_python(task: Task, reason: str) -> None:
    warnings.warn(
        f"Numba cannot compile {type(task.policy).__name__} under {task.model} ({reason}), so it "
        "runs as plain Python, about a hundred times slower. Compiled code can use numbers, math "
        "and most of NumPy (rng.integers needs both ends), and keeps what it changes in arrays.",
        stacklevel=5,
    )
