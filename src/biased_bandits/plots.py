"""The book's look, and the plots that results share. Each takes data and returns its axes."""

from collections.abc import Iterable

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's colours, then Paul Tol's: both sets are safe for colour-blind readers.
_POLICY_COLOURS = {
    "UCB": "#0072B2",
    "Avg-UCB": "#D55E00",
    "Thompson": "#009E73",
    "Two-stage": "#E69F00",
    "Elimination": "#882255",
    "EXP3": "#777777",
    "Posterior Thompson": "#CC79A7",
    "Likelihood UCB": "#332288",
    "Levelled elimination": "#56B4E9",
    "Weighted elimination": "#999933",
}
_SPARE_COLOURS = ["#222222", "#44AA99", "#AA4499", "#117733", "#CC6677", "#DDCC77", "#6699CC"]
_DASHES = ["-", "--", ":", "-."]


def use_book_style() -> None:
    """Style later figures as the book's: large text and a white card, for phones and dark mode."""
    sns.set_theme(
        style="ticks",
        palette=_SPARE_COLOURS,
        rc={
            "figure.figsize": (6.0, 3.9),
            "figure.dpi": 140,
            "figure.facecolor": "white",
            "figure.constrained_layout.use": True,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.grid": True,
            "grid.color": "#ececec",
            "legend.frameon": False,
            "lines.linewidth": 2,
        },
    )


def policy_styles(labels: Iterable[str]) -> dict[str, dict[str, str]]:
    """Line colour and dash for each label. Variants such as "UCB (beta=1)" share a colour."""
    styles: dict[str, dict[str, str]] = {}
    colours = dict(_POLICY_COLOURS)
    for label in dict.fromkeys(labels):
        spare = _SPARE_COLOURS[(len(colours) - len(_POLICY_COLOURS)) % len(_SPARE_COLOURS)]
        colour = colours.setdefault(label.split(" (")[0], spare)
        earlier = sum(style["color"] == colour for style in styles.values())
        styles[label] = {"color": colour, "linestyle": _DASHES[earlier % len(_DASHES)]}
    return styles


def policy_colour(label: str) -> str:
    """The colour that a policy has throughout the book."""
    return policy_styles([label])[label]["color"]


def bands(
    table: pd.DataFrame,
    x: str,
    y: str = "mean_regret",
    *,
    by: str = "policy",
    ax: Axes | None = None,
    band: str = "95% interval",
    marker: str | None = None,
) -> Axes:
    """One line for each value of the column `by`, in a band from the columns `low` and `high`."""
    ax = ax or plt.subplots()[1]
    labels = table[by].astype(str)
    lines = []
    for label, style in policy_styles(labels).items():
        rows = table[labels == label]
        lines += ax.plot(rows[x], rows[y], marker=marker, label=as_text(label), **style)  # type: ignore[arg-type]
        ax.fill_between(rows[x], rows["low"], rows["high"], color=style["color"], alpha=0.18, lw=0)
    ax.set(xlabel=x.replace("_", " ").capitalize(), ylabel=y.replace("_", " ").capitalize())
    in_thousands = pd.api.types.is_integer_dtype(table[x]) and table[x].max() >= 1000
    if in_thousands and ax.get_xscale() == "linear":
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        ax.locator_params(axis="x", nbins=5)
    ax.legend(handles=lines, title=f"Bands: {band}", title_fontsize="small", alignment="left")
    return ax


def as_text(label: str) -> str:
    """Keep matplotlib from reading a user's dollar signs as a formula."""
    return label.replace("$", r"\$")
