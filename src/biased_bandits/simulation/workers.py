"""Splitting experiments into tasks, and running those on threads or on the caller's executor."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from typing import Annotated

import numpy as np

from biased_bandits.errors import InputError, from_users_code
from biased_bandits.parameters import Flag, Parameters, Whole, allowed
from biased_bandits.policies.function_of_pull import FunctionOfPull
from biased_bandits.simulation import machine
from biased_bandits.simulation.experiment import Experiment
from biased_bandits.simulation.guard.replay import doubts
from biased_bandits.simulation.jobs import Jobs
from biased_bandits.simulation.loop import Counts
from biased_bandits.simulation.results.result import Result
from biased_bandits.simulation.seeding import trial_seeds
from biased_bandits.simulation.tasks import Task

_FEWEST_ROUNDS = 50_000  # in a task, or setting it up would outweigh it
_ROUNDS_PER_TASK = 2_500_000
_MOST_TASKS = 256  # for one policy
_BATCH_BYTES = 2**26  # of policies' and models' state
_UNCOMPILED = "Numba cannot compile {}, so it runs"
_UNLIKE = "Compiling could change the numbers of {}, so the trials in doubt run"

Plan = Callable[[], Task]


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
        drawn = [(e, e.draw_qualities(), trial_seeds(e.seed, e.trials)) for e in experiments]
        plans: list[Plan] = [partial(Task, e, p, *rest) for e, *rest in drawn for p in e.policies]
        rounds = sum(e.horizon * e.trials * len(e.policies) for e in experiments)
        try:
            counts = iter(self._run(plans, rounds))
        except Exception as error:
            # The loop's frames would bury a mistake in the user's policy or model.
            error.__traceback__ = from_users_code(error.__traceback__) or error.__traceback__
            raise
        return [_result(experiment, qualities, counts) for experiment, qualities, _ in drawn]

    def _run(self, plans: list[Plan], rounds: int) -> list[Counts]:
        default = os.environ.get("BIASED_BANDITS_WORKERS") or machine.cores()
        threads = self.replace(workers=self.workers or default).workers or 1
        counts: list[Counts] = []
        programs, doubted, warned = [], dict[object, str](), set[type]()
        with Jobs(threads, self.executor, rounds) as jobs:
            for tasks in _batches(plans):
                counts += (played := _play(tasks, jobs, warned, self.compiled))
                programs += [task.program for task in tasks]
                doubted |= jobs.aside(partial(doubts, tasks, played, len(tasks) / len(plans)))
            # A program that fails in one cell of a sweep is trusted in none.
            for i in (i for i, program in enumerate(programs) if program in doubted):
                (counts[i],) = _play([plans[i]()], jobs, warned, False, doubted[programs[i]])
        return counts


def _batches(plans: list[Plan]) -> Iterator[list[Task]]:
    """The tasks, a few at a time where they are large, so that memory follows the results."""
    batch, size, all_checked = [], 0, False
    for i, plan in enumerate(plans, 1):
        batch.append(plan())
        size += batch[-1].state_bytes
        if size > _BATCH_BYTES or i == len(plans):
            for later in [] if all_checked else plans[i:]:
                later()  # so that a mistake in the last cell does not wait for the others
            yield batch
            batch, size, all_checked = [], 0, True


def _play(
    tasks: list[Task], jobs: Jobs, warned: set[type], compiled: bool, doubt: str | None = None
) -> list[Counts]:
    parts = []
    for task in tasks:
        # The workers get on with the previous policy while this one compiles.
        compiles = compiled and not isinstance(task.policy, FunctionOfPull)
        obstacle = jobs.aside(task.compile) if compiles else None
        parts.append(_split(task, jobs.most_threads))
        for part in parts[-1]:
            # A plain mistake should raise its own error, with no word of speed. So the warning
            # comes after the first part, unless that would take long.
            if short := part.rounds < _ROUNDS_PER_TASK:
                jobs.start(part)
            _warn(_UNCOMPILED if obstacle else _UNLIKE, task, obstacle or doubt, warned)
            if not short:
                jobs.start(part)
    counts = []
    for task, split in zip(tasks, parts, strict=True):
        played = []
        for part_counts, reason in map(jobs.result, split):
            _warn(_UNLIKE, task, reason, warned)
            played.append(part_counts)
        counts.append(Counts(*map(np.concatenate, zip(*played, strict=True))))
    return counts


def _result(e: Experiment, qualities: np.ndarray, counts: Iterator[Counts]) -> Result:
    by_trial = isinstance(e.qualities, np.ndarray)
    settings = {
        "feedback": repr(e.feedback),
        "policies": [repr(policy) for policy in e.policies],
        "qualities": "given for each trial" if by_trial else repr(e.qualities),
        "horizon": e.horizon,
        "trials": e.trials,
        "seed": e.seed,
    }
    by_label = {label: next(counts) for label in e.labels()}
    return Result(e.rounds(), qualities, by_label, settings, _experiment=e)


def _split(task: Task, threads: int) -> list[Task]:
    trials, rounds = len(task.qualities), task.rounds
    wanted = threads * -(-rounds // (threads * _ROUNDS_PER_TASK)) if task.compiled else _MOST_TASKS
    parts = max(1, min(wanted, trials, rounds // _FEWEST_ROUNDS, max(_MOST_TASKS, threads)))
    return [
        task.part(slice(*ends)) for ends in pairwise(i * trials // parts for i in range(parts + 1))
    ]


def _check_memory(experiments: Sequence[Experiment]) -> None:
    # Joining the tasks' counts holds them twice.
    needed = 2 * sum(experiment.result_bytes() for experiment in experiments)
    if needed > 2**26 and needed > (free := machine.free_bytes()):
        raise InputError(
            f"the result needs {needed / 2**30:,.1f} GiB of memory and {free / 2**30:,.1f} GiB "
            "are free; use fewer trials, arms, policies or checkpoints"
        )


def _warn(cause: str, task: Task, reason: str | None, warned: set[type]) -> None:
    if reason and type(task.policy) not in warned:
        warned.add(type(task.policy))
        cost = "as plain Python, about a hundred times slower"
        warnings.warn(f"{cause.format(task)} {cost}. {reason}", stacklevel=6)
