import json
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from biased_bandits.cli import main
from biased_bandits.publishing import rendering, sources

ODD_TEXT = "a <b> & *c* $d$"
SECOND_CHAPTER = f"""\
---
kernelspec: {{display_name: Python 3, language: python, name: python3}}
---
# Second

```{{prf:theorem}} Theorem 2
:nonumber:
[The coin](coin.md) was flipped {{glue:text}}`coin::trials` times, not {{glue:text}}`absent`.
```

```{{code-cell}} ipython3
from biased_bandits.publishing import Chapter
Chapter("second").erratum(
    "odd", source="S", slip="{ODD_TEXT}\\n\\n# e", evidence="E", reading="R", confirmed=True
)
```
"""


def read(site, name):
    return BeautifulSoup((site / name).read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory, new_book):
    """A quick build of the contributors' example, whose verdict differs with so few trials."""
    folder = tmp_path_factory.mktemp("book")
    book = new_book(folder / "the sources")
    book.write("coin", book.documented_chapter())
    book.write("second", SECOND_CHAPTER)
    (book.root / "COMMIT").write_text("abc123")
    before = set(book.root.rglob("*"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "root", lambda: book.root)
        patch.setenv("BIASED_BANDITS_REPOSITORY", "https://github.com/OWNER/NAME")
        assert main(["build", "--quick", "--out", str(folder / "the site")]) == 0
    assert set(book.root.rglob("*")) == before
    return folder / "the site"


# One test, because parallel test workers would each build the site for themselves.
def test_a_quick_build(site):
    coin, second = read(site, "notebooks/coin.html"), read(site, "notebooks/second.html")
    data = pd.read_csv(site / "downloads/coin/path.csv")
    share = f"{data['share_of_heads'].iloc[-1]:.1%}"
    assert len(data) == 100
    assert "This is a quick run" in coin.text
    assert f"It ends at {share}" in coin.text
    assert "flipped 100 times, not n/a." in second.text
    assert [image["alt"][:6] for image in coin.select("article img")] == ["A line"]
    assert "Values quoted" not in coin.text
    assert coin.select('a[href="https://github.com/OWNER/NAME/edit/main/notebooks/coin.md"]')

    provenance = coin.select_one(".bb-provenance")
    assert all(text in provenance.text for text in ("abc123", "trials = 100", "seed = 0", "numba"))
    files = [site / "notebooks" / link["href"] for link in provenance.select("a")]
    assert [file.name for file in files if file.is_file()] == ["coin.ipynb", "path.csv"]
    download = nbformat.read(files[0], 4)
    for text in (f"It ends at {share}", "> **Theorem 1.1**\n> \n> The share of heads tends"):
        assert any(text in cell.source for cell in download.cells)
    assert any(
        "image/png" in o.get("data", {}) for c in download.cells for o in c.get("outputs", [])
    )

    [claim] = json.loads((site / "claims.json").read_text(encoding="utf-8"))
    assert (claim["id"], claim["verdict"]) == ("fair-coin", "inconclusive")
    assert "written for another verdict" in coin.select_one("#claim-fair-coin").text
    [row] = read(site, "book/scoreboard.html").select(".bb-scoreboard tr:has(td)")
    assert all(claim[key] in row.text for key in ("source", "statement", "measured"))
    assert row.a["href"] == "../notebooks/coin.html#claim-fair-coin"
    assert f"{ODD_TEXT} # e" in read(site, "book/errata.html").select_one("#erratum-odd").text


def test_a_missing_value_fails_a_full_build(tiny):
    tiny.add("a", "")
    (tiny.root / "book/index.md").write_text("# Home\n\n{glue:text}`a::absent`\n")
    with pytest.raises(SystemExit, match=r'book/index.md:3: WARNING: .* "absent"'):
        main(["build"])
    assert not Path("_build").exists()


def test_repository_buttons_need_an_address(tiny, monkeypatch, capsys):
    rendering.configure(tiny.root, [], banner="")
    assert "use_edit_page_button: false" in (tiny.root / "_config.yml").read_text()
    tiny.add("a", "")
    monkeypatch.setenv("BIASED_BANDITS_REPOSITORY", "OWNER/NAME")
    assert main(["build"]) == 2
    assert "https://github.com/OWNER/NAME" in capsys.readouterr().err
