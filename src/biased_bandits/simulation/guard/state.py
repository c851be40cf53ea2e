"""Refusing state that cannot be copied for each trial, and so would stay as it began."""

import inspect
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from biased_bandits.errors import InputError, is_users
from biased_bandits.parameters import Parameters
from biased_bandits.policies.base import History


def check(owner: Parameters, history: History) -> None:
    """A copy cuts a view off from its base, and leaves a function with what it had enclosed."""
    kept = _parts({"self": owner, **{f"history.{k}": v for k, v in history._asdict().items()}})
    keeps = f"{type(owner).__name__} keeps"
    for name, value in kept.values():
        enclosed = (part for part in _enclosed(value) if id(part) in kept)
        if any(isinstance(p, np.ndarray | list | dict | set) or _is_open(p) for p in enclosed):
            raise InputError(
                f"{keeps} {name}, a function that would go on reading the state from before the "
                "first round. Write it as a method of the class."
            )
    arrays = sorted((byte_bounds(a), n, a) for n, a in kept.values() if isinstance(a, np.ndarray))
    overlapping: list[tuple[int, str, np.ndarray]] = []
    for (start, end), name, array in arrays:
        overlapping = [earlier for earlier in overlapping if earlier[0] > start]
        for _, other_name, other in overlapping:
            if np.shares_memory(array, other):
                raise InputError(
                    f"{keeps} {' and '.join(sorted([name, other_name]))}, and one is a view of the "
                    "other. Keep the whole array, and take the slice where you use it."
                )
        overlapping.append((end, name, array))


def _parts(roots: dict[str, Any]) -> dict[int, tuple[str, Any]]:
    """The name and value of all that the roots hold, by id."""
    found, due = dict[int, tuple[str, Any]](), list(roots.items())
    for name, value in due:
        if id(value) in found or np.isscalar(value):
            continue
        found[id(value)] = name, value
        if isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            due += [(f"{name}[{key!r}]", item) for key, item in items]
        elif _is_open(value):
            attributes = getattr(value, "__dict__", {}).items()
            due += [(f"{name}.{key}", item) for key, item in attributes if key != "_call"]
    return found


def _is_open(value: Any) -> bool:
    """Whether we look at its attributes. A library's objects are left to the library."""
    return isinstance(value, Parameters | SimpleNamespace) or is_users(type(value).__module__)


def _enclosed(value: Any) -> list[Any]:
    if inspect.isfunction(value) and is_users(value.__module__):
        defaults = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
        return [*inspect.getclosurevars(value).nonlocals.values(), *defaults]
    return [value.__self__] if inspect.isbuiltin(value) else []
