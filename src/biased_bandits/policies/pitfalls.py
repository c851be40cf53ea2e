"""Mistakes in a user's own policy that would otherwise give a wrong number or a puzzling error."""

import dis
import inspect
import random
import warnings
from itertools import combinations, pairwise

import numpy as np

from biased_bandits.errors import InputError


def check_methods(cls: type, base: type) -> None:
    """The methods must take the arguments that the base class gives them."""
    for name in "start", "select", "shows_history", "update", "is_committed":
        method, wanted = getattr(cls, name), list(inspect.signature(getattr(base, name)).parameters)
        try:
            inspect.signature(method).bind(*wanted)
            usable = name != "select" or method is not getattr(base, name)
        except TypeError:
            usable = False
        if not usable:
            raise InputError(f"{cls.__name__} needs the method {name}({', '.join(wanted)})")
        if inspect.isfunction(method) and _uses_global_generator(method):
            warnings.warn(
                f"{cls.__name__}.{name} uses np.random or random, which ignore the seed, so its "
                "results will not repeat. Draw from the rng that select is given.",
                stacklevel=2,
            )


def _uses_global_generator(method: object) -> bool:
    for first, second in pairwise(dis.get_instructions(method)):  # type: ignore[arg-type]
        if first.opname == "LOAD_GLOBAL":
            value = method.__globals__.get(first.argval)  # type: ignore[attr-defined]
            if value is random or value is np.random or (value is np and second.argval == "random"):
                return True
    return False


def check_views(owner: str, attributes: dict[str, object]) -> None:
    """Each trial copies the arrays one by one, which would cut a view off from its base."""
    arrays = {name: value for name, value in attributes.items() if isinstance(value, np.ndarray)}
    for (name, array), (other_name, other) in combinations(arrays.items(), 2):
        if array is not other and np.shares_memory(array, other):
            raise InputError(
                f"{owner} keeps {name} and {other_name}, and one is a view of the other. Keep the "
                "whole array, and take the slice where you use it."
            )
