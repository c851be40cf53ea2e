"""A fit's files. Saving replaces only files that are as an earlier fit left them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from biased_bandits.files import save_folder, write_csv

FILES = "report.txt", "fit.json", "items.csv", "fit.png", "scenario.yml"
REPORT, SUMMARY, ITEMS, PICTURE, SCENARIO = FILES

_SCENARIO_ARMS = 5


def save(out: Path, text: str, summary: str) -> None:
    """Write all the files, or none. `text` is the report, and `summary` the JSON."""
    import matplotlib.pyplot as plt
    from ruamel.yaml import YAML

    from biased_bandits.plots import use_book_style
    from biased_bandits.votes.figure import draw

    found = json.loads(summary)
    items = found["items"] = pd.DataFrame(found["items"])
    qualities = np.quantile(items["quality"], np.linspace(0.9, 0.1, _SCENARIO_ARMS))
    scenario = {
        "horizon": 5000,
        "trials": 200,
        "seed": 0,
        "qualities": qualities.round(3).tolist(),
        "feedback": found["model"],
        "policies": [{"name": name} for name in ("ucb", "posterior-thompson")],
    }

    def write(folder: Path) -> None:
        (folder / SUMMARY).write_text(summary + "\n", encoding="utf-8")
        (folder / REPORT).write_text(text + "\n", encoding="utf-8")
        write_csv(items, folder / ITEMS)
        YAML().dump(scenario, folder / SCENARIO)
        with plt.rc_context():
            use_book_style()
            draw(plt.Figure(), found).savefig(folder / PICTURE)

    save_folder(out, write, "fit")
