"""What a notebook hands to the book: numbers, figures, tables, claims and errata.

Each is shown as an ordinary output, so that it appears in JupyterLab. The output's metadata holds
a record of it for the build, which makes the executed notebook the only thing passed on.
"""

import base64
import io
import re
from html import escape
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from IPython.display import display

from biased_bandits.errors import InputError, unknown
from biased_bandits.estimates import Estimate
from biased_bandits.files import write_csv
from biased_bandits.publishing import boxes
from biased_bandits.publishing.numbers import readable
from biased_bandits.publishing.rules import VERDICTS, Check

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

RECORD = "biased_bandits"
_DOTS_PER_INCH = 200
_SCREEN_PIXELS_PER_INCH = 105


class Chapter:
    """The link between the notebook `name` and its page. Making one applies the plot style."""

    def __init__(self, name: str) -> None:
        # Imported here because the build loads this module too, and draws nothing.
        from biased_bandits.plots import use_book_style

        self.name = name
        use_book_style()

    def glue(self, **values: Estimate | float | str) -> None:
        """Offer values to the prose. An estimate `x` also gives `x_low` and `x_high`."""
        plain: dict[str, float | str] = {}
        for key, value in values.items():
            if isinstance(value, Estimate):
                plain |= dict(zip((key, f"{key}_low", f"{key}_high"), value, strict=True))
            else:
                plain[key] = value
        # JSON has no NaN or infinity, so numbers travel as text.
        record = {key: _tagged(key, value) for key, value in plain.items()}
        lines = "\n".join(f"{key} = {_cell(value)}" for key, value in plain.items())
        summary = "<summary>Values quoted in the text</summary>"
        html = f"<details>{summary}<pre>{escape(lines)}</pre></details>"
        _show({"text/html": html, "text/plain": lines}, "values", record)

    def figure(
        self, name: str, figure: "Axes | Figure | np.ndarray", data: pd.DataFrame | None = None
    ) -> None:
        """Offer a figure to a `glue:figure` block, and `data` as its CSV download."""
        import matplotlib.pyplot as plt

        _check_name("figure", name)
        whole: Any = (figure.flat[0] if isinstance(figure, np.ndarray) else figure).figure
        png, csv = io.BytesIO(), io.StringIO(newline="")
        whole.savefig(png, format="png", dpi=_DOTS_PER_INCH, bbox_inches="tight")
        plt.close(whole)
        if data is not None:
            write_csv(_with_index(data), csv)  # type: ignore[arg-type]
        _show(
            {"image/png": base64.b64encode(png.getvalue()).decode()},
            "figure",
            {"name": name, "csv": csv.getvalue()},
            {"image/png": {"width": round(whole.get_figwidth() * _SCREEN_PIXELS_PER_INCH)}},
        )

    def table(self, frame: pd.DataFrame) -> None:
        """Show a table with readable headings and rounded numbers. Text is shown as it is."""
        tidy = _with_index(frame).astype(object).apply(_column).rename(columns=_heading)
        html = tidy.to_html(index=False, border=0)
        bundle = {
            "text/html": f'<div class="bb-table" tabindex="0">{html}</div>',
            "text/plain": tidy.to_string(index=False),
        }
        display(bundle, raw=True)

    def claim(self, id: str, *, source: str, statement: str, check: Check, expected: str) -> None:
        """Show a verdict and put it on the scoreboard. The prose is written for `expected`."""
        _check_name("claim", id)
        for verdict in (expected, check.verdict):
            if verdict not in VERDICTS:
                raise unknown("verdict", verdict, VERDICTS)
        claim = {"id": id, "source": source, "statement": statement, **check._asdict()}
        claim |= {"expected": expected}
        text = f"{source}: {check.verdict}. {check.measured}"
        _show({"text/html": boxes.claim(claim), "text/plain": text}, "claim", claim)

    def erratum(
        self, id: str, *, source: str, slip: str, evidence: str, reading: str, confirmed: bool
    ) -> None:
        """Show a slip in a paper and put it on the errata page. The run decides `confirmed`."""
        _check_name("erratum", id)
        erratum = {"id": id, "source": source, "slip": slip, "evidence": evidence}
        record = erratum | {"reading": reading, "confirmed": bool(confirmed)}
        text = f"{source}: {slip} {evidence}"
        _show({"text/html": boxes.erratum(record), "text/plain": text}, "erratum", record)


def _show(bundle: dict, kind: str, record: dict, metadata: dict | None = None) -> None:
    display(bundle, raw=True, metadata={RECORD: {kind: record}, **(metadata or {})})


def _check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII):
        raise InputError(f'{kind} name "{name}" may hold only letters, digits, ".", "_" and "-"')


def _tagged(key: str, value: Any) -> dict[str, str]:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str | bool | np.bool_):
        return {"text": _cell(value)}
    if value is None or value is pd.NA:
        return {"number": "nan"}
    if isinstance(value, Real):
        return {"number": repr(float(value))}
    raise InputError(f"cannot glue {key}, a {type(value).__name__}: give a number or text")


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Make the index a column, unless it only numbers the rows."""
    numbered = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if numbered:
        return frame
    return frame.reset_index(names=[name or "" for name in frame.index.names])


def _heading(column: object) -> str:
    if not isinstance(column, str):
        return _cell(column)
    column = column.replace("lock_in", "lock-in")
    # Only plain words are tidied: symbols such as "k" and "w_θ" keep their case and underscores.
    if re.fullmatch(r"[a-z][a-z0-9]+([-_ ].*)?", column):
        return column[0].upper() + re.sub(r"(?<=\w\w)_", " ", column)[1:]
    return column


def _column(values: pd.Series) -> pd.Series:
    """Give numbers of like size the same decimals, so that they line up."""
    if len(values) and all(isinstance(value, float) for value in values):
        sizes = [abs(value) for value in values if np.isfinite(value) and value]
        if sizes and 1e-3 <= min(sizes) <= max(sizes) <= min(1e12, 100 * min(sizes)):
            most = max(0, 3 - int(np.floor(np.log10(max(sizes)))))
            needed = (n for n in range(most) if all(round(x, n) == round(x, most) for x in sizes))
            spec = f",.{next(needed, most)}f"
            return values.map(lambda value: readable(value, spec))
    return values.map(_cell)


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Estimate):
        middle, low, high = map(readable, value)
        return middle if value.low == value.high else f"{middle} ({low} to {high})"
    if isinstance(value, Integral):
        return readable(int(value), ",d")
    if value is None or value is pd.NA:
        return readable(np.nan)
    return readable(float(value)) if isinstance(value, Real) else str(value)
