"""Vote logs whose truth is known."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from biased_bandits.feedback.herding import Herding
from biased_bandits.theory.arguments import PROBABILITY, check_argument, memoryless, whole


def simulate_votes(
    model: Herding, qualities: ArrayLike, votes: int, *, hidden: float = 0.0, seed: int = 0
) -> pd.DataFrame:
    """Make a log for `fit_votes`, with the same number of votes on each item.

    Args:
        model: Any herding model without a memory. Voters see its starting history, which the log
            leaves out. The fit assumes that there is none, and `unbiased_first_vote=True`.
        qualities: One number for each item or, for quality that drifts, one row of `votes` numbers.
        votes: The number of votes on each item.
        hidden: The chance that a voter has the history hidden, and so is unbiased.
        seed: The seed of the random numbers.

    Returns:
        One row for each vote, oldest first, with the columns `item` (numbered from 0), `vote` and,
        if `hidden` is above 0, `saw_history`.
    """
    theta, hidden = PROBABILITY.array("qualities", qualities), PROBABILITY.one("hidden", hidden)
    votes = int(whole(10**9).one("votes", votes))
    fits = theta.ndim and theta.shape[1:] in ((), (votes,))
    check_argument(
        fits, "qualities", f"one number or one row of {votes} for each item", theta.shape
    )
    model = memoryless(model, Herding, items := len(theta))

    theta = np.broadcast_to(theta.T, (votes, items))
    # A child stream stays independent of qualities that the caller drew with the same seed.
    rng = np.random.default_rng(seed).spawn(1)[0]
    shown = rng.random((votes, items)) >= hidden
    up, (counts, rho) = np.empty((votes, items), dtype=int), model.starting_history(items)
    ups = counts * rho
    for n in range(votes):
        swayed = shown[n] & ((counts > 0) | (not model.unbiased_first_vote))
        chance = np.where(swayed, model.responses(theta[n], rho, counts), theta[n])
        up[n] = rng.random(items) < chance
        ups, counts = ups + up[n], counts + 1
        rho = ups / counts
    log = pd.DataFrame({"item": np.tile(np.arange(items), votes), "vote": up.ravel()})
    return log.assign(saw_history=shown.ravel()) if hidden else log
