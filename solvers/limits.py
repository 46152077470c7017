"""Refuse a single solve, of any game, that would take too long or need too much memory."""

from gamesweep.solvers.errors import TooLargeError

_MOST_SECONDS = 3600


def refuse_if_too_large(seconds: float, memory: float, most_memory: float, hint: str) -> None:
    """Raise `TooLargeError` with `hint` if the estimate exceeds an hour or `most_memory`."""
    if seconds > _MOST_SECONDS or memory > most_memory:
        raise TooLargeError(
            f"this would take roughly {_rounded(seconds / 3600)} hours and "
            f"{_rounded(memory / 1e9)} GB, and the limit is an hour and "
            f"{_rounded(most_memory / 1e9)} GB: {hint}, or start it anyway with force=True"
        )


def _rounded(number: float) -> str:
    rounded = float(f"{number:.2g}")
    return f"{rounded:,.0f}" if 10 <= rounded < 1e15 else f"{rounded:g}"
