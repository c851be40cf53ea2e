"""Test a log of votes for herding, and estimate each item's quality without it."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biased_bandits.errors import InputError

if TYPE_CHECKING:
    from biased_bandits.votes import VoteFit

_OUTPUTS = ("report.txt", "fit.json", "items.csv", "fit.png", "scenario.yml")
_ITEMS_PRINTED = 10
_SCENARIO_ARMS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("votes", type=Path, metavar="VOTES.csv", help="one row for each vote")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"write {', '.join(_OUTPUTS)} here")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    for flag, default, meaning in [
        ("--item", "item", "the item's name (default: item)"),
        ("--vote", "vote", "the vote or rating (default: vote)"),
        ("--time", None, "when it was cast (default: time or the like; else the rows' order)"),
        ("--saw-history", None, "whether the voter saw earlier votes (default: saw_history)"),
    ]:
        parser.add_argument(flag, default=default, metavar="COLUMN", help=meaning)
    parser.add_argument(
        "--up-from", type=float, metavar="RATING", help="the lowest rating that is an up vote"
    )
    dates = parser.add_mutually_exclusive_group()
    for flag, value, day in [
        ("--day-first", True, "1 February"),
        ("--month-first", False, "2 January"),
    ]:
        dates.add_argument(
            flag, dest="day_first", action="store_const", const=value, help=f"01/02/2024 is {day}"
        )


def main(args: argparse.Namespace) -> None:
    from biased_bandits.files import write_folder
    from biased_bandits.votes import fit_votes

    if args.out and args.votes.resolve() in [(args.out / name).resolve() for name in _OUTPUTS]:
        raise InputError(f"the results would replace {args.votes}; give another folder with --out")
    fit = fit_votes(
        args.votes,
        item=args.item,
        vote=args.vote,
        time=args.time,
        saw_history=args.saw_history,
        up_from=args.up_from,
        day_first=args.day_first,
    )
    if args.out:
        write_folder(args.out, lambda folder: _write(fit, folder))
    if args.json:
        print(_as_json(fit))
        return
    last_line = "Add --out DIR to save every item, the figure and the model."
    if args.out:
        last_line = f"Wrote {', '.join(_OUTPUTS)} to {args.out}"
    # A terminal that cannot show an item's name should still get the report.
    encoding = sys.stdout.encoding or "utf-8"
    print(f"{_report(fit)}\n\n{last_line}".encode(encoding, "backslashreplace").decode(encoding))


def _report(fit: VoteFit) -> str:
    from biased_bandits.votes.table import printable

    best = fit.items.head(_ITEMS_PRINTED).drop(columns="shrunk_mean")
    best["item"] = best["item"].map(printable)
    table = best.to_string(index=False, float_format="{:.3f}".format, max_colwidth=40)
    return f"{fit}\n\nThe best {len(best)} of {len(fit.items):,}:\n{table}"


def _feedback(fit: VoteFit) -> dict[str, Any]:
    """The fitted model as a scenario file spells it."""
    if fit.own_signals and fit.preferred == "beta-herding":
        model = {"name": "beta-herding", "own_signals": fit.own_signals.value}
    else:
        model = {"name": "linear-herding", "own_weight": fit.own_weight}
    return model | {"unbiased_first_vote": True}


def _as_json(fit: VoteFit) -> str:
    result = {
        "verdict": fit.verdict,
        "explanation": fit.explanation,
        "own_weight": fit.own_weight,
        "interval": fit.interval,
        "backward_weight": fit.backward_weight._asdict(),
        "order_p_value": fit.order_p_value,
        "model_p_value": fit.model_p_value,
        "own_signals": fit.own_signals and fit.own_signals._asdict(),
        "preferred": fit.preferred,
        "model": _feedback(fit),
        "notes": fit.notes,
        "items": fit.items.to_dict("records"),
    }
    return json.dumps(result, allow_nan=False)


def _write(fit: VoteFit, folder: Path) -> None:
    import matplotlib.pyplot as plt
    import numpy as np
    from ruamel.yaml import YAML

    from biased_bandits.files import write_csv
    from biased_bandits.plots import use_book_style

    report, summary, items, picture, scenario = (folder / name for name in _OUTPUTS)
    report.write_text(_report(fit) + "\n", encoding="utf-8")
    summary.write_text(_as_json(fit) + "\n", encoding="utf-8")
    write_csv(fit.items, items)

    plt.switch_backend("agg")
    use_book_style()
    figure = fit.plot()
    figure.savefig(picture)
    plt.close(figure)

    qualities = np.quantile(fit.items["quality"], np.linspace(0.9, 0.1, _SCENARIO_ARMS))
    settings = {
        "horizon": 5000,
        "trials": 200,
        "seed": 0,
        "qualities": qualities.round(3).tolist(),
        "feedback": _feedback(fit),
        "policies": [{"name": name} for name in ("ucb", "posterior-thompson")],
    }
    YAML().dump(settings, scenario)
