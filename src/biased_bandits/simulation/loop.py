"""The one round loop. It runs compiled, or as it stands when a user's code cannot be compiled."""

from typing import Any, NamedTuple

import numpy as np

from biased_bandits.errors import refuse
from biased_bandits.feedback import FeedbackModel, Seen
from biased_bandits.policies.base import History, Policy, record

STOP, ROUNDS_DONE = 0, 1  # the entries of `signals`
_BAD_ARM = "select must return an arm, a whole number from 0 to {}; in round {} it gave {}"
_STRETCH = 1024  # rounds between two looks at `signals`


class Counts(NamedTuple):
    """What the loop writes down. The first axis is the trial."""

    regret: np.ndarray  # at each checkpoint
    pulls: np.ndarray  # of each arm, at the end
    hidden: np.ndarray  # rounds in which the history was hidden
    arm_pulls: np.ndarray  # at each checkpoint, for each arm; empty unless asked for
    arm_averages: np.ndarray  # likewise


class Memory(NamedTuple):
    """Everything that a trial changes, and what each trial starts from."""

    state: np.ndarray  # the words behind the arrays of the history, the model and the policy
    fresh_state: np.ndarray
    noise_state: np.ndarray  # the words behind each of the two generators
    rng_state: np.ndarray
    seeds: np.ndarray


def play(
    model: FeedbackModel,
    policy: Policy,
    history: History,
    visible: History,
    noise: np.random.Generator,
    rng: np.random.Generator,
    memory: Memory,
    qualities: np.ndarray,
    checkpoints: np.ndarray,
    out: Counts,
    signals: np.ndarray,
) -> None:
    """Play one trial for each row of `qualities`. `visible` is a read-only view of `history`."""
    may_end_early = out.arm_pulls.shape[1] == 0
    for trial in range(len(qualities)):
        _reset(memory, trial)
        theta, pulls = qualities[trial], out.pulls[trial]
        t, arm, shown, committed = 0, 0, True, False
        for c in range(len(checkpoints)):
            while t < checkpoints[c] and not committed:
                if signals[STOP]:
                    return
                pause = min(t + _STRETCH, checkpoints[c])
                signals[ROUNDS_DONE] += pause - t

                while t < pause and not committed:
                    t += 1
                    arm = as_arm(policy.select(t, visible, rng), history.arms, t)
                    shown = bool(policy.shows_history(t, visible, arm))
                    seen = Seen(arm, t, history.counts[arm], history.averages[arm], shown)
                    feedback = model.draw(model.mean(theta[arm], seen), noise)
                    record(history, arm, feedback)
                    policy.update(visible, arm, feedback, seen)

                    pulls[arm] += 1
                    if not shown:
                        out.hidden[trial] += 1
                    committed = may_end_early and bool(policy.is_committed(t, visible))

            # Any rounds left before the checkpoint repeat the committed action.
            pulls[arm] += checkpoints[c] - t
            out.hidden[trial] += 0 if shown else checkpoints[c] - t
            t = checkpoints[c]
            _write_checkpoint(out, trial, c, theta, history.averages)


def as_arm(choice: Any, arms: int, t: int) -> int:
    """What a policy chose, checked: compiled code would index memory with it."""
    is_number = np.isscalar(choice)
    if not (is_number and 0 <= choice < arms and choice == int(choice)):
        refuse(_BAD_ARM, arms - 1, t, choice)
    return int(choice)


def _reset(memory: Memory, trial: int) -> None:
    for i in range(len(memory.state)):
        memory.state[i] = memory.fresh_state[i]
    for i in range(len(memory.noise_state)):
        memory.noise_state[i] = memory.seeds[trial, 0, i]
        memory.rng_state[i] = memory.seeds[trial, 1, i]


def _write_checkpoint(
    out: Counts, trial: int, c: int, theta: np.ndarray, averages: np.ndarray
) -> None:
    best, regret = 0.0, 0.0
    for arm in range(len(theta)):
        best = max(best, theta[arm])
    for arm in range(len(theta)):
        regret += out.pulls[trial, arm] * (best - theta[arm])
        if out.arm_pulls.shape[1]:
            out.arm_pulls[trial, c, arm] = out.pulls[trial, arm]
            out.arm_averages[trial, c, arm] = averages[arm]
    out.regret[trial, c] = regret
