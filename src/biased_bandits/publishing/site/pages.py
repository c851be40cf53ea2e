"""An executed notebook as a page of the book."""

import copy
import json
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from biased_bandits.publishing.outputs import RECORD
from biased_bandits.publishing.run.notebooks import Notebook, recorded
from biased_bandits.publishing.site import downloads, markup

# What a fold is said to hold, by the first of these calls that it has.
_FOLDS = {
    "Chapter(": "the imports",
    ".parameters(": "the parameters' limits",
    ".figure(": "the figure's code",
    ".claim(": "the verdict's code",
    ".erratum(": "the erratum's code",
    ".table(": "the table's code",
}


def write_page(notebook: Notebook, repository: str, stage: Path) -> None:
    """Write the page for Sphinx, and its figures and their data to `stage/downloads/NAME`."""
    folder = stage / "downloads" / notebook.name
    notebook.write_figures(folder)
    node = copy.deepcopy(notebook.node)
    node.cells = [_cell(cell, folder) for cell in node.cells[:-1]]

    lines = [f"- Notebook, with its outputs: {_link(folder / f'{notebook.name}.ipynb')}"]
    if data := ", ".join(map(_link, sorted(folder.glob("*.csv")))):
        lines.append(f"- Data behind the figures: {data}")
    lines.append(notebook.records("run")[-1]["text"])
    footer = [
        "## Run it yourself",
        downloads.how_to_run(notebook.name, repository, on_site=True),
        "## Downloads and provenance",
        "\n".join([":::{div} bb-provenance", *lines, ":::"]),
    ]
    node.cells.append(new_markdown_cell("\n\n".join(footer)))
    downloads.save(node, stage / "notebooks" / f"{notebook.name}.ipynb")


def _cell(cell: NotebookNode, folder: Path) -> NotebookNode:
    if cell.cell_type == "markdown":
        return new_markdown_cell(markup.for_site(cell.source), metadata=cell.metadata)
    if RECORD in cell.metadata:
        results = recorded(cell.outputs[-1], "prose")
        return new_markdown_cell(markup.for_site(cell.metadata[RECORD]["myst"], results))
    if cell.cell_type == "code":
        tags = cell.metadata.setdefault("tags", [])
        held = next((words for call, words in _FOLDS.items() if call in cell.source), "the code")
        if "hide-cell" in tags:
            held = "the solution"
        elif cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = sorted({*tags, "hide-input"})
        prompts = {"code_prompt_show": f"Show {held}", "code_prompt_hide": f"Hide {held}"}
        cell.metadata.mystnb = prompts | cell.metadata.get("mystnb", {})
        # A figure's block has its own caption. An empty output only keeps a place for a notice.
        cell.outputs = [
            o for o in cell.outputs if o.get("data") != {} and not recorded(o, "caption")
        ]
        for output in cell.outputs:
            if figure := recorded(output, "figure"):
                _place_figure(output, figure, folder)
    return cell


def _place_figure(output: NotebookNode, figure: dict, folder: Path) -> None:
    name = figure["name"]
    png, pdf, csv = (folder / f"{name}.{suffix}" for suffix in ("png", "pdf", "csv"))
    links = [_link(csv, "Data")] if csv.exists() else []
    links.append(_link(pdf, "PDF"))
    caption = " ".join(markup.for_site(figure["caption"]).split())
    block = [
        f":::{{figure}} /downloads/{folder.name}/{png.name}",
        f":name: {folder.name}-{name}",
        f":figwidth: {output.metadata['image/png']['width']}px",
        f":alt: {json.dumps(figure['alt'], ensure_ascii=False)}",
        "",
        f'{caption} <span class="bb-files">{" · ".join(links)}</span>',
        ":::",
    ]
    output.data = {"text/markdown": "\n".join(block)}


def _link(path: Path, text: str = "") -> str:
    return f'<a href="../downloads/{path.parent.name}/{path.name}" download>{text or path.name}</a>'
