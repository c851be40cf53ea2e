"""The regret figure of a saved result, laid out for however many lines it has."""

from collections.abc import Callable, Iterator
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from biased_bandits.plots import use_book_style

_MOST_NAMED = 40  # lines in the legend
_TICK_CHARACTERS = 45  # that fit side by side under the axis


def draw(plot: Callable[[Axes], Axes], formats: list[str]) -> Iterator[bytes]:
    """The figure in each format, drawn without pyplot to leave the caller's windows alone."""
    with matplotlib.rc_context():
        use_book_style()
        figure = Figure()
        figure.set_layout_engine("none")  # so a long legend grows the file, and not over the axes
        ax = plot(figure.subplots())
        legend = ax.get_legend()
        assert legend is not None
        if len(ax.lines) > _MOST_NAMED:
            ax.set_title(f"{len(ax.lines):,} lines; summary.csv names them")
            legend.remove()
        named = ax.xaxis.units is not None  # categories, not numbers
        if named and sum(len(tick.get_text()) for tick in ax.get_xticklabels()) > _TICK_CHARACTERS:
            figure.autofmt_xdate()  # it slants any labels, not only dates
        for kind in formats:
            figure.savefig(file := BytesIO(), format=kind, bbox_inches="tight")
            yield file.getvalue()
