import re
import subprocess
import sys
from pathlib import Path

import pytest

from biased_bandits.publishing.run import book, notebooks

CHECKOUT = Path(__file__).parents[2]


def test_every_page_is_in_the_table_of_contents():
    pages = [*CHECKOUT.glob("book/*.md"), *CHECKOUT.glob("notebooks/*.md")]
    assert {f"{p.parent.name}/{p.stem}" for p in pages} == set(book.contents(CHECKOUT))


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("notebooks/*.md")), ids=lambda p: p.stem)
def test_a_chapter_that_simulates_has_the_usual_parameters(path):
    [chapter] = notebooks.load(CHECKOUT, [path.stem], {}, quick=True)
    if re.search(r"\b(simulate|sweep)\(", path.read_text(encoding="utf-8")):
        assert {"trials", "seed"} <= chapter.defaults.keys()
        assert chapter.overrides


def test_chapters_and_the_command_line_do_not_load_the_toolchain():
    script = (
        "import sys, biased_bandits.publishing, biased_bandits.commands\n"
        "print(sorted({'sphinx', 'papermill', 'jupytext', 'myst_nb'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
