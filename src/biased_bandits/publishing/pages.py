"""An executed notebook in its two forms: a page of the book, and a file to open in Jupyter."""

import base64
import copy
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from biased_bandits.publishing import sources
from biased_bandits.publishing.notebooks import Notebook, record
from biased_bandits.publishing.quoting import Values, fill_in
from biased_bandits.publishing.reporting import BuildError

# MyST-NB keeps an output whose types have this prefix for a glue block, and shows it only there.
_GLUE_PREFIX = "application/papermill.record/"
_SOLUTION_PROMPTS = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide it"}
_BLOCK = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<kind>prf:\w+|glue:figure|admonition|note|tip|warning)\}"
    r" *(?P<title>.*)\n(?::\w+:.*\n)*(?P<body>(?:.*\n)*?)(?P=fence)$",
    re.MULTILINE,
)


def write_standalone(notebook: Notebook, values: Values, commit: str, path: Path) -> None:
    """Write the notebook with the run's numbers in its prose."""
    node = copy.deepcopy(notebook.node)
    for cell in node.cells:
        if cell.cell_type == "markdown":
            cell.source = _BLOCK.sub(_as_quotation, fill_in(cell.source, notebook.name, values))
    # Without this, jupytext would treat the file as one half of a pair.
    node.metadata.pop("jupytext", None)
    _write(node, f"## About this run\n\n{_provenance(notebook, commit)}", path)


def write_page(notebook: Notebook, values: Values, commit: str, stage: Path) -> None:
    """Write the page for Sphinx, and its downloads to `stage/downloads/NAME`."""
    downloads = stage / "downloads" / notebook.name
    downloads.mkdir(parents=True)
    write_standalone(notebook, values, commit, downloads / f"{notebook.name}.ipynb")
    node = copy.deepcopy(notebook.node)
    for cell in node.cells:
        if "hide-cell" in cell.metadata.get("tags", []):
            cell.metadata.mystnb = _SOLUTION_PROMPTS | cell.metadata.get("mystnb", {})
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not record(output, "values")]
            for output in cell.outputs:
                if figure := record(output, "figure"):
                    _save_figure(output, figure, downloads)
                    output.data = {_GLUE_PREFIX + kind: v for kind, v in output.data.items()}
                    output.metadata.scrapbook = {
                        "name": figure["name"],
                        "mime_prefix": _GLUE_PREFIX,
                    }

    def links(pattern: str) -> str:
        return ", ".join(
            f'<a href="../downloads/{notebook.name}/{path.name}" download>{path.name}</a>'
            for path in sorted(downloads.glob(pattern))
        )

    lines = [f"- Notebook, with its outputs: {links('*.ipynb')}"]
    if data := links("*.csv"):
        lines.append(f"- Data behind the figures: {data}")
    footer = "\n".join([*lines, _provenance(notebook, commit)])
    footer = f"## Downloads and provenance\n\n:::{{div}} bb-provenance\n{footer}\n:::"
    _write(node, footer, stage / "notebooks" / f"{notebook.name}.ipynb")


def _as_quotation(block: re.Match[str]) -> str:
    """A theorem, caption or exercise in plain Markdown. Jupyter would show the block as code."""
    titled = block["title"] and block["kind"] != "glue:figure"
    lines = [f"**{block['title']}**", ""] if titled else []
    return "\n".join(f"> {line}" for line in lines + block["body"].strip().splitlines())


def _save_figure(output: NotebookNode, figure: dict, folder: Path) -> None:
    png = folder / f"{figure['name']}.png"
    if png.exists():
        raise BuildError(f'{folder.name} has two figures named "{figure["name"]}"')
    png.write_bytes(base64.b64decode(output.data["image/png"]))
    if figure["csv"]:
        png.with_suffix(".csv").write_bytes(figure["csv"].encode())


def _provenance(notebook: Notebook, commit: str) -> str:
    chosen = notebook.defaults | notebook.overrides
    parameters = ", ".join(_code(f"{key} = {value!r}") for key, value in chosen.items())
    versions = ", ".join(f"{name} {version}" for name, version in sources.versions().items())
    return f"- Commit: `{commit}`\n- Parameters: {parameters or 'none'}\n- Versions: {versions}"


def _code(text: str) -> str:
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {text} {fence}"


def _write(node: NotebookNode, footer: str, path: Path) -> None:
    node.cells.append(nbformat.v4.new_markdown_cell(footer))
    for number, cell in enumerate(node.cells):
        cell.id = f"cell-{number}"
    node.nbformat_minor = nbformat.v4.nbformat_minor
    nbformat.write(node, path)
