"""The options that describe a bidding game, or choose among solved games that a sweep saved."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from gamesweep.pipeline.cli.options import Command, add_options

Cards = Annotated[str | None, Option(metavar="N", help="Hands and prizes are 1..N.")]
Prizes = Annotated[
    str | None, Option(metavar="LIST", help="The prizes, such as 1,2,4, in place of 1..N.")
]
Lead = Annotated[str | None, Option(metavar="POINTS", help="My lead, or head start.")]
Objective = Annotated[str | None, Option(metavar="WORD", help="win (default) or points.")]
Ordering = Annotated[
    str | None,
    Option(
        metavar="WORD",
        help="shuffled (default), ascending, descending, face-up (--prizes as given), "
        "or an order: 3,1,4,2.",
    ),
]
Ties = Annotated[
    str | None, Option(metavar="WORD", help="discard (default), split (the same game) or carry.")
]
Negative = Annotated[
    str | None,
    Option(
        metavar="WORD",
        help="Which bid takes a negative prize: highest (default) or lowest (Hol's der Geier).",
    ),
]
Tolerance = Annotated[
    str | None,
    Option(
        metavar="ERROR", help="The largest acceptable error, such as 1e-3. It speeds up the solve."
    ),
]
Solved = Annotated[
    str | None,
    Option(metavar="OUT", help="Use the kept game in this run's folder, with its rules."),
]
CardsOr13 = Annotated[
    str | None, Option(metavar="N", help="Hands and prizes are 1..N; 13 unless given.")
]


def with_rules(**more: Any) -> Callable[[Command], Command]:
    """Return a decorator that adds the options for a game's rules after a command's --cards.

    `more` gives the annotations of further options, or of ones that need other help.
    """
    rules = {"objective": Objective, "ordering": Ordering, "ties": Ties, "negative": Negative}
    rules |= {"prizes": Prizes, "lead": Lead} | more
    return add_options("cards", {name: (annotation, None) for name, annotation in rules.items()})


def given(**flags: object) -> dict[str, Any]:
    """Return the options that the user typed, which are those that are not None."""
    return {name: value for name, value in flags.items() if value is not None}
