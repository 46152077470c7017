"""The names of the built-in strategies."""

from gamesweep.solvers.numbers import unknown

OPTIMAL, BEST_REPLY = "optimal", "best-reply"
NAMES = ("random", "prize", "prize+1", "highest", "lowest", OPTIMAL, BEST_REPLY)


def find_name(text: str) -> str | None:
    """Return the built-in strategy that `text` names, in any letter case, or None."""
    name = text.lower().replace(" ", "").replace("_", "-")
    return name if name in NAMES else None


def read_name(text: str) -> str:
    """Return the built-in strategy that `text` names, or raise `InputError`."""
    if name := find_name(text):
        return name
    raise unknown("strategy", text, NAMES)
