"""The `biased-bandits` command."""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version

from biased_bandits import commands
from biased_bandits.errors import InputError

_NAME = "biased-bandits"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. The status is 2 for bad input and 130 for Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label such as β must not end the run where the output's encoding lacks it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parser().parse_args(argv)
        args.main(args)
    except InputError as error:
        print(f"{_NAME}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"{_NAME}: interrupted", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=_NAME, description="Bandit learning from biased human feedback."
    )
    parser.add_argument("--version", action="version", version=f"{_NAME} {version(_NAME)}")
    subparsers = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(found.name, help=summary, description=summary)
        module.add_arguments(subparser)
        subparser.set_defaults(main=module.main)
    return parser
