"""The papers' own order, from `book/papers.yml`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML


@dataclass(frozen=True)
class Entry:
    """A figure, algorithm or numbered result. `book/papers.yml` explains the fields."""

    label: str
    about: str = ""
    at: str = ""
    claims: Sequence[str] = ()
    errata: Sequence[str] = ()
    paper: str = ""
    section: str = ""
    notation: str = ""

    @property
    def chapter(self) -> str:
        return self.at.partition("#")[0]

    @property
    def anchor(self) -> str:
        return self.at.partition("#")[2]


def load(folder: Path) -> list[Entry]:
    """The entries of the book in `folder`, if it lists any papers."""
    index = folder / "book" / "papers.yml"
    return [
        Entry(**entry, paper=paper["title"], section=section, notation=paper["notation"])
        for paper in (YAML(typ="safe").load(index) if index.is_file() else [])
        for section, entries in paper["sections"].items()
        for entry in entries
    ]
