"""`gamesweep status`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from pipeline import units
from pipeline.store import layout
from pipeline.store.folder import Folder, locate

if TYPE_CHECKING:
    from pipeline.store.receipts import Stock
    from pipeline.store.record import Attempt

_LATEST = 10


def status(out: Annotated[str, Argument(help="A run's folder or URL.")]) -> None:
    """Show what a run has done, what is left, and the time spent."""
    from pipeline.store.survey import Survey

    folder = locate(out)
    survey = Survey.of(folder)
    attempts = survey.record.attempts
    running = any(attempt.outcome == "running" for attempt in attempts)
    state = "running" if running else "complete" if survey.complete else "partial, not running"
    print(f"{survey.record.name} in {folder}: {state}")
    left = [stock for stock in survey.stocks if not stock.complete]
    planned = len(survey.stocks)
    print(f"\nDone: {planned - len(left)} of {units.count(planned, 'partition')}")
    width = max(map(len, survey.row_counts), default=0)
    for table, rows in survey.row_counts.items():
        print(f"  {table:<{width}}  {units.count(rows, 'row'):>20}")
    print("\nLeft:" if left else "\nLeft: nothing")
    for stock in left:
        print(f"  {stock.partition.name}: {_what_is_left(folder, stock)}")
    print(f"\nTime spent: {units.duration(sum(attempt.seconds for attempt in attempts))}")
    if len(attempts) > _LATEST:
        print(f"  ({units.count(len(attempts) - _LATEST, 'earlier attempt')})")
    for attempt in attempts[-_LATEST:]:
        print(f"  {_describe(attempt)}")
    if left and not running:
        print("\nRepeat the `gamesweep run` that made the folder to finish it.")


def _what_is_left(folder: Folder, stock: Stock) -> str:
    entry = stock.partition
    text = f"{units.count(entry.parts - len(stock.finished))} of {units.count(entry.parts, 'part')}"
    if stock.damaged:
        text += f", {len(stock.damaged)} of them damaged"
    if saved := folder.files(f"{layout.CHECKPOINTS}/{entry.id}").values():
        text += f", with {units.size(sum(file.size for file in saved))} of checkpoints"
    return text


def _describe(attempt: Attempt) -> str:
    text = f"{attempt.started}  {attempt.outcome}, {units.duration(attempt.seconds)}"
    if attempt.tasks:
        text += (
            f"; {units.count(attempt.tasks, 'task')} on {units.count(attempt.cores, 'core')}, "
            f"{units.duration(attempt.task_seconds)} from the first to the last"
        )
    if attempt.outcome != "finished":
        text += f"; {attempt.progress:.1%} done"
    if attempt.outcome == "running" and attempt.seconds_left is not None:
        text += f", {units.duration(attempt.seconds_left)} left"
    return text
