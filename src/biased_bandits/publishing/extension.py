"""The book's Sphinx extension."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError
from sphinx.ext.napoleon import GoogleDocstring
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole

from biased_bandits.errors import InputError
from biased_bandits.publishing.numbers import MISSING
from biased_bandits.publishing.quoting import RUN_FILE, quote

_LOGGER = logging.getLogger(__name__)


@cache
def _run(folder: Path) -> dict[str, Any]:
    return json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))


class _Quote(SphinxRole):
    """Takes the place of MyST-NB's role, which leaves a hole for a missing or undefined value."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        run = _run(Path(self.env.srcdir))
        try:
            text = quote(self.text, self.env.docname, run["values"])
        except InputError as error:
            text = MISSING
            # Other parameters may leave a value out. That is worth a note, but not a failure.
            log = _LOGGER.warning if run["as_written"] else _LOGGER.info
            log(
                f"no value: {str(error).split(' Allowed:')[0].rstrip(';')}",
                location=self.get_location(),
            )
        return [nodes.inline(text, text, classes=["pasted-text"])], []


def _edit_the_source(app: Sphinx, page: str, template: str, context: dict, tree: object) -> None:
    # The edit button should lead to the notebook's text, which is in the repository.
    context["page_source_suffix"] = ".md"


def _continue_serial_numbers(app: Sphinx, page: str, source: list[str]) -> None:
    # sphinx-proof labels boxes by a count that restarts on each page, then warns of duplicates.
    app.env.temp_data["serialno"] = 1000 * sorted(app.env.found_docs).index(page)


def _read_sections(
    app: Sphinx, what: str, name: str, target: object, options: object, lines: list[str]
) -> None:
    # Napoleon's own hook also takes the words before a colon in an attribute's text for its type.
    if what in ("class", "function", "method"):
        lines[:] = GoogleDocstring(lines, what=what).lines()


def setup(app: Sphinx) -> dict[str, bool]:
    if not Path(app.srcdir, RUN_FILE).is_file():
        raise ConfigError(
            "the notebooks have to run first: use `make book` or `biased-bandits build`"
        )
    app.add_role_to_domain("glue", "text", _Quote(), override=True)
    app.connect("autodoc-process-docstring", _read_sections)
    app.connect("source-read", _continue_serial_numbers)
    app.connect("html-page-context", _edit_the_source, priority=100)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
