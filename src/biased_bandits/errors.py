"""What goes wrong, and how we say so. Bad input always raises an `InputError`."""

import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from types import TracebackType

_STANDARD, _OURS = sysconfig.get_path("stdlib"), f"{__package__}."


class InputError(ValueError):
    """Something that the user gave us cannot be used. The message says what, and what would do."""

    def __str__(self) -> str:
        # `refuse` passes a template and its values.
        return self.args[0].format(*self.args[1:]) if len(self.args) > 1 else super().__str__()

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through the package.
        return [f"InputError: {self}"]


class BuildError(SystemExit):
    """A notebook or page failed, or a result contradicts the text. Exits with status 1."""


def log(message: str) -> None:
    """Print a command's progress, warning or error."""
    print(message, file=sys.stderr, flush=True)


def unknown(kind: str, given: object, allowed: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(dict.fromkeys(allowed))
    by_lower_case = {name.lower(): name for name in names}
    nearest = get_close_matches(str(given).lower(), by_lower_case, n=1)
    guess = f'did you mean "{by_lower_case[nearest[0]]}"? ' if nearest else ""
    return InputError(f'unknown {kind} "{given}"; {guess}Allowed: {", ".join(names) or "none"}')


def check_known(kind: str, names: Iterable[object], allowed: Collection[str]) -> None:
    """Refuse the first of these names that does not exist."""
    for name in names:
        if name not in allowed:
            raise unknown(kind, name, allowed)


@contextmanager
def errors_about(where: object) -> Iterator[None]:
    """Start the message of any InputError with the file or field that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def is_users(module: str | None) -> bool:
    """Whether a module is the user's own: not Python's, not an installed library's and not ours."""
    file = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    is_library = module in sys.builtin_module_names or file.startswith(_STANDARD)
    return not (is_library or "-packages" in file or (module or _OURS).startswith(_OURS))


def from_users_code(traceback: TracebackType | None) -> TracebackType | None:
    """The traceback from its first frame in the user's own code, or None if there is none."""
    while traceback and not is_users(traceback.tb_frame.f_globals.get("__name__")):
        traceback = traceback.tb_next
    return traceback


def refuse(template: str, a: float, b: float, c: float = 0, d: float = 0) -> None:
    """Raise an InputError from code that may be compiled, and so cannot format text itself."""
    raise InputError(template, a, b, c, d)
