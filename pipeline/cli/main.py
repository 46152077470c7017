"""The `gamesweep` command, and its exit codes: 0 done, 1 failed, 2 bad input, 130 interrupted."""

import contextlib
import gc
import importlib
import logging
import os
import pkgutil
import re
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from gamesweep.pipeline.cli.options import with_flags
from gamesweep.pipeline.errors import RunError
from gamesweep.solvers.errors import InputError, TooLargeError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_LOG = logging.getLogger(__name__)

_interrupted = threading.Event()

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# A command is a module, at any depth of this package, with a function of the module's name.
_MODULES = {
    module.name: module.name.rpartition(".")[2]
    for module in pkgutil.walk_packages([os.path.dirname(__file__)], "gamesweep.pipeline.cli.")
    if not module.ispkg and not module.name.endswith((".main", ".__main__"))
}
COMMANDS = {
    name: command
    for module, name in sorted(_MODULES.items(), key=lambda item: item[1])
    if (command := getattr(importlib.import_module(module), name, None))
}
for _command in COMMANDS.values():
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gamesweep {version('gamesweep')}")
        raise typer.Exit


@app.callback()
def gamesweep(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Solve truels, shootouts and the bidding game (Goofspiel): one case, or a sweep into Parquet.

    Start with: gamesweep run demo
    """


def main() -> NoReturn:
    warnings.showwarning = lambda message, *where: _say(f"Warning: {message}")
    for stream in filter(None, (sys.stdout, sys.stderr)):  # A path may hold any bytes.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Dask would log each failure with tracebacks, burying the one message that explains it.
    logging.disable()
    # At the default threshold, garbage collection takes a tenth of a short run.
    gc.set_threshold(50_000)
    # Otherwise a thread that returns from a kernel waits up to 5 ms for the GIL.
    sys.setswitchinterval(2e-4)
    _catch_signals()
    code = exit_code(sys.argv[1:])
    # Everything is closed by now, so exit directly. Python's normal shutdown would wait for
    # abandoned kernels, and can abort if an Arrow thread is still releasing a Python object.
    try:
        print(end="", flush=True)
    except OSError:
        code = code or FAILED
    os._exit(code)


def exit_code(arguments: Sequence[str]) -> int:
    """Run a command and return its exit code. Expected errors print a message, not a traceback."""
    command = COMMANDS.get(arguments[0]) if arguments else None
    if command and "accuracies" in command.__annotations__:  # -0.5 would parse as an option.
        arguments = [re.sub(r"^-(?=[\d.])", "\N{MINUS SIGN}", word) for word in arguments]
    try:
        app(list(arguments), prog_name="gamesweep")
    except SystemExit as stop:
        return int(stop.code or 0)
    except BaseException as error:
        # Libraries turn an interrupt into errors of their own.
        if _interrupted.is_set() or isinstance(error, KeyboardInterrupt):
            return INTERRUPTED
        if not isinstance(error, InputError | RunError | OSError):
            raise
        _LOG.debug("The traceback behind the error:", exc_info=error)
        _say(f"Error: {with_flags(str(error)) if isinstance(error, TooLargeError) else error}")
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return 0


def _say(message: str) -> None:
    with contextlib.suppress(OSError):  # The pipe is closed.
        print(message, file=sys.stderr, flush=True)


def _catch_signals() -> None:
    """Shut down cleanly on SIGTERM and when the terminal closes, as on Ctrl-C."""

    def interrupt(*frame: object) -> NoReturn:
        _interrupted.set()
        raise KeyboardInterrupt

    def repeat_if_swallowed(unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is KeyboardInterrupt:  # it arrived inside a finalizer
            threading.Timer(0.01, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = repeat_if_swallowed
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, interrupt)
