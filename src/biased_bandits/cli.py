"""The `biased-bandits` command: how it starts, and each way in which it can end."""

import atexit
import io
import os
import signal
import sys
from collections.abc import Sequence
from threading import current_thread, main_thread

from biased_bandits.errors import InputError, log


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand. The status is 2 for bad input, and 128 plus its number for a signal."""
    received = []

    def stop(number: int, frame: object) -> None:
        # SIGTERM unwinds as Ctrl-C does, which clears away kernels and temporary files.
        received.append(number)
        raise KeyboardInterrupt

    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    before = {n: signal.signal(n, stop) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        return _run(argv)
    except BaseException as error:
        # A library that is interrupted, as while it is imported, may raise an error of its own.
        if not received and not isinstance(error, KeyboardInterrupt):
            raise
        log("biased-bandits: interrupted")
        status = 128 + (received[0] if received else signal.SIGINT)
        if received and argv is None:
            # All is unwound, and an ordinary exit would wait for a compilation to finish.
            atexit._run_exitfuncs()
            os._exit(status)
        return status
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _run(argv: Sequence[str] | None) -> int:
    from biased_bandits.commands import parser

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label such as β must not end the run where the output's encoding lacks it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            options = vars(parser.parse_args(argv))
            options.pop("main")(**options)
        finally:
            print(end="", flush=True)
    except InputError as error:
        log(f"biased-bandits: {error}")
        return 2
    except BrokenPipeError:
        # Or Python would try the pipe again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
