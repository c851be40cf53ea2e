"""Writing results to disk without leaving anything half done."""

import csv
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from biased_bandits.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_LIST = ".saved-{}.json"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table in which a spreadsheet finds no formulas: such text gets a leading quote."""

    def as_text(value: object) -> object:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
        )

    safe = frame.copy()
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(as_text)
    # Left to itself, the writer does not quote a carriage return, at which readers end the row.
    texts = safe.select_dtypes(exclude=["number", "bool"]).to_numpy().flat
    has_return = any("\r" in str(text) for text in (*safe.columns, *texts))
    quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL
    safe.rename(columns=as_text).to_csv(path, index=False, quoting=quoting)


def check_folder(out: str | Path) -> Path:
    """Refuse a folder that cannot be made or written to. Returns the nearest one that exists."""
    nearest = next(path for path in (out, *Path(out).absolute().parents) if os.path.lexists(path))
    if not os.path.isdir(nearest):
        raise InputError(f"cannot write to {out}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write to {out}: no permission to write in {nearest}")
    return Path(nearest)


def save_folder(out: str | Path, write: Callable[[Path], object], kind: str) -> None:
    """`write_folder`, replacing only files that are as an earlier save of this kind left them.

    A hidden file lists them, with their checksums. Those that are not written again are removed.
    """
    out, stale = Path(out), set()

    def write_and_list(folder: Path) -> None:
        write(folder)
        sums = adopt(folder, files_in(folder), kind)
        check_ours(out, (name for name in sums if sums[name] != _checksum(out / name)), kind)
        stale.update(saved_files(out, kind) - sums.keys())

    write_folder(out, write_and_list)
    for name in stale:
        (out / name).unlink()
        with suppress(OSError):
            os.removedirs((out / name).parent)


def adopt(folder: Path, names: Iterable[str], kind: str) -> dict[str, str | None]:
    """List these files of the folder as ours to replace. Returns their checksums."""
    sums = {name: _checksum(folder / name) for name in names}
    (folder / _LIST.format(kind)).write_text(json.dumps(sums, indent=0), encoding="utf-8")
    return sums


def files_in(folder: Path) -> list[str]:
    """The paths of all files below the folder, in order."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def check_ours(out: str | Path, names: Iterable[str], kind: str) -> None:
    """Refuse a folder that cannot be written to, or has any of these files that is not ours."""
    check_folder(out)
    ours = saved_files(Path(out), kind)
    if theirs := [name for name in names if name not in ours and os.path.lexists(Path(out, name))]:
        raise InputError(
            f"saving would replace {', '.join(theirs[:6])} in {out}, which no saved {kind} lists "
            "as its own or which has been edited since; move it, or give another folder"
        )


def saved_files(out: Path, kind: str) -> set[str]:
    """The files that are as the last save of this kind left them."""
    try:
        sums = dict(json.loads((out / _LIST.format(kind)).read_bytes()))
        inside = (name for name in sums if (out / name).resolve().is_relative_to(out.resolve()))
        return {name for name in inside if sums[name] and sums[name] == _checksum(out / name)}
    except (OSError, ValueError, TypeError):
        return set()


def _checksum(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_folder(out: str | Path, write: Callable[[Path], object]) -> None:
    """Let `write` fill an empty folder, then move its files into `out`, all or none of them.

    Files in `out` with other names are left alone.
    """
    try:
        # Staging under the nearest folder that exists keeps every move on one file system.
        with tempfile.TemporaryDirectory(dir=check_folder(out), prefix=".writing-") as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            write(new)
            _swap_in(new, Path(out), old)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror or error}") from error


def _swap_in(new: Path, out: Path, old: Path) -> None:
    names = files_in(new)
    for name in names:
        if (out / name).is_dir():
            raise InputError(f"cannot write {out / name}: a folder has that name")
    try:
        for name in names:
            if (out / name).exists():
                _move(out / name, old / name)
            _move(new / name, out / name)
    except BaseException:
        for name in names:
            if (old / name).exists():
                _move(old / name, out / name)
            elif not (new / name).exists():
                (out / name).unlink()
        raise


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
