"""Describe how the settings of a folder's partitions differ from those of a config."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gamesweep.pipeline.merging import DESIGNS, SECTIONS, sections_of
from gamesweep.pipeline.store.attachments import attached_files
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.record import RecordedPartition

_SHOWN = 6
_VALUES = 5


def refusal(folder: Folder, pairs: Sequence[tuple[RecordedPartition, RecordedPartition]]) -> str:
    """Return the error message that lists how a config differs from a folder's saved settings."""
    lines = [f"{folder} holds results with other settings:"]
    for old, new in pairs[:_SHOWN]:
        lines += [f"  {old.name}", *(f"    {line}" for line in _differences(old, new))]
    if len(pairs) > _SHOWN:
        lines.append(f"  and {len(pairs) - _SHOWN} more")
    return "\n".join(
        [*lines, "Choose another --out, or replace these partitions with --overwrite."]
    )


def _differences(old: RecordedPartition, new: RecordedPartition) -> Iterator[str]:
    # A partition that has grown is best described by its latest settings.
    was, now = dict(old.settings), dict(new.settings)
    if old.grown_from and not {SECTIONS, DESIGNS} & set(now):
        was = _last_design(sections_of(was)[-1])
    for key in dict.fromkeys([*(was := _flat(was)), *(now := _flat(now))]):
        if was.get(key) != now.get(key):
            yield f"{key}: {_contrast(was.get(key), now.get(key))}"
    if old.version != new.version:
        yield f"version of the solver's results: was {old.version}, now {new.version}"
    elif was == now and old.sequence != new.sequence:
        yield (
            "sample: this version of SciPy draws different points from the version that began "
            "the run. To resume, install the versions of SciPy and NumPy that began it"
        )
    elif was == now:
        yield f"files: were {old.parts} of {old.tables}, now {new.parts} of {new.tables}"


def _last_design(settings: Mapping[str, Any]) -> dict[str, Any]:
    others = {key: value for key, value in settings.items() if key != DESIGNS}
    return {**settings.get(DESIGNS, [{}])[-1], **others}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Give each axis of a function, and each key of each of several sections, a key of its own."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if key in (SECTIONS, DESIGNS):
            for number, each in enumerate(value, 1):
                flat |= _flat(each, f"{prefix}section {number}: " * (len(value) > 1))
        elif key == "axes" and isinstance(value, list):
            flat |= {f"{prefix}axes.{name}": axis for name, axis in value}
        else:
            flat[prefix + key] = value
    return flat


def _contrast(before: Any, after: Any) -> str:
    if attached_files(before) and attached_files(after):
        return "the table lacks a row that the folder has, or has other columns or another order"
    if isinstance(before, list) and isinstance(after, list) and len(before + after) > 2 * _VALUES:
        old, new = set(map(json.dumps, before)), set(map(json.dumps, after))
        lost = [value for value in before if json.dumps(value) not in new]
        gained = [value for value in after if json.dumps(value) not in old]
        changes = {"lacks": lost, "adds": gained}
        return " and ".join(f"now {verb} {_spelt(v)}" for verb, v in changes.items() if v)
    return f"was {_spelt(before)}, now {_spelt(after)}"


def _spelt(value: Any) -> str:
    if attached_files(value):
        return "a table of points"
    if isinstance(value, list) and len(value) > _VALUES:
        return f"{json.dumps(value[:_VALUES])} and {len(value) - _VALUES:,} more"
    return "not set" if value is None else json.dumps(value)
