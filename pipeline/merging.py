"""Merge the partitions of several config sections for the same game.

Each section is planned by itself. Two of them may then name the same partition, such as the same
rules on two grids, and those are merged into one so that a shared point is solved once.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gamesweep.pipeline.plan import Partition, Table
from gamesweep.solvers.errors import InputError

SECTIONS = "sections"
"""The settings key under which a merged partition lists the config sections that it combines."""
DESIGNS = "designs"
"""The settings key under which a union of several sets of points lists each set's settings."""


def sections_of(settings: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    """Return the config sections in a partition's settings: one, unless it was merged."""
    return settings.get(SECTIONS, [settings])


def merge(first: Partition, second: Partition) -> Partition:
    """Merge two partitions of the same name into one that writes the result rows of both."""
    if first.settings == second.settings:
        return first
    if both := first.merged_with(second):
        return both
    keys = {**first.settings, **second.settings}
    differing = [key for key in keys if first.settings.get(key) != second.settings.get(key)]
    raise InputError(
        f"two sections both sweep {first.name}, but differ in {' and '.join(differing)}: "
        "make that the same in both, or run them into separate folders"
    )


def merge_by_name(partitions: Iterable[Partition]) -> list[Partition]:
    """Merge the partitions that share a name, and keep the order in which names first appear."""
    groups: dict[str, list[Partition]] = {}
    for partition in partitions:
        groups.setdefault(partition.name, []).append(partition)
    merged = []
    for group in groups.values():
        # Labelled points go first, so that a shared point is stored with its label.
        whole, *others = sorted(group, key=lambda each: -len(each.tables[0].columns))
        for other in others:
            whole = merge(whole, other)
        merged.append(whole)
    return merged


def with_all_columns(versions: Sequence[Table]) -> Table:
    """Return a table with the union of the keys and columns that different sections give it."""
    import pyarrow as pa

    fields: dict[str, pa.Field] = {}
    for field in (field for version in versions for field in version.columns):
        if (other := fields.setdefault(field.name, field)).type != field.type:
            raise InputError(
                f"the column {field.name} of {versions[0].name} is {other.type} in one section and "
                f"{field.type} in another: give it one type, or rename one of the two"
            )
    most_keys = max(versions, key=lambda version: len(version.keys))
    return replace(most_keys, columns=pa.schema(fields.values()))
