"""Output is written whole or not at all, and text stays text."""

import shutil

import pandas as pd
import pytest

from biased_bandits import InputError
from biased_bandits.files import write_csv, write_folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def write_new(folder):
    for name in "abc":
        (folder / name).write_text("new")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "b").write_text("old")
    (tmp_path / "mine").write_text("mine")
    return tmp_path


def test_other_files_are_left_alone(out):
    write_folder(out, write_new)
    assert contents(out) == {"a": "new", "b": "new", "c": "new", "mine": "mine"}


@pytest.mark.parametrize("moves_before_interrupt", range(4))
def test_an_interrupt_at_any_point_restores_the_folder(out, monkeypatch, moves_before_interrupt):
    before, move, calls = contents(out), shutil.move, []

    def interrupted_move(*paths):
        calls.append(paths)
        if len(calls) == moves_before_interrupt + 1:
            raise KeyboardInterrupt
        move(*paths)

    monkeypatch.setattr(shutil, "move", interrupted_move)
    with pytest.raises(KeyboardInterrupt):
        write_folder(out, write_new)
    assert contents(out) == before


def test_a_file_in_the_way_is_an_input_error(out):
    with pytest.raises(InputError, match="cannot write to"):
        write_folder(out / "mine" / "results", write_new)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"=name": ["=1+1", "007"], "x": [-1, 2]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == ["'=name,x", "'=1+1,-1", "007,2"]
