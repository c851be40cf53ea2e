"""Building the whole book, or one notebook. All work is done on a copy of the sources."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path

from ruamel.yaml import YAML

from biased_bandits.errors import InputError, unknown
from biased_bandits.files import write_folder
from biased_bandits.publishing import destination, notebooks, pages, rendering, scoreboard, sources
from biased_bandits.publishing.execution import execute
from biased_bandits.publishing.notebooks import Notebook
from biased_bandits.publishing.quoting import RUN_FILE
from biased_bandits.publishing.reporting import BuildError, report

# Pages that gather from the chapters, and so belong to every build.
_GATHERING = ("book/scoreboard", "book/errata", "book/bibliography")


@contextmanager
def staged() -> Iterator[Path]:
    """A temporary copy of the book's sources."""
    with tempfile.TemporaryDirectory(prefix="biased-bandits-") as scratch:
        stage = Path(scratch).resolve()
        (stage / "notebooks").mkdir()
        sources.copy(stage)
        yield stage


def contents(folder: Path) -> dict[str, str]:
    """Each page's path without its suffix, in reading order, and the part that it belongs to."""
    toc = YAML(typ="safe").load(folder / "_toc.yml")
    chapters = {c["file"]: part["caption"] for part in toc["parts"] for c in part["chapters"]}
    return {toc["root"]: "", **chapters}


def chapter_names(paths: Sequence[str]) -> list[str]:
    """The names of the notebooks among the paths of some pages."""
    return [Path(path).name for path in paths if path.startswith("notebooks/")]


def run_notebook(name: str, out: Path, given: Mapping[str, str], *, quick: bool = False) -> None:
    """Run one notebook and save it, with its outputs, as `out`."""
    commit = sources.commit()
    with staged() as stage:
        [notebook] = notebooks.load(stage, [name], given, quick=quick)
        if out.suffix != ".ipynb" or out.is_dir():
            raise InputError(f"--out must name a file that ends in .ipynb, not {out}")
        destination.check_folder(out.parent)
        execute([notebook], stage)
    for surprise in notebook.surprises():
        report(f"note: {surprise}")
    values = {name: notebook.values()}
    write_folder(
        out.parent, lambda new: pages.write_standalone(notebook, values, commit, new / out.name)
    )


def build(
    out: Path, given: Mapping[str, str], *, quick: bool = False, only: Sequence[str] = ()
) -> None:
    """Run the notebooks and render the site into `out`, which changes only if all goes well."""
    as_written = not quick and not given
    commit = sources.commit()
    with staged() as stage:
        parts = contents(stage)
        chosen = _choose(list(parts), only)
        chapters = notebooks.load(stage, chapter_names(chosen), given, quick=quick)
        rendering.configure(stage, chapter_names(chosen), _banner(given, quick, only))
        destination.check_folder(out)
        destination.check_free(out, ["index.html", "claims.json", *(f"{p}.html" for p in parts)])
        for page in parts:
            if page in chosen and not (stage / f"{page}.md").is_file():
                raise BuildError(f"{page}.md is in _toc.yml but does not exist")

        execute(chapters, stage)
        surprises = [surprise for chapter in chapters for surprise in chapter.surprises()]
        if surprises and as_written and not only:
            raise BuildError("\n".join([*surprises, "the results no longer match the text"]))
        for surprise in surprises:
            report(f"note: {surprise}")

        for page in parts.keys() - chosen:
            stub = f"# {Path(page).name}\n\nThis page was left out of this build.\n"
            (stage / f"{page}.md").write_text(stub, encoding="utf-8")
        claims = _write_results(stage, chapters, parts, commit, as_written)
        report("Rendering the pages")
        site = rendering.render(stage, strict=not only)
        (site / "claims.json").write_text(scoreboard.claims_json(claims), encoding="utf-8")
        if chapters:
            shutil.copytree(stage / "downloads", site / "downloads")
        destination.publish(site, out)


def _choose(paths: list[str], only: Sequence[str]) -> list[str]:
    names = [Path(path).name for path in paths]
    for name in only:
        if name not in names:
            raise unknown("page", name, names)
    return [path for path in paths if not only or Path(path).name in only or path in _GATHERING]


def _banner(given: Mapping[str, str], quick: bool, only: Sequence[str]) -> str:
    notes = []
    if quick:
        notes.append("This is a quick run, with fewer trials and shorter horizons.")
    if given:
        changes = ", ".join(f"{key} = {value}" for key, value in given.items())
        notes.append(f"This run has other parameters: {escape(changes)}.")
    if notes:
        notes.append("Its results may not match the text.")
    if only:
        notes.append("Only some pages were built.")
    return " ".join(notes)


def _write_results(
    stage: Path, chapters: list[Notebook], parts: dict[str, str], commit: str, as_written: bool
) -> list[dict]:
    """Write everything that Sphinx needs from the run, and return the claims."""
    claims, errata = (scoreboard.gather(chapters, kind) for kind in ("claim", "erratum"))
    values = {chapter.name: chapter.values() for chapter in chapters}
    values["scoreboard"] = scoreboard.counts(claims, errata)
    for chapter in chapters:
        pages.write_page(chapter, values, commit, stage)
    for name, text in {
        RUN_FILE: json.dumps({"values": values, "as_written": as_written}),
        "claims.txt": scoreboard.claims_markdown(claims, parts),
        "errata.txt": scoreboard.errata_markdown(errata),
    }.items():
        (stage / name).write_text(text, encoding="utf-8")
    return claims
