"""What a researcher would use in place of this package, on linear herding with w_θ = 0.3.

Each takes the qualities, one row for each trial, and returns the pulls of each arm.
"""

import contextlib
import io
import math
import os
from functools import cache

import numpy as np

OWN_WEIGHT, HORIZON = 0.3, 5000


def numpy_ucb(qualities: np.ndarray) -> np.ndarray:
    """All trials at once. Only the pulled arms' means and widths are recomputed."""
    rng, (trials, arms) = np.random.default_rng(1), qualities.shape
    own, rows = OWN_WEIGHT * qualities.ravel(), np.arange(trials) * arms
    counts, ups, means, widths = np.zeros((4, trials * arms))
    for t in range(1, HORIZON + 1):
        if t <= arms:
            pulled = rows + t - 1
        else:
            index = means + math.sqrt(2 * math.log(t - 1)) * widths
            pulled = rows + index.reshape(trials, arms).argmax(axis=1)
        votes = rng.random(trials) < own[pulled] + (1 - OWN_WEIGHT) * means[pulled]
        counts[pulled] = n = counts[pulled] + 1
        ups[pulled] = total = ups[pulled] + votes
        means[pulled], widths[pulled] = total / n, 1 / np.sqrt(n)
    return counts.reshape(trials, arms)


def numpy_thompson(qualities: np.ndarray) -> np.ndarray:
    rng, (trials, arms) = np.random.default_rng(1), qualities.shape
    own, rows = OWN_WEIGHT * qualities.ravel(), np.arange(trials) * arms
    (a, b), means = np.ones((2, trials * arms)), np.zeros(trials * arms)
    for _ in range(HORIZON):
        pulled = rows + rng.beta(a, b).reshape(trials, arms).argmax(axis=1)
        votes = rng.random(trials) < own[pulled] + (1 - OWN_WEIGHT) * means[pulled]
        a[pulled] = ups = a[pulled] + votes
        b[pulled] = downs = b[pulled] + ~votes
        means[pulled] = (ups - 1) / (ups + downs - 2)
    return (a + b - 2).reshape(trials, arms)


@cache
def _jax_program(cores: int):
    os.environ["JAX_NUM_CPU_DEVICES"] = str(cores)
    import jax
    import jax.numpy as jnp

    def run(qualities, key):
        # Arms along the first axis, so that every operation runs across the trials.
        theta = qualities.T
        arms = jnp.arange(len(theta))[:, None]

        def one_round(state, inputs):
            (counts, ups), (t, uniform) = state, inputs
            n = jnp.maximum(counts, 1)
            index = ups / n + jnp.sqrt(2 * jnp.log(jnp.maximum(t - 1, 1)) / n)
            pulled = arms == jnp.where(t <= len(theta), t - 1, index.argmax(axis=0))
            up = uniform < OWN_WEIGHT * theta + (1 - OWN_WEIGHT) * ups / n
            return (counts + pulled, ups + (pulled & up)), None

        inputs = jnp.arange(1, HORIZON + 1), jax.random.uniform(key, (HORIZON, len(qualities)))
        return jax.lax.scan(one_round, (jnp.zeros_like(theta),) * 2, inputs)[0][0].T

    return jax.pmap(run), jax.random.split(jax.random.key(1), cores)


def jax_ucb(qualities: np.ndarray, cores: int = 2) -> np.ndarray:
    """A scan over rounds in 32-bit floats, with the trials shared between the cores."""
    program, keys = _jax_program(cores)
    shares = qualities.reshape(cores, -1, qualities.shape[1])
    return np.asarray(program(shares, keys)).reshape(qualities.shape)


@cache
def _smpybandits_ucb():
    import scipy.special

    scipy.special.btdtri = scipy.special.betaincinv  # SciPy has dropped the name that it imports
    with contextlib.redirect_stdout(io.StringIO()):
        from SMPyBandits.Policies import UCB
    return UCB


def smpybandits_ucb(qualities: np.ndarray) -> np.ndarray:
    rng, pulls = np.random.default_rng(1), []
    for theta in qualities.tolist():
        policy, means = _smpybandits_ucb()(len(theta)), [0.0] * len(theta)
        policy.startGame()
        for uniform in rng.random(HORIZON).tolist():
            arm = policy.choice()
            chance = OWN_WEIGHT * theta[arm] + (1 - OWN_WEIGHT) * means[arm]
            policy.getReward(arm, float(uniform < chance))
            means[arm] = policy.rewards[arm] / policy.pulls[arm]
        pulls.append(policy.pulls.copy())
    return np.array(pulls)
