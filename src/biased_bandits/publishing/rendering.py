"""Rendering a staged book with Jupyter Book."""

import os
import re
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from biased_bandits.errors import InputError
from biased_bandits.publishing.reporting import BuildError, plain, report

_REPOSITORY = "BIASED_BANDITS_REPOSITORY"


def configure(stage: Path, executed: list[str], banner: str) -> None:
    """Add to the staged `_config.yml` what depends on this run."""
    yaml = YAML()
    yaml.preserve_quotes = True
    config = yaml.load(stage / "_config.yml")
    url = (os.environ.get(_REPOSITORY) or config["repository"]["url"]).rstrip("/")
    if url and not re.fullmatch(r"https://(github|gitlab)[\w.-]*(/[\w.-]+){2,}", url):
        raise InputError(
            f'the repository ({_REPOSITORY}, or url in _config.yml) is "{url}"; '
            "give a GitHub or GitLab address such as https://github.com/OWNER/NAME, or none"
        )
    config["repository"]["url"] = url.removesuffix(".git")
    for button in ("use_repository_button", "use_edit_page_button", "use_issues_button"):
        config["html"][button] = bool(url)
    config["html"]["announcement"] = banner
    # Sphinx reads the executed .ipynb. The .md stays beside it, so that links to it resolve.
    config["exclude_patterns"] += [f"notebooks/{name}.md" for name in executed]
    yaml.dump(config, stage / "_config.yml")


def render(stage: Path, *, strict: bool) -> Path:
    """Build the HTML and return its folder. If `strict`, any warning is a failure."""
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", "."]
    done = subprocess.run(
        [*command, *(["--warningiserror", "--keep-going"] if strict else [])],
        cwd=stage,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    notes = [line for line in done.stdout.splitlines() if "no value: " in line]
    # Jupyter Book follows Sphinx's warnings with a traceback of its own that adds nothing.
    warnings = re.sub(r"(?s)Traceback[^\n]*\n  File \"<string>\".*", "", done.stderr)
    messages = plain("\n".join([*notes, warnings])).replace(f"{stage}{os.sep}", "").strip()
    if done.returncode:
        raise BuildError(f"{messages or done.stderr}\n\nthe pages could not be rendered cleanly")
    if messages:
        report(messages)
    return stage / "_build" / "html"
