"""The files of a saved result. Every save replaces the same ones, so none outlives its run."""

import hashlib
import json
import logging
import platform
import reprlib
import zipfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from biased_bandits.errors import InputError, errors_about
from biased_bandits.files import save_folder, write_csv
from biased_bandits.simulation.loop import Counts

FORMAT_VERSION = 1
FILES = "summary.csv", "curves.csv", "regret.png", "regret.pdf", "trials.npz", "record.json"
SUMMARY, CURVES, PNG, PDF, TRIALS, RECORD = FILES

# Named here, and not taken from Counts, because stored files must outlive changes to that class.
_ARRAYS = "regret", "pulls", "hidden", "arm_pulls", "arm_averages"
_DAMAGE = ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile
_LIBRARIES = "biased-bandits", "numpy", "numba", "scipy", "pandas", "matplotlib"


class Trials(NamedTuple):
    """One experiment's arrays and description, in the order in which `Result` takes them."""

    checkpoints: np.ndarray
    qualities: np.ndarray
    counts: dict[str, Counts]
    settings: dict[str, Any]


# All that a folder holds: the cells, which only a sweep has, each one's trials, and the record.
Saved = tuple[list[dict[str, Any]] | None, list[Trials], dict[str, Any]]


def new_record(**what_ran: Any) -> dict[str, Any]:
    """A record of something that is run with today's libraries."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    return {"format_version": FORMAT_VERSION, **what_ran, "versions": versions}


def record_bytes(record: dict[str, Any]) -> bytes:
    return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()


def check_format(record: Any) -> None:
    """Refuse a record that this version cannot be sure to read rightly."""
    found = record.get("format_version") if isinstance(record, dict) else None
    if type(found) is not int or found < 1:
        raise InputError(f"format_version must be a whole number from 1; got {reprlib.repr(found)}")
    if found > FORMAT_VERSION:
        raise InputError(
            f"it has format version {found}, and biased-bandits {version('biased-bandits')} reads "
            f"up to version {FORMAT_VERSION}; upgrade biased-bandits"
        )


def write(
    out: str | Path, saved: Saved, summary: pd.DataFrame, curves: pd.DataFrame, plot: Callable
) -> None:
    """Write all of the files or none, except that a figure that cannot be drawn is left out."""
    from biased_bandits.simulation.results.figure import draw

    cells, experiments, record = saved
    settings = [trials.settings for trials in experiments]
    if "scenario" not in record:
        record = new_record(experiments=settings) | record
    labels = [list(trials.counts) for trials in experiments]
    index = {"cells": cells, "labels": labels, "settings": settings, "run": _run(record)}
    arrays: dict[str, Any] = {"index": json.dumps(index)}
    for i, trials in enumerate(experiments):
        arrays |= {f"{i}/checkpoints": trials.checkpoints, f"{i}/qualities": trials.qualities}
        for j, counts in enumerate(trials.counts.values()):
            arrays |= {f"{i}/{j}/{name}": getattr(counts, name) for name in _ARRAYS}
    try:
        figures = dict(zip((PNG, PDF), draw(plot, ["png", "pdf"]), strict=True))
    except Exception as error:  # whatever it is, it must not cost the run
        logging.getLogger(__name__).warning("The figure could not be drawn: %s", error)
        figures = {}

    def fill(folder: Path) -> None:
        write_csv(summary, folder / SUMMARY)
        write_csv(curves, folder / CURVES)
        np.savez(folder / TRIALS, **arrays)
        for name, content in (figures | {RECORD: record_bytes(record)}).items():
            (folder / name).write_bytes(content)

    save_folder(out, fill, "result")


def read(folder: str | Path) -> Saved:
    """What `write` saved in the folder."""
    with errors_about(folder):
        reading = Path(folder, RECORD)
        try:
            record = json.loads(reading.read_bytes())
            check_format(record)
            reading = Path(folder, TRIALS)
            with reading.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                return _from_arrays(arrays, record)
        except InputError:
            raise
        except OSError as error:
            raise InputError(
                f"cannot read {reading.name}: {error.strerror}. "
                "Give the folder that a run was saved to"
            ) from None
        except _DAMAGE as error:
            raise InputError(f"{reading.name} is damaged: {error}") from None


def _run(record: dict[str, Any]) -> str:
    """A checksum of what the record says was run."""
    described = [record.get("scenario"), record.get("experiments")]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def _belong_together(index: dict[str, Any], record: dict[str, Any]) -> bool:
    if "run" in index:
        return index["run"] == _run(record)
    # Format 1 does not require the checksum. Without it, compare what both files state.
    if "scenario" not in record:
        return record["experiments"] == index.get("settings")
    scenario, first = record["scenario"], index.get("settings", [{}])[0]
    fixed = {"horizon", "trials", "seed"} & first.keys() - scenario.get("sweep", {}).keys()
    same_policies = len(scenario["policies"]) == len(index["labels"][0])
    return same_policies and all(scenario[key] == first[key] for key in fixed)


def _from_arrays(arrays: Any, record: dict[str, Any]) -> Saved:
    index = json.loads(arrays["index"].item())
    if not _belong_together(index, record):
        raise InputError(
            f"{RECORD} does not describe the run in {TRIALS}. A save was cut short, or one of them "
            "was replaced or edited; run it and save it again"
        )
    experiments = []
    for i, labels in enumerate(index["labels"]):
        counts = {
            label: Counts(**{name: arrays[f"{i}/{j}/{name}"] for name in _ARRAYS})
            for j, label in enumerate(labels)
        }
        shared = arrays[f"{i}/checkpoints"], arrays[f"{i}/qualities"]
        settings = index["settings"][i] if "settings" in index else {}
        experiments.append(Trials(*shared, counts, settings))
    return index["cells"], experiments, record
