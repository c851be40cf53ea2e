"""Fit a vote log: how strong is the herding, is it herding at all, and what are the qualities?"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from biased_bandits.estimates import Estimate
from biased_bandits.votes import order
from biased_bandits.votes.likelihood import BETA, LINEAR, Likelihood, Peak, Posterior
from biased_bandits.votes.log import Herding, VoteLog
from biased_bandits.votes.reading import read_votes
from biased_bandits.votes.verdict import MEANING, TRUST, Verdict, decide

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The lead in log-likelihood at which the data prefers one model: a likelihood ratio of 20.
_CLEAR_LEAD = 3.0
_UNKNOWN_WEIGHT = Estimate(1.0, 0.0, 1.0)


@dataclass(frozen=True, repr=False, eq=False)
class VoteFit:
    """What `fit_votes` found. Print it for a report in plain words.

    Attributes:
        verdict: "herding", "no-herding", "drift" or "cannot-tell".
        own_weight: The weight of a voter's own experience under linear herding; 1 is honest.
        interval: Its 95% interval.
        items: One row for each item, best first: `item`, `votes`, `raw_mean`, `shrunk_mean`
            (shrinkage alone), `quality` with its 95% interval from `low` to `high`, `rank`, and
            `rank_change` (places gained over the ranking by raw mean).
        model: The fitted model behind `quality`, ready for `simulate`. It is linear herding
            unless the data prefers beta herding.
        backward_weight: The weight fitted to the log read backwards. Herding leaves it near 1.
        order_p_value: Small if the order of the votes matters.
        model_p_value: Small if `model` does not explain that order.
        own_signals: Beta herding's m, if the log has votes with and without the history.
        preferred: "linear-herding" or "beta-herding" if both were fitted and one fits clearly
            better; otherwise None.
        notes: What was assumed or left unused in reading the log.
    """

    verdict: Verdict
    own_weight: float
    interval: tuple[float, float]
    items: pd.DataFrame
    model: Herding
    backward_weight: Estimate
    order_p_value: float
    model_p_value: float
    own_signals: Estimate | None
    preferred: str | None
    notes: tuple[str, ...]

    @property
    def explanation(self) -> str:
        """The verdict in plain words, how far to trust the correction, and what stays unknown."""
        if self.own_signals is None:
            beta = (
                "Beta herding is not tested. A log without hidden-history votes can never reveal "
                "it, and the test needs votes cast both with and without the history."
            )
        else:
            choice = self.preferred.replace("-", " ") if self.preferred else "neither model"
            m, low, high = (f"{x:,.0f}" if x >= 100 else f"{x:.3g}" for x in self.own_signals)
            beta = (
                f"Beta herding fits with {m} own signals (95% interval {low} to {high}). "
                f"The data prefers {choice}, and the correction uses "
                f"{'beta' if self.preferred == 'beta-herding' else 'linear'} herding."
            )
        cause = "Observational data shows a pattern, not its cause."
        return "\n".join([MEANING[self.verdict], TRUST[self.verdict], beta, cause])

    def plot(self) -> Figure:
        """Draw the weight forwards and backwards, above each item's correction."""
        from biased_bandits.votes.figure import draw

        return draw(self)

    def __repr__(self) -> str:
        weight = Estimate(self.own_weight, *self.interval)
        lines = [
            f"Verdict: {self.verdict}",
            f"Votes: {self.items['votes'].sum():,}; items: {len(self.items):,}",
            f"Own weight: {weight:.2f}; 1 means no herding",
            f"Read backwards: {self.backward_weight:.2f}",
            "",
            *self.explanation.splitlines(),
            *(f"Note: {note}" for note in self.notes),
        ]
        return "\n".join(textwrap.fill(line, 80) for line in lines)


def fit_votes(
    votes: pd.DataFrame | str | Path,
    *,
    item: str = "item",
    vote: str = "vote",
    time: str | None = None,
    saw_history: str | None = None,
    up_from: float | None = None,
    day_first: bool | None = None,
) -> VoteFit:
    """Fit herding to a log of votes, and estimate each item's quality without it.

    An item's first vote, and any vote cast with the history hidden, counts as unbiased.

    Args:
        votes: A table with one row for each vote, or the path of a CSV file.
        item: The column that names the item.
        vote: The column of votes: 1/0, +1/−1, true/false, yes/no or up/down.
        time: The column that orders the votes. By default it is the one called time, timestamp,
            datetime, date or created_at; with none, the rows are taken as oldest first.
        saw_history: The column that says whether the voter saw the earlier votes. By default it
            is the one called saw_history; with none, everybody did.
        up_from: For star ratings, the lowest one that counts as an up vote.
        day_first: Whether 01/02/2024 is in February. Needed only if the dates leave it open.
    """
    columns = {"item": item, "vote": vote, "time": time, "saw_history": saw_history}
    names, log, notes = read_votes(votes, columns, up_from, day_first)

    linear = Likelihood(log, LINEAR)
    honest = linear.peak(LINEAR.honest)
    peak, weight = _fit_weight(log, linear, honest)
    backwards = log.backwards()
    _, backward_weight = _fit_weight(backwards, Likelihood(backwards, LINEAR), honest)

    best, fit_herds, own_signals, preferred = linear, weight.high < 1, None, None
    if log.has_both_kinds and log.has_dissent:
        beta = Likelihood(log, BETA)
        beta_peak = beta.peak(shape=honest.shape)
        own_signals = beta.estimate(beta_peak)
        if beta_peak.height > peak.height + _CLEAR_LEAD:
            best, peak, fit_herds, preferred = beta, beta_peak, True, "beta-herding"
        elif peak.height > beta_peak.height + _CLEAR_LEAD:
            preferred = "linear-herding"

    shrunk_means = linear.posterior(honest).mean
    model, qualities = best.family.model(peak.x), best.posterior(peak)
    order_p, model_p = order.against_shuffles(log), order.against_model(log, model, qualities)
    return VoteFit(
        verdict=decide(weight, fit_herds, order_p, model_p),
        own_weight=weight.value,
        interval=(weight.low, weight.high),
        items=_item_table(names, log, shrunk_means, qualities),
        model=model,
        backward_weight=backward_weight,
        order_p_value=order_p,
        model_p_value=model_p,
        own_signals=own_signals,
        preferred=preferred,
        notes=tuple(notes),
    )


def _fit_weight(log: VoteLog, linear: Likelihood, honest: Peak) -> tuple[Peak, Estimate]:
    # Unanimous items may be total herding or qualities of 0 and 1; nothing tells which.
    if not (log.has_dissent and log.seen.any()):
        return honest, _UNKNOWN_WEIGHT
    peak = max(honest, linear.peak(shape=honest.shape), key=lambda peak: peak.height)
    weight = linear.estimate(peak)
    return peak, weight._replace(low=0.0) if weight.low == LINEAR.strongest else weight


def _item_table(
    names: np.ndarray, log: VoteLog, shrunk_means: np.ndarray, qualities: Posterior
) -> pd.DataFrame:
    def rank(values: np.ndarray) -> pd.Series:
        return pd.Series(values).round(9).rank(method="min", ascending=False).astype(int)

    raw_means, ranks = log.ups / log.sizes, rank(qualities.mean)
    table = pd.DataFrame(
        {
            "item": names,
            "votes": log.sizes,
            "raw_mean": raw_means,
            "shrunk_mean": shrunk_means,
            "quality": qualities.mean,
            "low": qualities.low,
            "high": qualities.high,
            "rank": ranks,
            "rank_change": rank(raw_means) - ranks,
        }
    )
    return table.sort_values("rank", kind="stable", ignore_index=True)
