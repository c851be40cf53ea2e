"""Times as people write them, turned into numbers that sort in the same order."""

import re
from datetime import datetime

import numpy as np
import pandas as pd
from dateutil import parser

from biased_bandits.votes.table import Column

CLOCK = re.compile(
    r"(?<![\d:+])(\d{1,2}):([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))?(?:\s*([ap])\.?\s?m\b\.?)?", re.I
)
_YEAR_LAST = re.compile(r"(?<![\d./:-])(\d{1,2})[./-] ?(\d{1,2})[./-] ?(?:\d{4}|\d{2})(?!\d)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_GROUPED = re.compile(r"\d{1,3}(?:[,.'\s]\d{3})*")
_ADVICE = "write all times as dates, such as 2024-01-31 14:30, or all as numbers (Unix seconds)"


def read_times(column: Column, day_first: bool | None, notes: list[str]) -> np.ndarray:
    """A sortable number for each row."""
    values = column.values
    if values.dtype.kind in "mM":
        return values.astype("int64").to_numpy()[column.codes]
    if all(isinstance(value, str) and _ISO.match(value) for value in values.tolist()):
        dates = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
        if dates.notna().all():
            return dates.astype("int64").to_numpy()[column.codes]
    numbers = read_numbers(_without_grouping(column))
    if numbers.notna().all():
        return numbers.to_numpy()[column.codes]
    # Blame the rarer kind: a word among numbers, or a number among dates.
    is_number = numbers.notna().to_numpy()
    column.refuse(~is_number if is_number.mean() > 0.5 else is_number, _ADVICE)

    return _read_local(column, values.astype(str).tolist(), day_first, notes)[column.codes]


def read_numbers(values: pd.Series) -> pd.Series:
    """Finite numbers, with a decimal point or comma; NaN for anything else."""
    if values.dtype.kind not in "biuf":
        plain = [str(v).replace("−", "-").replace(",", ".") for v in values.tolist()]
        values = pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce")
    return values.where(np.isfinite(values))


def _without_grouping(column: Column) -> pd.Series:
    """The values, less any separators between thousands."""
    values = column.values
    if values.dtype.kind != "O" or not all(_GROUPED.fullmatch(str(v)) for v in values):
        return values
    digits = values.astype(str).str.replace(r"\D", "", regex=True)
    grouped = digits.str.len() > 3
    if digits.str.len().max() <= 6 and not grouped.all():
        column.refuse(grouped, "that mark could be a decimal point; write thousands without one")
    return digits


def _read_local(
    column: Column, texts: list[str], day_first: bool | None, notes: list[str]
) -> np.ndarray:
    # dateutil is slow, and a log has few days: set each clock to midnight and parse a day once.
    days, seconds = zip(*map(_split_clock, texts), strict=True)
    codes, distinct = pd.factorize(np.array(days, dtype=object))
    fields = np.array(
        [m.groups() if (m := _YEAR_LAST.search(day)) else (0, 0) for day in distinct], dtype=int
    )
    first, second = fields[codes].T
    if day_first is None and (first != second).any():
        if max(first.max(), second.max()) <= 12:
            column.refuse(
                first != second,
                "no date shows whether the day or the month comes first; "
                "say which with --day-first or --month-first",
            )
        day_first = bool((first > 12).sum() >= (second > 12).sum())
        notes.append(f"Dates are read with the {'day' if day_first else 'month'} first.")
    column.refuse(
        (second if day_first else first) > 12,
        f"that is no date with the {'day' if day_first else 'month'} first; "
        "write all dates one way, and say which with --day-first or --month-first",
    )
    midnights, zones = zip(*(_parse_day(day, bool(day_first)) for day in distinct), strict=True)
    times = np.array(midnights)[codes] + seconds
    column.refuse(np.isnan(times), _ADVICE)
    column.refuse(
        np.array(zones)[codes] != zones[0],
        "time zones that differ must be written as offsets, such as +01:00",
    )
    return times


def _split_clock(text: str) -> tuple[str, float]:
    """The text with its clock set to midnight, and the seconds that were on the clock."""
    clock = CLOCK.search(text)
    if clock is None:
        return text, 0.0
    hour, minute, second, half = clock.groups()
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    seconds = 3600 * hours + 60 * int(minute) + float((second or "0").replace(",", "."))
    return f"{text[: clock.start()]}00:00{text[clock.end() :]}", seconds if hours <= 24 else np.nan


def _parse_day(text: str, day_first: bool) -> tuple[float, str]:
    """Unix seconds (NaN unless the text is a whole date), and any zone known only by name."""
    named = [""]

    def zone(name: str | None, offset: int | None) -> int:
        if name and offset is None:
            named.append(name)
        return offset or 0

    # dateutil would apply `dayfirst` to 2024/01/02 too, and reads GMT+1 with POSIX's sign.
    day_first = day_first and _YEAR_LAST.search(text) is not None
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    try:
        # Two defaults expose a missing year, month or day, which dateutil would fill in.
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return (one.timestamp() if one == other else np.nan), named[-1]
    except (ValueError, OverflowError):
        return np.nan, ""
