"""How a running notebook speaks to the build.

All that it hands over is an ordinary output, which any Jupyter shows. The output's metadata holds
a record of it for the build, which makes the executed notebook the only thing passed on.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from biased_bandits.estimates import Estimate
from biased_bandits.publishing.numbers import show
from biased_bandits.publishing.run import sources

RECORD = "biased_bandits"


def emit(bundle: dict, kind: str, record: object, metadata: dict | None = None) -> None:
    """Show `bundle`, and leave `record` for the build."""
    display(bundle, raw=True, metadata={RECORD: {kind: record}, **(metadata or {})})


def prose(*parts: object, kind: str = "markdown") -> None:
    """Show Markdown or HTML with results in it. The parts alternate: text, a result, text, …"""
    # JupyterLab shows the value of an `eval` role in the same way.
    texts = [part if type(part) is str else repr(part) for part in parts]
    texts[1::2] = map(as_text, texts[1::2])
    emit({f"text/{kind}": "".join(texts)}, "prose", texts[1::2])


def about_this_run(variables: Mapping[str, Any], parameters: Sequence[str]) -> None:
    """Show the code and the parameters behind a run, and record its results for other pages."""
    given = ", ".join(_as_code(f"{name} = {variables[name]!r}") for name in parameters) or "none"
    versions = ", ".join(f"{name} {version}" for name, version in sources.versions().items())
    text = f"- Commit: `{sources.commit()}`\n- Parameters: {given}\n- Versions: {versions}"
    values = json.dumps(dict(_quotable(variables)))  # as text, or a notebook could hold no NaN
    emit(
        {"text/markdown": f"**About this run**\n\n{text}"}, "run", {"text": text, "values": values}
    )


def _quotable(variables: Mapping[str, Any]) -> Iterator[tuple[str, float | str]]:
    """The public numbers and texts. An estimate `x` also gives `x_low` and `x_high`."""
    for key, value in variables.items():
        value = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
        if key.startswith("_"):
            continue
        if isinstance(value, Estimate):
            yield from zip((key, f"{key}_low", f"{key}_high"), map(float, value), strict=True)
        elif isinstance(value, str | bool | np.bool_ | None) or value is pd.NA:
            yield key, show(value)
        elif isinstance(value, Real):
            yield key, float(value)


def as_text(text: str) -> str:
    """Text in which no dialect of Markdown finds any markup."""
    return re.sub(r'[\\`*_\[\]<>&$#|{}~"\n]', lambda mark: f"&#{ord(mark[0])};", text)


def _as_code(text: str) -> str:
    fence = "`" * (text.count("`") + 1)
    return f"{fence} {text} {fence}"
