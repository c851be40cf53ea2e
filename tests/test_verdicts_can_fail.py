"""A verdict is worth something only if a broken simulator changes it.

Each test runs a chapter's own code up to one claim, first as it is and then with one fault.
"""

from pathlib import Path

import jupytext
import matplotlib
import matplotlib.pyplot as plt
import pytest

import biased_bandits as bb
from biased_bandits.feedback import Herding
from biased_bandits.publishing import Chapter

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def ignores_the_crowd(self, theta, rho, n):
    return theta


def never_hides_the_history(self, theta, seen):
    return self.response(theta, seen.rho, seen.n)


@pytest.fixture
def verdict(monkeypatch):
    claims = {}
    monkeypatch.setattr(Chapter, "claim", lambda _, id, check, **__: claims.update({id: check}))
    # Drawing the figures would take longer than the simulations.
    monkeypatch.setattr(Chapter, "figure", lambda *_, **__: plt.close("all"))

    def run(chapter, claim, parameters):
        claims.clear()
        scope = {"__name__": "__main__"}
        for cell in jupytext.read(NOTEBOOKS / f"{chapter}.md").cells:
            if cell.cell_type == "code":
                exec(cell.source, scope)
            if "parameters" in cell.metadata.get("tags", []):
                assert parameters.keys() <= scope.keys()
                scope |= parameters
            if claim in claims:
                return claims[claim].verdict
        pytest.fail(f"{chapter} makes no claim {claim}")

    with matplotlib.rc_context():
        yield run


def test_lemma_5_1_fails_when_voters_ignore_the_crowd(verdict, monkeypatch):
    experiment = "beta-herding", "lemma-5.1", {"items": 500, "votes": 1000}
    assert verdict(*experiment) == "reproduces"
    monkeypatch.setattr(bb.BetaHerding, "response", ignores_the_crowd)
    assert verdict(*experiment) == "does-not-reproduce"


def test_theorem_5_4_fails_when_hidden_votes_still_herd(verdict, monkeypatch):
    sizes = {"trials": 200, "alphas": [0.5], "horizon": 200, "horizons": [10_000, 100_000]}
    experiment = "two-stage", "theorem-5.4", sizes
    assert verdict(*experiment) == "reproduces"
    monkeypatch.setattr(Herding, "mean", never_hides_the_history)
    assert verdict(*experiment) == "does-not-reproduce"


def test_figure_1c_passes_when_voters_ignore_the_crowd(verdict, monkeypatch):
    experiment = "figure-1c", "figure-1c", {"trials": 100, "paper_trials": 2, "horizon": 1000}
    assert verdict(*experiment) == "does-not-reproduce"
    monkeypatch.setattr(bb.LogisticHerding, "response", ignores_the_crowd)
    assert verdict(*experiment) == "reproduces"
