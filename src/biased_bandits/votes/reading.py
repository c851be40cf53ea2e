"""From a user's table to a log in time order. Whatever is ambiguous stops with a message."""

import math
import unicodedata
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from biased_bandits.errors import InputError
from biased_bandits.votes.log import VoteLog
from biased_bandits.votes.table import Column, Names, quote, read_columns
from biased_bandits.votes.times import CLOCK, read_numbers, read_times

_YES_NO = {"true": 1, "t": 1, "yes": 1, "y": 1, "false": 0, "f": 0, "no": 0, "n": 0}
_VOTE_WORDS = _YES_NO | {"up": 1, "down": 0}
_HISTORY_WORDS = _YES_NO | {"shown": 1, "hidden": 0}


def read_votes(
    source: pd.DataFrame | str | Path, names: Names, up_from: float | None, day_first: bool | None
) -> tuple[np.ndarray, VoteLog, list[str]]:
    """The items' names in sorted order, their votes, and notes on what was assumed."""
    if up_from is not None and not (isinstance(up_from, Real) and math.isfinite(up_from)):
        raise InputError(f"--up-from must be a number, such as 4; got {up_from!r}")
    if day_first not in (None, True, False):
        raise InputError(f"day_first must be True, False or None; got {day_first!r}")
    notes: list[str] = []
    columns = read_columns(source, names, notes)
    items, item = _read_items(columns["item"])
    up = _read_ups(columns["vote"], up_from)
    shown = np.ones_like(up)
    if "saw_history" in columns:
        shown = _read_shown(columns["saw_history"])
    if "time" in columns:
        time = read_times(_whole_times(columns, notes), day_first, notes)
        order = _time_order(item, time, up, shown, notes)
    else:
        notes.append("With no time column (--time), the rows are taken as oldest first.")
        order = np.argsort(item, kind="stable")
    return items, VoteLog(np.bincount(item), up[order], shown[order]), notes


def _read_items(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The names, and each row's item. Spellings that look the same on a screen are one item."""
    written = column.values.to_numpy()
    looks = [unicodedata.normalize("NFC", str(name)).replace("\xa0", " ") for name in written]
    codes, plain = pd.factorize(np.array(looks, dtype=object), sort=True)
    names = np.empty(len(plain), dtype=written.dtype)
    names[codes] = written
    # Where an item is spelt in several ways, the plain one stands for all.
    if (merged := np.bincount(codes) > 1).any():
        names[merged] = plain[merged]
    return names, codes[column.codes]


def _as_numbers(column: Column, words: dict[str, int]) -> pd.Series:
    return read_numbers(column.values.map(lambda v: words.get(str(v).casefold(), v))).astype(float)


def _read_ups(column: Column, up_from: float | None) -> np.ndarray:
    numbers = _as_numbers(column, _VOTE_WORDS)
    column.refuse(
        numbers.isna(),
        "a vote is 1/0, +1/-1, true/false, yes/no, up/down, or a rating with --up-from",
    )
    if up_from is None:
        column.refuse(
            ~numbers.isin([-1, 0, 1]),
            f"the votes run from {numbers.min():g} to {numbers.max():g}, like ratings; "
            "give the lowest that counts as an up vote with --up-from, as in --up-from 4",
        )
        if {-1, 0} <= set(numbers):
            raise InputError(
                f"the column {quote(column.name)} holds both -1 and 0, so 0 could mean down, "
                "neutral or up; count it as down with --up-from 1 or as up with --up-from 0, "
                "or remove those rows"
            )
    elif up_from > numbers.max():
        raise InputError(
            f"--up-from {up_from:g} leaves no up vote: the column {quote(column.name)} "
            f"runs from {numbers.min():g} to {numbers.max():g}"
        )
    return (numbers >= (1 if up_from is None else up_from)).to_numpy()[column.codes]


def _read_shown(column: Column) -> np.ndarray:
    numbers = _as_numbers(column, _HISTORY_WORDS)
    column.refuse(~numbers.isin([0, 1]), "write 1/0, true/false, yes/no or shown/hidden")
    return (numbers == 1).to_numpy()[column.codes]


def _whole_times(columns: dict[str, Column], notes: list[str]) -> Column:
    """The time column, joined to the date column if it holds only the time of day."""
    time, date = columns["time"], columns.get("date")
    if date is None:
        return time
    if not CLOCK.match(str(time.values.iloc[0])):
        notes.append(f"The votes are ordered by {quote(time.name)}, not {quote(date.name)}.")
        return time
    days, clocks = (c.values.astype(str).to_numpy(dtype=object)[c.codes] for c in (date, time))
    return Column.of(f"{date.name} + {time.name}", pd.Series(days + " " + clocks, time.rows))


def _time_order(
    item: np.ndarray, time: np.ndarray, up: np.ndarray, shown: np.ndarray, notes: list[str]
) -> np.ndarray:
    """The rows by item and then time. Ties follow the rows only if the rows follow the times."""
    rows = np.arange(item.size)
    order = np.lexsort((time, item))
    same_item = item[order][1:] == item[order][:-1]
    ties = int((same_item & (time[order][1:] == time[order][:-1])).sum())
    if not ties:
        return order
    newest_first = np.lexsort((-rows, time, item))
    if (np.diff(order)[same_item] > 0).all():
        how = "keep the order of the rows, which run oldest first"
    elif (np.diff(newest_first)[same_item] < 0).all():
        order, how = newest_first, "reverse the order of the rows, which run newest first"
    else:
        # Rows sorted by anything else, such as the vote, would pass for a pattern in time.
        order = np.lexsort((shown, up, time, item))[np.random.default_rng(0).permutation(rows)]
        order = order[np.lexsort((time[order], item[order]))]
        how = "are put in a fixed random order, which can hide herding"
    notes.append(f"Votes at the same time as another on their item: {ties:,}. Such ties {how}.")
    return order
