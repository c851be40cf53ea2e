"""The one figure of a fit."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from biased_bandits.votes.fit import VoteFit
from biased_bandits.votes.verdict import STRONG_HERDING

_MOST_POINTS = 1000
_BLUE, _GREY = "#0072B2", "#555555"


def draw(fit: VoteFit) -> Figure:
    """The weight in both directions, above corrected quality against raw mean."""
    figure, (top, bottom) = plt.subplots(
        2, figsize=(6, 6.2), height_ratios=[1, 3.2], layout="constrained"
    )
    weights = [fit.backward_weight, (fit.own_weight, *fit.interval)]
    for y, ((value, low, high), colour) in enumerate(zip(weights, [_GREY, _BLUE], strict=True)):
        top.plot([low, high], [y, y], color=colour, lw=2.5)
        top.plot(value, y, "o", color=colour)
    top.axvspan(0, STRONG_HERDING, color="#E69F00", alpha=0.13, lw=0)
    top.text(0.01, 1.7, "Strong herding", color=_GREY, size="small", va="center")
    top.set_yticks([0, 1], ["Backwards", "Forwards"])
    top.set(xlim=(0, 1.02), ylim=(-0.6, 2.1), xlabel="Own weight, with 95% interval")
    top.set_title(f"Verdict: {fit.verdict}")

    items, label = fit.items, "Item, with 95% interval"
    if len(items) > _MOST_POINTS:
        items = items.iloc[np.linspace(0, len(items) - 1, _MOST_POINTS).astype(int)]
        label = f"{_MOST_POINTS:,} of the items, with 95% intervals"
    alpha = float(np.clip(30 / len(items), 0.1, 0.5))
    bottom.vlines(items["raw_mean"], items["low"], items["high"], color=_BLUE, alpha=alpha, lw=1)
    bottom.plot(items["raw_mean"], items["quality"], "o", color=_BLUE, ms=3, label=label)
    bottom.plot([0, 1], [0, 1], "--", color=_GREY, lw=1, label="No correction")
    bottom.set(xlabel="Raw mean", ylabel="Corrected quality", xlim=(-0.02, 1.02), ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=2, fontsize="small")
    return figure
