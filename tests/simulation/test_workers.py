"""Interrupting a run, and its progress bar."""

import _thread
import io
import os
import subprocess
import sys
import threading

import pytest

import biased_bandits as bb
from biased_bandits.simulation.workers import _thread_pool

MODEL = bb.LinearHerding(0.3)


def test_an_interrupt_stops_a_long_trial_and_frees_its_worker():
    """The trials would keep the one worker for many minutes, so the last line would wait."""
    bb.simulate(MODEL, bb.UCB(), [0.5], 1, 1)
    timer = threading.Timer(0.5, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        bb.simulate(MODEL, bb.UCB(), [0.4, 0.5], 10**10, 4, workers=1)
    assert _thread_pool(1, os.getpid()).submit(int).result(timeout=60) == 0


@pytest.mark.parametrize(
    ("terminal", "setting", "shown"), [(True, "", True), (True, "0", False), (False, "", False)]
)
def test_the_bar_shows_only_where_someone_watches(monkeypatch, terminal, setting, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setenv("BIASED_BANDITS_PROGRESS", setting)
    monkeypatch.setattr("biased_bandits.simulation.workers._BAR_DELAY", 0)
    bb.simulate(MODEL, bb.UCB(), [0.4, 0.5], 1000, 4)
    assert ("rounds" in screen.getvalue()) == shown


def test_importing_the_package_loads_neither_the_book_toolchain_nor_the_plots():
    code = "import sys, biased_bandits; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"sphinx", "papermill", "jupytext", "myst_nb", "matplotlib", "distributed"}
    assert "biased_bandits" in loaded.stdout.split()
    assert not heavy & set(loaded.stdout.split())
