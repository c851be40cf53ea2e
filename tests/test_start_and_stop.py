"""What importing the package loads, and how the command ends when it is cut short."""

import os
import signal
import subprocess
import sys

import pytest

import biased_bandits as bb

BOOK_AND_EXTRAS = {"sphinx", "papermill", "jupytext", "myst_nb", "matplotlib", "distributed"}
SCENARIO = (
    "{horizon: 5, qualities: [1], feedback: {name: linear-herding, own_weight: 1}, policies: ucb}"
)
# Runs the command, and signals itself as soon as a given audit event is about a given name.
SIGNALLED = """
import signal, sys
from biased_bandits.cli import main

number, event, name = sys.argv[1:4]
del sys.argv[1:4]

def hook(happening, details):
    global event
    if happening == event and str(details[0]).endswith(name):
        event = None
        signal.raise_signal(int(number))

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(hook)
sys.exit(main())
"""


def python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, *map(str, arguments)], **options)


@pytest.mark.parametrize(
    ("use", "unwanted"),
    [
        ("import biased_bandits.commands", {"numba", "numpy", "pandas"}),
        ("bb.UCB, bb.simulate, bb.load_result", {"numba"}),
        ("from biased_bandits import *", set()),
    ],
)
def test_only_what_is_used_is_loaded(use, unwanted):
    done = python("-c", f"import sys, biased_bandits as bb; {use}; print(*sys.modules)", check=True)
    assert not (unwanted | BOOK_AND_EXTRAS) & set(done.stdout.split())


def test_names_complete_and_subpackages_need_no_import_of_their_own():
    code = "import biased_bandits as bb; print(bb.feedback.Seen.__name__, *dir(bb))"
    assert {"Seen", *bb.__all__} <= set(python("-c", code).stdout.split())
    with pytest.raises(AttributeError, match="simulat"):
        _ = bb.simulat


@pytest.mark.parametrize(
    ("number", "event", "name"),
    [
        (signal.SIGINT, "import", "argparse"),
        (signal.SIGINT, "import", "datetime"),  # NumPy turns this one into an ImportError
        (signal.SIGTERM, "open", "trials.npz"),
    ],
)
def test_a_signal_leaves_one_line_and_no_files(tmp_path, number, event, name):
    (tmp_path / "mine.yml").write_text(SCENARIO)
    command = "run", "mine.yml", "--out", "out"
    done = python("-c", SIGNALLED, int(number), event, name, *command, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (128 + number, "biased-bandits: interrupted\n")
    assert os.listdir(tmp_path) == ["mine.yml"]


def test_a_closed_pipe_is_no_error_to_report():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        done = python("-m", "biased_bandits", "--help", stdout=pipe, env=buffered)
    assert (done.returncode, done.stderr) == (141, "")
