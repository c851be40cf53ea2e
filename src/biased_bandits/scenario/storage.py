"""The files of a saved result. Every run writes the same ones, so none outlives its run."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from biased_bandits.errors import InputError
from biased_bandits.files import write_csv
from biased_bandits.scenario.record import check_format
from biased_bandits.simulation import Result, Sweep
from biased_bandits.simulation.loop import Counts

FILES = "summary.csv", "curves.csv", "regret.png", "regret.pdf", "trials.npz", "record.json"
SUMMARY, CURVES, PNG, PDF, TRIALS, RECORD = FILES

# Named here, and not taken from Counts, because stored files must outlive changes to that class.
_ARRAYS = "regret", "pulls", "hidden", "arm_pulls", "arm_averages"


def save(result: Result | Sweep, record: str, folder: Path) -> None:
    """Fill an empty folder."""
    from biased_bandits.scenario.figure import save_figure

    write_csv(result.summary(), folder / SUMMARY)
    write_csv(result.curves(), folder / CURVES)
    save_figure(result, [folder / PNG, folder / PDF])
    (folder / RECORD).write_text(record, encoding="utf-8")

    cells, results = (
        (result.cells, result.results) if isinstance(result, Sweep) else (None, [result])
    )
    index = {"cells": cells, "labels": [one.labels for one in results]}
    arrays: dict[str, Any] = {"index": json.dumps(index)}
    for i, one in enumerate(results):
        arrays |= {f"{i}/checkpoints": one.checkpoints, f"{i}/qualities": one.qualities}
        for j, counts in enumerate(one._counts.values()):
            arrays |= {f"{i}/{j}/{name}": getattr(counts, name) for name in _ARRAYS}
    np.savez(folder / TRIALS, **arrays)


def load(folder: Path) -> Result | Sweep:
    """The result that `save` put in a folder."""
    reading = RECORD
    try:
        check_format(json.loads((folder / RECORD).read_bytes()))
        reading = TRIALS
        with (folder / TRIALS).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            index = json.loads(arrays["index"].item())
            results = [_result(arrays, i, labels) for i, labels in enumerate(index["labels"])]
        return results[0] if index["cells"] is None else Sweep(index["cells"], results)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot read {reading}: {error.strerror}. Give the folder that a run was saved to"
        ) from None
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{reading} is damaged: {error}") from None


def _result(arrays: Any, i: int, labels: list[str]) -> Result:
    counts = {
        label: Counts(**{name: arrays[f"{i}/{j}/{name}"] for name in _ARRAYS})
        for j, label in enumerate(labels)
    }
    return Result(arrays[f"{i}/checkpoints"], arrays[f"{i}/qualities"], counts)
