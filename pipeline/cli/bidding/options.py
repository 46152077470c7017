"""The options that describe a bidding game, or choose among solved games that a sweep saved."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.cli.options import Command, add_options


def text(metavar: str, help: str) -> Any:
    """Return the annotation of an option that takes text, for `with_rules`."""
    return Annotated[str | None, Option(metavar=metavar, help=help)]


Cards = Annotated[str | None, Option(metavar="N", help="Hands and prizes are 1..N.")]
CardsOr13 = Annotated[
    str | None, Option(metavar="N", help="Hands and prizes are 1..N; 13 unless given.")
]
Solved = Annotated[
    str | None,
    Option(metavar="OUT", help="Use the kept game in this run's folder, with its rules."),
]
Tolerance = text("ERROR", "The largest acceptable error, such as 1e-3. It speeds up the solve.")
_ORDERINGS = "shuffled (default), ascending, descending, face-up (--prizes as given), or an order"
_NEGATIVE = "Which bid takes a negative prize: highest (default) or lowest (Hol's der Geier)."
_RULES = {
    "objective": text("WORD", "win (default) or points."),
    "ordering": text("WORD", f"{_ORDERINGS}: 3,1,4,2."),
    "ties": text("WORD", "discard (default), split (the same game) or carry."),
    "negative": text("WORD", _NEGATIVE),
    "prizes": text("LIST", "The prizes, such as 1,2,4, in place of 1..N."),
    "lead": text("POINTS", "My lead, or head start."),
}


def with_rules(**more: Any) -> Callable[[Command], Command]:
    """Return a decorator that adds the options for a game's rules after a command's --cards.

    `more` gives the annotations of further options, or of ones that need other help.
    """
    return add_options("cards", {name: (kind, None) for name, kind in (_RULES | more).items()})


def given(**flags: object) -> dict[str, Any]:
    """Return the options that the user typed, which are those that are not None."""
    return {name: value for name, value in flags.items() if value is not None}
