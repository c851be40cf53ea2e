"""One module for each subcommand, found by `cli` without being listed anywhere.

A module has a one-line docstring for the help, `add_arguments(parser)` and `main(args)`. It imports
anything heavy inside `main`, so that `--help` is fast.
"""

from argparse import ArgumentParser


def add_parameter_arguments(parser: ArgumentParser) -> None:
    """The options with which `build` and `notebook` change a notebook's parameters."""
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="set a parameter, as in -p trials 1e4 or -p weights '[0.2, 0.5]'; may be repeated",
    )
    parser.add_argument("--quick", action="store_true", help="use fewer trials and short horizons")
