"""The `gamesweep` command, and its exit codes: 0 done, 1 failed, 2 bad input, 130 interrupted."""

import contextlib
import importlib
import importlib.util
import os
import signal
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from pipeline.errors import RunError
from solvers.errors import InputError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
COMMANDS = ("run", "query", "report", "status", "verify", "presets", "truel", "bidding", "play")

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    if importlib.util.find_spec(f"pipeline.cli.{_name}"):
        app.command()(getattr(importlib.import_module(f"pipeline.cli.{_name}"), _name))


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
    """Solve the truel and the bidding game (Goofspiel), one case at once or swept into Parquet.

    Start with: gamesweep run demo
    """


def main() -> NoReturn:
    warnings.showwarning = lambda message, *where: print(f"Warning: {message}", file=sys.stderr)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = _exit_code()
    if code and "distributed" in sys.modules:
        # Python would wait for the kernels that are still running, whose results nobody wants.
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError):
                stream.flush()
        os._exit(code)
    sys.exit(code)


def _exit_code() -> int:
    try:
        app(prog_name="gamesweep")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (InputError, RunError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return 0
