"""Checks on the methods that a user writes in a policy or a model, for the simulator to call."""

import inspect
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from types import CodeType
from typing import Any

from biased_bandits.errors import InputError

# An argument may have any name, but one of these in another's place is a mistake.
_TELLING_NAMES = {"history", "arm", "feedback", "seen", "rng"}


def check_hooks(cls: type, hooks: Sequence[str]) -> None:
    """Refuse a hook with the wrong arguments, and whatever looks like a hook but is never used."""
    ours = [base for base in cls.__mro__ if _is_ours(base)]
    for name in hooks:
        wanted = next((vars(base)[name] for base in ours if name in vars(base)), None)
        if inspect.isfunction(wanted) and not _takes_the_same(getattr(cls, name), wanted):
            arguments = ", ".join(inspect.signature(wanted).parameters)
            raise InputError(f"{cls.__name__} needs the method {name}({arguments})")
    theirs = {k: v for base in cls.__mro__[:-1] if base not in ours for k, v in vars(base).items()}
    unwritten = [name for name in hooks if hasattr(cls, name) and name not in theirs]
    methods = (inspect.unwrap(getattr(member, "fget", member)) for member in theirs.values())
    used = {name for m in methods if hasattr(m, "__code__") for name in names_in(m.__code__)}
    for name in sorted(theirs.keys() - used - set(dir(ours[0])) - set(hooks)):
        for hook in get_close_matches(name.lower(), unwritten, n=1, cutoff=0.8):
            raise InputError(f'nothing uses {cls.__name__}.{name}; did you mean "{hook}"?')


def still_holds(owner: object, promise: str) -> bool:
    """Whether the object has the very methods of the class that made this promise."""
    maker = next(cls for cls in type(owner).__mro__ if promise in vars(cls) or _is_ours(cls))
    return all(
        inspect.getattr_static(owner, name) is inspect.getattr_static(maker, name)
        for name in dir(maker)
        if name[:2] != "__" and callable(getattr(maker, name))
    )


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == __package__


@cache
def _takes_the_same(method: Any, wanted: Any) -> bool:
    names = list(inspect.signature(wanted).parameters)
    try:
        given = inspect.signature(method).bind(*names).arguments
    except TypeError:
        return False
    return all(given[name] == name for name in given.keys() & _TELLING_NAMES)


@cache
def names_in(code: CodeType) -> frozenset[str]:
    """The attributes and globals that code mentions, in its inner functions too."""
    inner = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return frozenset(code.co_names).union(*inner)
