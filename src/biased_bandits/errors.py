"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave us cannot be used. The message says what, and what would do."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through the package.
        return [f"{type(self).__name__}: {self}"]


def unknown(kind: str, given: object, allowed: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(dict.fromkeys(allowed))
    nearest = get_close_matches(str(given).lower(), names, n=1)
    guess = f'did you mean "{nearest[0]}"? ' if nearest else ""
    return InputError(f'unknown {kind} "{given}"; {guess}Allowed: {", ".join(names) or "none"}')
