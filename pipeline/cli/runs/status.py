"""`gamesweep status`: show how much of a sweep is done, and the time spent on it."""

from gamesweep.pipeline import units
from gamesweep.pipeline.cli.options import Out, Verbose
from gamesweep.pipeline.cli.printing import command_to_finish, print_row_counts
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.locations import locate
from gamesweep.pipeline.store.receipts import PartitionStatus
from gamesweep.pipeline.store.record import Attempt
from gamesweep.pipeline.store.snapshot import Snapshot

_LATEST = 10


def status(out: Out, verbose: Verbose = False) -> None:
    """Show what a run has done, what is left, and the time spent."""
    folder = locate(out)
    snapshot = Snapshot.of(folder)
    attempts = snapshot.record.attempts
    running = any(attempt.outcome == "running" for attempt in attempts)
    state = "running" if running else "complete" if snapshot.complete else "partial, not running"
    print(f"{snapshot.record.name} in {folder}: {state}")
    left = [each for each in snapshot.statuses if not each.complete]
    planned = len(snapshot.statuses)
    print(f"\nDone: {planned - len(left)} of {units.count(planned, 'partition')}")
    print_row_counts(snapshot.row_counts)
    if snapshot.kept_bytes:
        print(f"  and {units.size(snapshot.kept_bytes)} of kept games")
    print("\nLeft:" if left else "\nLeft: nothing")
    for each in left:
        print(f"  {each.partition.name}: {_what_is_left(folder, each)}")
    print(f"\nTime spent: {units.duration(sum(attempt.seconds for attempt in attempts))}")
    if len(attempts) > _LATEST:
        print(f"  ({units.count(len(attempts) - _LATEST, 'earlier attempt')})")
    for attempt in attempts[-_LATEST:]:
        print(f"  {_describe(attempt)}")
    if left and not running:
        has_function = any(each.partition.is_from_function for each in snapshot.statuses)
        shortcut = "." if has_function else f", or: {command_to_finish(folder)}"
        print(f"\nTo finish it, repeat the run{shortcut}")


def _what_is_left(folder: Folder, status: PartitionStatus) -> str:
    entry = status.partition
    unit = "point" if entry.counts_points else "part"
    text = f"{units.count(entry.parts - status.done)} of {units.count(entry.parts, unit)}"
    if status.damaged and entry.is_from_function:
        text += f", with {units.count(len(status.damaged), 'damaged file')}"
    elif status.damaged:
        text += f", {len(status.damaged)} of them damaged"
    for home, what in {layout.CHECKPOINTS: "checkpoints", layout.KEPT: "its values"}.items():
        if saved := folder.files(f"{home}/{entry.id}").values():
            text += f", with {units.size(sum(file.size for file in saved))} of {what}"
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
