"""Describe how the settings of a folder's partitions differ from those of a config."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gamesweep.pipeline.merging import DESIGNS, SECTIONS, sections_of
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.record import RecordedPartition

_SHOWN = 6
_WIDTH = 100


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
    was, now = old.settings, new.settings
    if old.grown_from and not {SECTIONS, DESIGNS} & set(now):
        was = _last_design(sections_of(was)[-1])
    for key in dict.fromkeys([*was, *now]):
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


def _last_design(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    others = {key: value for key, value in settings.items() if key != DESIGNS}
    return {**settings.get(DESIGNS, [{}])[-1], **others}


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
