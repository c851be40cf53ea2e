"""Finding a log's columns in a file or a DataFrame, before their values mean anything."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from biased_bandits.errors import InputError

MAX_VOTES = 5_000_000
MAX_BYTES = 300_000_000

_TITLE_LINES = 50
_DELIMITERS = ",;\t|"
_USUAL_NAMES = {
    "time": ["time", "timestamp", "datetime", "date", "created_at"],
    "saw_history": ["saw_history"],
}

# The name given for each role (item, vote, time, saw_history); None means its usual names.
Names = Mapping[str, str | None]


class Column(NamedTuple):
    """A column as its distinct values, so that each is read once however often it appears."""

    name: str
    values: pd.Series
    codes: np.ndarray
    rows: pd.Index

    @classmethod
    def of(cls, name: str, cells: pd.Series) -> "Column":
        """Trim the cells and refuse empty ones. The index of `cells` names their rows."""
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        trimmed = pd.Series(values)
        if trimmed.dtype.kind == "O":
            trimmed = pd.Series([v.strip() if isinstance(v, str) else v for v in values.tolist()])
        column = cls(name, trimmed, codes, cells.index)
        column.refuse(trimmed.isna() | (trimmed == ""), "fill it in or remove the row")
        return column

    def refuse(self, bad: pd.Series | np.ndarray, advice: str) -> None:
        """Stop at the first row that holds a value marked as bad, if there is one."""
        rows = np.flatnonzero(np.asarray(bad)[self.codes])
        if rows.size:
            value = self.values.iloc[self.codes[rows[0]]]
            found = "is empty" if pd.isna(value) or value == "" else f"holds {quote(value)}"
            others = f" (the first of {rows.size:,} such rows)" if rows.size > 1 else ""
            place = f"{self.rows.name} {self.rows[rows[0]]}"
            raise InputError(f"{place}: the column {quote(self.name)} {found}{others}; {advice}")


def quote(value: object) -> str:
    """A user's text, short and printable, for a message."""
    text = printable(str(value))
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def printable(text: str) -> str:
    """Text that keeps to one line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


def read_columns(
    source: pd.DataFrame | str | Path, names: Names, notes: list[str]
) -> dict[str, Column]:
    """The column for each role that the log has. What is left unused goes into `notes`."""
    if isinstance(source, pd.DataFrame):
        _check_size(len(source))
        header = [str(name) for name in source.columns]
        places = _locate(header, names)
        rows = pd.Index(source.index.to_flat_index(), name="row")
        frame = source.iloc[:, list(places.values())].set_axis(rows).set_axis(list(places), axis=1)
    elif isinstance(source, str | Path):
        header, places, frame = _read_file(Path(source), names, notes)
    else:
        raise InputError(f"votes must be a DataFrame or a path; got a {type(source).__name__}")
    if frame.empty:
        raise InputError("the log has a header but no votes")
    if unused := [quote(n) for i, n in enumerate(header) if n.strip() and i not in places.values()]:
        notes.append(f"Columns not used: {', '.join(unused)}.")
    return {role: Column.of(header[i].strip(), frame[role]) for role, i in places.items()}


def _check_size(votes: int) -> None:
    if votes > MAX_VOTES:
        raise InputError(
            f"the log has {votes:,} rows and the limit is {MAX_VOTES:,}; "
            "fit a sample of the items, with all of their votes"
        )


def _key(name: object) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]", "", str(name)).casefold()


def _locate(header: Sequence[str], names: Names) -> dict[str, int]:
    keys = [_key(name) for name in header]
    places: dict[str, int] = {}
    for role, given in names.items():
        flag = "--" + role.replace("_", "-")
        wanted = _USUAL_NAMES.get(role, [role]) if given is None else [given]
        found = next((_key(name) for name in wanted if _key(name) in keys), None)
        if found is None and given is None and role in _USUAL_NAMES:
            continue
        if found is None:
            near = get_close_matches(_key(wanted[0]), keys, n=1)
            guess = f" (did you mean {quote(header[keys.index(near[0])])}?)" if near else ""
            raise InputError(
                f"no column is called {quote(wanted[0])}{guess}; name the {role} column with "
                f"{flag}. The columns are {', '.join(map(quote, header[:20])) or 'missing'}"
            )
        if keys.count(found) > 1:
            raise InputError(f"two columns are called {quote(found)}; rename one of them")
        if keys.index(found) in places.values():
            raise InputError(f"the column {quote(found)} has two roles; name another with {flag}")
        places[role] = keys.index(found)
    # Spreadsheets often hold the day in one column and the time of day in another.
    if "time" in places and keys[places["time"]] == "time" and "date" in keys:
        places["date"] = keys.index("date")
    return places


def _read_file(
    path: Path, names: Names, notes: list[str]
) -> tuple[list[str], dict[str, int], pd.DataFrame]:
    lines = _read_lines(path)
    skipped, delimiter, header = _find_header(list(islice(lines, _TITLE_LINES)), names)
    places = _locate(header, names)
    lines.seek(0)
    if titles := [line for line in islice(lines, skipped) if line.strip(_DELIMITERS + " \r\n")]:
        notes.append(f"Lines skipped above the header: {len(titles)}.")

    cells: dict[int, list[str]] = {place: [] for place in places.values()}
    numbers, repeats, width = [], 0, len(header)
    for number, row in _rows(lines, delimiter, skipped):
        if row == header:
            repeats += 1
        elif len(row) > width and "".join(row[width:]).strip():
            raise InputError(
                f"line {number} has {len(row)} cells and the header has {width}; "
                f"put double quotes around any cell that contains {delimiter!r}"
            )
        elif "".join(row).strip():
            numbers.append(number)
            for place, column in cells.items():
                column.append(row[place] if place < len(row) else "")
    if repeats:
        notes.append(f"Repeats of the header skipped: {repeats}.")
    columns = {role: cells[place] for role, place in places.items()}
    return header, places, pd.DataFrame(columns, pd.Index(numbers, name="line"), dtype=object)


def _read_lines(path: Path) -> io.StringIO:
    from bs4.dammit import UnicodeDammit

    try:
        too_large = path.expanduser().stat().st_size > MAX_BYTES
        with path.expanduser().open("rb") as file:
            data = b"" if too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if too_large or len(data) > MAX_BYTES:
        raise InputError(
            f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB; "
            "remove unused columns, or fit a sample of the items with all of their votes"
        )
    _check_size(max(data.count(b"\n"), data.count(b"\r")) - 1)
    text = data and UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if not text or text.isspace():
        raise InputError(f"{path} is empty; it needs a header such as item,vote and a row per vote")
    if "\0" in text:
        raise InputError(f"{path} is not plain text; unpack it, or save it as CSV in UTF-8")
    return io.StringIO(text, newline=None)


def _find_header(lines: list[str], names: Names) -> tuple[int, str, list[str]]:
    """The line and delimiter that show most of the wanted names, or else the most cells."""
    wanted = {_key(name) for name in names.values() if name is not None}
    candidates = [
        (
            number,
            delimiter,
            next(csv.reader([line[:50_000]], delimiter=delimiter, skipinitialspace=True)),
        )
        for number, line in enumerate(lines)
        for delimiter in _DELIMITERS
    ]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int]:
        keys = set(map(_key, candidate[2]))
        return len(wanted & keys), 0 if wanted <= keys else len([c for c in candidate[2] if c])

    return max(candidates, key=merit)


def _rows(lines: io.StringIO, delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with the line on which it starts."""
    next(lines)
    # Without `strict`, an unclosed quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = skipped + 2
    try:
        for row in reader:
            yield number, row
            number = skipped + 2 + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {number} is not valid CSV ({error}); check its quotes") from error
