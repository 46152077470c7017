"""What a config changes in a folder: found without writing, then applied under the lease."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.errors import RecordError
from pipeline.store import layout
from pipeline.store.folder import Folder
from pipeline.store.receipts import Stock, table_files, take_stock
from pipeline.store.record import (
    Record,
    RecordedPartition,
    current_versions,
    read_record,
    write_record,
)
from solvers.errors import InputError

_SHOWN = 6
_WIDTH = 100


@dataclass(frozen=True)
class Changes:
    wanted: Sequence[Stock]
    """The config's partitions, in its order, with what the folder already holds of them."""
    kept: Sequence[RecordedPartition]
    """Those of earlier configs, which are left alone."""
    replaced: Sequence[RecordedPartition]


def find_changes(folder: Folder, wanted: Sequence[RecordedPartition], overwrite: bool) -> Changes:
    """Refuses, with `InputError`, whatever would lose a file without leave."""
    recorded = _recorded(folder, wanted)
    files = table_files(folder, (t for p in [*wanted, *recorded.values()] for t in p.tables))
    by_folder: dict[str, list[str]] = {}
    for name in files:
        by_folder.setdefault(name.rpartition("/")[0], []).append(name)

    def present(partition: RecordedPartition) -> list[str]:
        homes = (layout.partition_folder(table, partition.keys) for table in partition.tables)
        return [name for home in homes for name in by_folder.get(home, []) if partition.owns(name)]

    # A partition of which nothing was computed is no loss, and is forgotten.
    begun = {
        name: old
        for name, old in recorded.items()
        if present(old) or folder.files(f"{layout.CHECKPOINTS}/{old.id}")
    }
    differing = [(begun[new.name], new) for new in wanted if begun.get(new.name, new) != new]
    if differing and not overwrite:
        raise InputError(_refusal(folder, differing))
    for new in wanted:
        for name in present(new):
            if not (new.name in recorded and recorded[new.name].owns(name)):
                raise InputError(
                    f"{name} in {folder} is not this run's, and the run would write over it. "
                    "Move it away, or choose another --out."
                )
    names = {new.name for new in wanted}
    kept = [old for old in begun.values() if old.name not in names]
    return Changes(take_stock(folder, wanted), kept, [old for old, _ in differing])


def apply_changes(folder: Folder, changes: Changes, name: str, config: Mapping[str, Any]) -> None:
    """Ready the folder. In this order, a kill leaves no file under the wrong settings."""
    folder.remove(list(folder.files(layout.STAGING)))
    for old in changes.replaced:
        folder.remove_tree(f"{layout.RECEIPTS}/{old.id}")
        folder.remove([file for file in table_files(folder, old.tables) if old.owns(file)])
        folder.remove_tree(f"{layout.CHECKPOINTS}/{old.id}")
    partitions = [*changes.kept, *(stock.partition for stock in changes.wanted)]
    for forgotten in _receipted(folder) - {partition.id for partition in partitions}:
        folder.remove_tree(f"{layout.RECEIPTS}/{forgotten}")
    write_record(folder, Record(name, config, current_versions(), {p.name: p for p in partitions}))
    checkpointed = {file.rpartition("/")[0] for file in folder.files(layout.CHECKPOINTS)}
    for stock in changes.wanted:
        entry = stock.partition
        for part, damages in stock.damaged.items():
            folder.remove([damage.file for damage in damages])
            folder.remove([layout.damage_mark(entry.id, part), layout.receipt(entry.id, part)])
        for under in checkpointed & {layout.checkpoints(entry.id, p) for p in stock.finished}:
            folder.remove_tree(under)


def _recorded(folder: Folder, wanted: Sequence[RecordedPartition]) -> dict[str, RecordedPartition]:
    if not folder.exists(layout.RECORD) and not folder.files(layout.RECEIPTS):
        # A run that was killed before its record was written leaves `_run` alone.
        if others := [name for name in folder.children() if name != layout.RUN]:
            raise InputError(
                f"{folder} is not empty (it holds {others[0]}) and is not a run's folder. "
                "Choose a new or empty one with --out."
            )
        return {}
    try:
        return dict(read_record(folder).partitions)
    except RecordError:
        # Receipts are filed by their settings, so they show whether this is the same config.
        if _receipted(folder) <= {partition.id for partition in wanted}:
            return {partition.name: partition for partition in wanted}
        raise RecordError(
            f"{layout.RECORD} in {folder} is missing or damaged, and the folder holds results "
            "that this config does not name. Run a config that names them all, or choose another "
            "--out."
        ) from None


def _receipted(folder: Folder) -> set[str]:
    return {name.split("/")[2] for name in folder.files(layout.RECEIPTS)}


def _refusal(folder: Folder, pairs: Sequence[tuple[RecordedPartition, RecordedPartition]]) -> str:
    lines = [f"{folder} holds results with other settings:"]
    for old, new in pairs[:_SHOWN]:
        lines += [f"  {old.name}", *(f"    {line}" for line in _differences(old, new))]
    if len(pairs) > _SHOWN:
        lines.append(f"  and {len(pairs) - _SHOWN} more")
    return "\n".join([*lines, "Choose another --out, or replace just these with --overwrite."])


def _differences(old: RecordedPartition, new: RecordedPartition) -> Iterator[str]:
    for key in dict.fromkeys([*old.settings, *new.settings]):
        before, after = old.settings.get(key), new.settings.get(key)
        if before != after:
            yield f"{key}: {_contrast(before, after)}"
    if old.version != new.version:
        yield f"version of the solver's results: was {old.version}, now {new.version}"
    elif old.settings == new.settings:
        yield f"files: were {old.parts} of {old.tables}, now {new.parts} of {new.tables}"


def _contrast(before: object, after: object) -> str:
    texts = ["not set" if value is None else json.dumps(value) for value in (before, after)]
    if max(map(len, texts)) > _WIDTH:
        same = next((i for i, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
        start = max(0, same - _WIDTH // 4)
        texts = [
            "..." * (start > 0)
            + text[start : start + _WIDTH]
            + "..." * (len(text) > start + _WIDTH)
            for text in texts
        ]
    return f"was {texts[0]}, now {texts[1]}"
