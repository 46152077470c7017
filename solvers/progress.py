"""A line on standard error that shows how far a long call has come."""

import sys
import time

_SILENT_SECONDS = 3.0
_SECONDS_BETWEEN_UPDATES = 1.0


class Progress:
    """A context manager that counts work, and shows the count once a call has taken a few seconds.

    A terminal or a notebook shows one line that is overwritten, and erased at the end.
    """

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._stage, self._done, self._total, self._width = "", 0.0, 1.0, 0
        self._began = self._next_update = 0.0

    def __enter__(self) -> "Progress":
        self._began = time.monotonic()
        self._next_update = self._began + _SILENT_SECONDS
        return self

    def __exit__(self, *error: object) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._enabled, self._width = False, 0

    def begin(self, stage: str, total: float) -> None:
        """Start a stage of `total` units of work."""
        self._stage, self._done, self._total = stage, 0, max(total, 1)
        self.advance(0)

    def advance(self, units: float) -> None:
        """Record that so many units of the stage's work are done."""
        self._done += units
        if self._enabled:
            self.show(f"{self._stage}: {min(self._done / self._total, 1):.0%}")

    def show(self, text: str) -> None:
        """Say how far the work has come, if its total is not known."""
        if self._enabled and (now := time.monotonic()) >= self._next_update:
            line = f"{text} ({now - self._began:.0f} s so far)"
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._next_update = now + _SECONDS_BETWEEN_UPDATES
