"""Show progress. An error in the display, such as a closed pipe, never stops the work."""

import contextlib
import logging
import sys
import time
from collections.abc import Iterator
from html import escape
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from gamesweep.pipeline import units


class Display:
    """A progress bar in a notebook or a terminal, and otherwise lines on standard error."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled and sys.stderr is not None
        self._began = time.monotonic()
        self._next_line = 2.0
        self._share = 0.0
        self._bar: Progress | None = None
        self._cell: Any = None
        self._said: list[str] = []

    def __enter__(self) -> Self:
        console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        logging_too = logging.getLogger("gamesweep").isEnabledFor(logging.INFO)
        with self._ignoring_output_errors():
            if self._enabled and console.is_jupyter:  # Rich's own bar needs ipywidgets there.
                from IPython.display import display

                self._cell = display({"text/plain": ""}, raw=True, display_id=True)
            elif self._enabled and sys.stderr.isatty() and not logging_too:
                columns = BarColumn(), TextColumn("{task.description}")
                self._bar = Progress(
                    *columns, console=console, auto_refresh=False, redirect_stdout=False
                )
                self._task = self._bar.add_task("starting", total=1)
                self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            with self._ignoring_output_errors():
                self._bar.stop()

    def say(self, message: str) -> None:
        with self._ignoring_output_errors():
            if self._cell:
                self._said = [*self._said[-4:], message]
                self.show(self._share)
            elif self._enabled and self._bar:
                self._bar.console.print(message)
            elif self._enabled:
                print(message, file=sys.stderr, flush=True)

    def show(self, share: float, outlook: str = "") -> None:
        self._share = share
        elapsed = time.monotonic() - self._began
        text = f"{share:.1%} done after {units.duration(elapsed)}{outlook}"
        with self._ignoring_output_errors():
            if self._cell:
                lines = "".join(f"{escape(line)}<br>" for line in self._said)
                html = f'{lines}<progress value="{share}"></progress> {text}'
                self._cell.update({"text/html": html, "text/plain": text}, raw=True)
            elif self._enabled and self._bar:
                self._bar.update(self._task, completed=share, description=text, refresh=True)
            elif share == 1 or elapsed >= self._next_line:
                self._next_line = elapsed + min(60, max(2, elapsed / 5))
                self.say(text)

    @contextlib.contextmanager
    def _ignoring_output_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, SystemExit):  # Rich exits when the pipe is broken.
            self._enabled = False
