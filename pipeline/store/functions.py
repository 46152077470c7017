"""Refuse to add rows from one version of a user's function to the rows of another.

A partition's `version` setting identifies its function. It is a label that the user chose, or else
a checksum of the function's code and of all that the code uses. The folder saves the individual
checksums only so that an error can say what has changed.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gamesweep.pipeline.errors import RecordError
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.record import RecordedPartition, salvage_record
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.identity import digest

_SHOWN = 6


def is_from_function(entry: RecordedPartition) -> bool:
    """Tell from a run's saved settings whether these results come from a user's function."""
    return "version" in entry.settings


def counts_points(entry: RecordedPartition) -> bool:
    """Tell whether `entry.parts` counts points, as for a function's sweep that is not refined."""
    return is_from_function(entry) and "refine" not in entry.settings


def save_identities(folder: Folder, partitions: Sequence[Any]) -> None:
    """Save the checksums of each swept function's code, so a later run can say what has changed."""
    for partition in partitions:
        if partition.calls_function and partition.identity:
            name = _file(partition.settings["version"])
            if not folder.exists(name):
                folder.write({name: [json.dumps(partition.identity).encode()]})


def refuse_changed_functions(folder: Folder, partitions: Sequence[Any]) -> None:
    """Raise `InputError` if the folder holds rows from another version of a function."""
    timed = [partition for partition in partitions if partition.calls_function]
    if not timed or not folder.exists(layout.RECORD):
        return
    try:
        recorded = salvage_record(folder).partitions
    except RecordError:  # The receipts then decide, by the partition's id.
        return
    for partition in timed:
        entry = recorded.get(partition.name)
        homes = (layout.RECEIPTS, layout.CHECKPOINTS)
        if not entry or not any(folder.files(f"{home}/{entry.id}") for home in homes):
            continue
        old, new = entry.settings.get("version"), partition.settings.get("version")
        if old != new:
            saved = folder.read([_file(old)]).get(_file(old))
            if saved and partition.identity:
                change = f"What has changed: {_changed(json.loads(saved), partition.identity)}."
            else:
                change = f"Its version was {json.dumps(old)}, and is now {json.dumps(new)}."
            raise InputError(
                f"{folder} holds rows from another version of the function. {change}\n"
                "Do one of these:\n"
                "  - To keep both, choose another folder: out= or --out.\n"
                "  - To compute every row again, give overwrite=True or --overwrite.\n"
                f"  - If the rows there are still right, go on with version={json.dumps(old)}."
            )


def _file(version: object) -> str:
    return f"{layout.FUNCTIONS}/{digest(version)}.json"


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    names = [name for name in {**new, **old} if old.get(name) != new.get(name)]
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
