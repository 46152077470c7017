"""Store settings that are too large for the record, such as a user's own points.

The record holds the digest of each such *attachment*, and `_run/inputs` holds its bytes.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gamesweep.pipeline.plan import Attachment
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.errors import InputError

_ATTACHMENT = "attachment"


def as_json(settings: Any) -> Any:
    """Convert settings to JSON values, replacing each large `Attachment` by its digest."""

    def plain(value: object) -> object:
        return {_ATTACHMENT: value.digest} if isinstance(value, Attachment) else str(value)

    return json.loads(json.dumps(settings, default=plain))


def attachments_in(settings: Any) -> Iterator[Attachment]:
    if isinstance(settings, Attachment):
        yield settings
    else:
        for value in _nested(settings):
            yield from attachments_in(value)


def attached_files(settings: Any) -> list[str]:
    """Return the files under `_run/inputs` that a run's saved settings refer to by digest."""
    if isinstance(settings, Mapping) and set(settings) == {_ATTACHMENT}:
        return [f"{layout.INPUTS}/{settings[_ATTACHMENT]}"]
    return [name for value in _nested(settings) for name in attached_files(value)]


def read_attachment(folder: Folder, name: str) -> Attachment | None:
    """Read a large setting saved in `_run/inputs`. Return None if it is missing or damaged."""
    attachment = Attachment(folder.read([name]).get(name, b""))
    return attachment if name.endswith(attachment.digest) else None


def with_attachments(folder: Folder, settings: Any) -> Any:
    """Return a run's saved settings, with each file digest replaced by that file's contents."""
    if not attached_files(settings):
        return settings
    if isinstance(settings, list):
        return [with_attachments(folder, value) for value in settings]
    if set(settings) != {_ATTACHMENT}:
        return {key: with_attachments(folder, value) for key, value in settings.items()}
    if attachment := read_attachment(folder, *attached_files(settings)):
        return attachment
    raise InputError("A file of points that the run saved in _run/inputs is missing or damaged.")


def _nested(settings: Any) -> Iterable[Any]:
    """Return the values of a mapping, or the items of a list of mappings, and otherwise nothing."""
    if isinstance(settings, Mapping):
        return settings.values()
    is_tables = isinstance(settings, list) and settings and isinstance(settings[0], Mapping)
    return settings if is_tables else ()
