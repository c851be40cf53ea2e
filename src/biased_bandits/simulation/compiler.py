"""All that touches Numba: turning plain functions and objects into ones that it can compile.

Numba's disk cache stays off, because it does not notice edits to a function's helpers.
"""

import inspect
import itertools
import sys
import threading
from collections import namedtuple
from collections.abc import Callable, Hashable
from functools import cache
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import datamodel, types
from numba.extending import overload_method, register_jitable, register_model, typeof_impl

from biased_bandits.errors import refuse
from biased_bandits.parameters import Parameters

_LIBRARIES = {"numba", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
_LOCK = threading.RLock()
_SERIAL = itertools.count()
_clones: dict[Hashable, FunctionType] = {}

_Member = tuple[str, Any, bool]  # an attribute's name and value, and whether it takes self


def _package(thing: FunctionType | ModuleType) -> str:
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    return (name or "").partition(".")[0]


def _is_ours(function: FunctionType) -> bool:
    return _package(function) == "biased_bandits"


def _is_source(value: object) -> bool:
    """Whether this is a plain function for us to compile, and not one that Numba knows."""
    return isinstance(value, FunctionType) and _package(value) not in _LIBRARIES


@cache
def _names(code: CodeType) -> frozenset[str]:
    inner = (_names(const) for const in code.co_consts if isinstance(const, CodeType))
    return frozenset(code.co_names).union(*inner)


def _outside_values(function: FunctionType) -> dict[str, Any]:
    """The globals and closure variables that a function reads. Numba freezes these."""
    code, scope = function.__code__, function.__globals__
    values = {name: scope[name] for name in sorted(_names(code)) if name in scope}
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return values | {name: cell.cell_contents for name, cell in cells}


def _fingerprint(value: Any, names: frozenset[str] = frozenset()) -> Hashable:
    """A key that changes whenever the value, or anything that it reads, does."""
    if _is_source(value):
        if _is_ours(value):
            return value
        read = (*_outside_values(value).values(), value.__defaults__)
        return value.__code__, _fingerprint(read, _names(value.__code__))
    if isinstance(value, tuple):
        return type(value), *(_fingerprint(item, names) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, ModuleType) and _package(value) not in _LIBRARIES:
        read = tuple(vars(value).get(name) for name in sorted(names))
        return value, _fingerprint(tuple(v for v in read if v is not value))
    if isinstance(value, int | float | str | np.generic):
        return repr(value)
    return id(value)  # the clone keeps the value alive, so the id is not reused


def _options(function: FunctionType) -> dict[str, Any]:
    ours = _is_ours(function)
    return {
        "boundscheck": not ours,  # a user's stray index must raise, not read stray memory
        "_nrt": not ours or function is refuse,  # ours allocate nothing, so count no references
        "forceinline": function is not refuse,
        "error_model": "numpy",
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }


def _clone(function: FunctionType) -> FunctionType:
    """A copy of the function, as it is now, that compiled code can call."""
    key = _fingerprint(function)
    if key not in _clones:
        values = {name: _snapshot(value) for name, value in _outside_values(function).items()}
        code = function.__code__
        cells = tuple(CellType(values[name]) for name in code.co_freevars)
        scope = values | {"__name__": function.__module__}
        clone = FunctionType(code, scope, function.__name__, function.__defaults__, cells)
        register_jitable(**_options(function))(clone)
        _clones[key] = clone
    return _clones[key]


def _snapshot(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    return _clone(value) if _is_source(value) else value


@cache
def _names_used(clone: FunctionType) -> frozenset[str]:
    helpers = filter(_is_source, _outside_values(clone).values())
    return _names(clone.__code__).union(*map(_names_used, helpers))


def _without_self(clone: FunctionType) -> Callable[..., Any]:
    return lambda self, *arguments: clone(*arguments)


@cache
def _tuple_class(fields: tuple[str, ...], methods: tuple[_Member, ...]) -> Any:
    """A named tuple with these fields, on which compiled code can call these methods."""
    # Numba's dispatcher tells named tuples apart by name, so each needs its own.
    name = f"Frozen{next(_SERIAL)}"
    cls = namedtuple(name, fields, rename=True)  # type: ignore[misc]
    # Numba, unlike namedtuple, accepts a leading underscore.
    cls._fields = fields  # type: ignore[assignment]
    numba_type = type(name, (types.NamedTuple,), {})
    register_model(numba_type)(datamodel.models.TupleModel)
    typeof_impl.register(cls)(lambda value, _: numba_type([numba.typeof(v) for v in value], cls))
    for method, clone, takes_self in methods:
        body = clone if takes_self else _without_self(clone)
        _add_method(numba_type, method, body, _options(clone))
    return cls


def _add_method(numba_type: type, name: str, body: Any, options: dict[str, Any]) -> None:
    def choose(*_: Any, **__: Any) -> Any:
        return body

    choose.__signature__ = inspect.signature(body)  # type: ignore[attr-defined]
    settings: dict[str, Any] = {"jit_options": options, "strict": False}
    overload_method(numba_type, name, **settings)(choose)


def _attributes(owner: Parameters) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for scope in *reversed(type(owner).__mro__[:-1]), owner:
        attributes |= vars(scope)
    return attributes


def _unwrap(owner: Parameters, name: str, value: Any) -> tuple[Any, bool]:
    """An attribute without `staticmethod` or a user's `njit`, and whether it takes self."""
    static = isinstance(value, staticmethod)
    value = value.__func__ if static else value
    if isinstance(value, np.ufunc | BuiltinFunctionType):  # such as f=np.sqrt
        return _calling(value), False
    return getattr(value, "py_func", value), not static and name not in vars(owner)


@cache
def _calling(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*arguments)


def _is_data(value: object) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(item, int | float) for item in value)
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biuf"
    return value is None or isinstance(value, int | float | str | np.generic)


@cache
def _dispatcher(clone: FunctionType) -> Any:
    options: dict[str, Any] = {**_options(clone), "no_cpython_wrapper": False, "nogil": True}
    return numba.njit(clone, **options)


class Compiled:
    """A function, and the objects that it will be called with, made ready for Numba.

    The function is compiled at its first call. It takes a twin in place of each object: a named
    tuple of the attributes that the code mentions. Whatever Numba cannot hold is left out of the
    twin, so compilation fails if the code needs it.
    """

    def __init__(self, function: Any, *owners: Parameters) -> None:
        with _LOCK:
            entry = _clone(function)
            self.function = _dispatcher(entry)
            self._members = _reachable(set(_names_used(entry)), list(owners))
        members = [value for found in self._members.values() for _, value, _ in found]
        self.arrays = list({id(v): v for v in members if isinstance(v, np.ndarray)}.values())

    def twin(self, owner: Parameters, stand_ins: dict[int, np.ndarray]) -> Any:
        """The owner's twin, with each of `arrays` replaced by the stand-in for its id."""
        fields: dict[str, Any] = {"_not_empty": 0}  # Numba mistypes an empty tuple
        methods = []
        for name, value, takes_self in sorted(self._members[id(owner)]):
            if isinstance(value, FunctionType):
                methods.append((name, value, takes_self))
            elif isinstance(value, Parameters):
                fields[name] = self.twin(value, stand_ins)
            else:
                fields[name] = stand_ins.get(id(value), value)
        with _LOCK:
            return _tuple_class(tuple(fields), tuple(methods))(*fields.values())


def _reachable(names: set[str], owners: list[Parameters]) -> dict[int, list[_Member]]:
    """The members that code using these names can reach, for the owners and their parts, by id."""
    members: dict[int, list[_Member]] = {}
    unclaimed: dict[int, dict[str, Any]] = {}
    searching = True
    while searching:
        searching = False
        for owner in owners:
            if id(owner) not in members:
                members[id(owner)], unclaimed[id(owner)] = [], _attributes(owner)
            for name in sorted(unclaimed[id(owner)].keys() & names):
                value, takes_self = _unwrap(owner, name, unclaimed[id(owner)].pop(name))
                if _is_source(value):
                    value, searching = _clone(value), True
                    names |= _names_used(value)
                elif isinstance(value, Parameters):
                    owners.append(value)
                elif not _is_data(value):
                    continue
                members[id(owner)].append((name, value, takes_self))
    return members
