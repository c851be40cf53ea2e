"""`biased-bandits fit`, as a user runs it."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

from biased_bandits.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "votes.csv"


def fit_json(capsys, *arguments):
    assert main(["fit", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_the_example_and_its_outputs(capsys, tmp_path):
    out = tmp_path / "my results"
    result = fit_json(capsys, EXAMPLE, "--out", out)
    assert result["verdict"] == "herding"
    assert result["interval"][0] < result["own_weight"] < result["interval"][1]
    raw_means = pd.read_csv(EXAMPLE).groupby("item")["vote"].mean().to_dict()
    assert {row["item"]: row["raw_mean"] for row in result["items"]} == pytest.approx(raw_means)

    assert json.loads((out / "fit.json").read_text()) == result
    pd.testing.assert_frame_equal(pd.read_csv(out / "items.csv"), pd.DataFrame(result["items"]))
    assert (out / "fit.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "report.txt").read_text().startswith("Verdict: herding")
    assert main(["run", str(out / "scenario.yml"), "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["summary"]) == 2


def test_flags_and_names_that_stay_text(capsys, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "film;stars;day;seen\n=A1;5;01/02/2024;no\n=A1;2;01/03/2024;yes\n=A1;4;01/04/2024;no\n"
        "007;3,5;01/02/2024;yes\n"
    )
    flags = "--item film --vote stars --time day --saw-history seen --up-from 4 --day-first"
    result = fit_json(capsys, log, *flags.split(), "--out", tmp_path)
    assert [(row["item"], row["votes"]) for row in result["items"]] == [("=A1", 3), ("007", 1)]
    assert result["verdict"] == "cannot-tell"
    assert result["own_signals"] is not None
    rows = csv.DictReader(io.StringIO((tmp_path / "items.csv").read_text()))
    assert [row["item"] for row in rows] == ["'=A1", "007"]


def test_the_report_suits_any_terminal(monkeypatch, tmp_path):
    (tmp_path / "log.csv").write_text("item,vote\nZoë\x1b[2J,1\n", encoding="utf-8")
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", terminal)
    assert main(["fit", str(tmp_path / "log.csv")]) == 0
    assert b"Zo\\xeb [2J" in terminal.buffer.getvalue()


def test_bad_input_exits_2_and_writes_nothing(capsys, tmp_path):
    (tmp_path / "log.csv").write_text("item,vote\na,5\n")
    assert main(["fit", str(tmp_path / "log.csv"), "--json", "--out", str(tmp_path / "out")]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "--up-from" in printed.err
    assert not (tmp_path / "out").exists()


def test_the_log_is_never_overwritten(tmp_path):
    log = tmp_path / "items.csv"
    log.write_text("item,vote\na,1\n")
    assert main(["fit", str(log), "--out", str(tmp_path)]) == 2
    assert log.read_text() == "item,vote\na,1\n"
