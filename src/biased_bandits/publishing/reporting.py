"""How a run tells its user what happened."""

import sys


class BuildError(SystemExit):
    """A notebook or page failed, or a result contradicts the text. Exits with status 1."""


def report(message: str) -> None:
    """Print progress or a warning."""
    print(message, file=sys.stderr, flush=True)
