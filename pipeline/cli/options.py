"""The arguments and options that several commands share."""

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from typer import Argument, Option

from gamesweep.solvers.errors import InputError

Command = Callable[..., None]

_FLAGS = {"force=True": "--force", "exact=False": "--compiled", "exact=True": "--exact"}


def with_flags(message: str) -> str:
    """Replace the Python arguments in a message, such as `force=True`, by command-line flags."""
    for keyword, flag in _FLAGS.items():
        message = message.replace(keyword, flag)
    return message


def add_options(after: str, options: Mapping[str, tuple[Any, Any]]) -> Callable[[Command], Command]:
    """Return a decorator that gives a command more options, which it receives as `**keywords`.

    `options` has the annotation and the default of each, by name. They follow the parameter
    `after`. Typer builds a command from its signature, so they are inserted there.
    """
    by_name = inspect.Parameter.KEYWORD_ONLY
    added = [
        inspect.Parameter(name, by_name, default=default, annotation=annotation)
        for name, (annotation, default) in options.items()
    ]

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        at = [parameter.name for parameter in own].index(after) + 1
        rest = [parameter.replace(kind=by_name) for parameter in own[at:]]
        command.__signature__ = inspect.Signature([*own[:at], *added, *rest])  # type: ignore[attr-defined]
        return command

    return decorate


def _start_logging(asked: bool) -> None:
    if asked:
        logging.disable(logging.NOTSET)
        logging.basicConfig(format="%(asctime)s %(name)s %(levelname)s: %(message)s", force=True)
        logging.getLogger("gamesweep").setLevel(logging.DEBUG)


Out = Annotated[str, Argument(help="A run's folder or URL.")]
Others = Annotated[
    list[str] | None,
    Option(
        "--with",
        metavar="OUT",
        help="Another run to read together with OUT. The column run tells them apart.",
    ),
]
Verbose = Annotated[
    bool,
    Option("--verbose", callback=_start_logging, help="Log each step, and an error's traceback."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Start even if the estimate is too large.")]
Simulate = Annotated[str | None, Option(metavar="N", help="Also simulate N fights, shot by shot.")]
SimulationSeed = Annotated[
    str | None, Option(metavar="S", help="The simulation's seed; 0 unless given.")
]


def require_simulation(simulate: str | None, seed: str | None) -> None:
    """Raise `InputError` if --seed is given without --simulate."""
    if seed is not None and simulate is None:
        raise InputError("--seed belongs to a simulation: add --simulate N")
