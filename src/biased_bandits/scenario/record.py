"""The record of a run: all that is needed to run it again."""

import json
import logging
import platform
import reprlib
from importlib.metadata import version
from typing import Any

from biased_bandits.errors import InputError, unknown

FORMAT_VERSION = 1

_KEYS = "format_version", "scenario", "seed", "versions"
_DECIDE_THE_NUMBERS = "biased-bandits", "numpy", "numba"


def as_text(scenario: dict[str, Any]) -> str:
    """The record of a resolved scenario, as JSON."""
    libraries = *_DECIDE_THE_NUMBERS, "scipy", "pandas", "matplotlib"
    versions = {"python": platform.python_version()} | {name: version(name) for name in libraries}
    values = FORMAT_VERSION, scenario, scenario["seed"], versions
    return json.dumps(dict(zip(_KEYS, values, strict=True)), indent=2, ensure_ascii=False) + "\n"


def check_format(record: Any) -> None:
    """Refuse a record that this version cannot be sure to read rightly."""
    found = record.get("format_version") if isinstance(record, dict) else None
    if type(found) is not int or found < 1:
        raise InputError(f"format_version must be a whole number from 1; got {reprlib.repr(found)}")
    if found > FORMAT_VERSION:
        raise InputError(
            f"it has format version {found}, and biased-bandits {version('biased-bandits')} reads "
            f"up to version {FORMAT_VERSION}; upgrade biased-bandits"
        )


def scenario_in(data: Any) -> Any:
    """The scenario in a file's data, whether the file is a record or a bare scenario."""
    if not isinstance(data, dict) or "format_version" not in data:
        return data
    check_format(data)
    for key in data:
        if key not in _KEYS:
            raise unknown("key of a record", key, _KEYS)
    scenario, versions = data.get("scenario"), data.get("versions")
    if not isinstance(scenario, dict):
        raise InputError("a record must hold a scenario, under the key scenario")
    if "seed" in data and data["seed"] != scenario.get("seed"):
        raise InputError("seed and scenario.seed differ; to change the seed, change both")
    for name in _DECIDE_THE_NUMBERS:
        if isinstance(versions, dict) and versions.get(name, version(name)) != version(name):
            logging.getLogger(__name__).warning(
                "The record was made with %s %s and this is %s, so the numbers may differ.",
                *(name, reprlib.repr(versions[name]).strip("'"), version(name)),
            )
    return scenario
