"""Save and load the results of a grid refinement in batches, so that it can resume.

A refinement solves its points in rounds, each chosen from the results before it. A batch is some
consecutive points of a round, which one task solves and saves as a checkpoint. It is named by its
round and its range, so a resumed run may split a round differently and still use every saved batch.
"""

import hashlib
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Checkpoints

_LAYOUT = "Arrow streams of a refinement's rows, one for each table"
_SECONDS = b"seconds"
_LONGEST_WAIT = 65
"""NFS may take a minute to show a file that another machine has written."""


class Batch(NamedTuple):
    round: str
    """The checksum that identifies the refinement pass that these points belong to."""
    start: int
    stop: int

    @property
    def name(self) -> str:
        return f"{self.round}-{self.start}-{self.stop}"

    @property
    def size(self) -> int:
        return self.stop - self.start


def round_name(points: np.ndarray, solved_before: int) -> str:
    """Return a checksum of one refinement pass's points, so saved rows are reused only for them."""
    content = np.append(points, solved_before).astype("<i8").tobytes()
    return hashlib.sha256(content).hexdigest()[:16]


def saved(names: Collection[str]) -> list[Batch]:
    """Return the batches that have a checkpoint of one of these names."""
    parts = (name.split("-") for name in sorted(names))
    return [Batch(round_, int(start), int(stop)) for round_, start, stop in parts]


def saved_ends(names: Collection[str]) -> dict[str, dict[int, int]]:
    """Parse checkpoint names into `{refinement pass: {start: stop}}`, the ranges already solved."""
    ends: dict[str, dict[int, int]] = {}
    for round_, start, stop in saved(names):
        ends.setdefault(round_, {})[start] = stop
    return ends


def cover(
    round_: str, start: int, stop: int, size: int, saved: Mapping[int, int]
) -> Iterator[Batch]:
    """Split a range of points into batches: the `saved` ones, and new ones of at most `size`."""
    for boundary in sorted({*saved, stop}):
        while start < boundary:
            end = saved.get(start, min(start + size, boundary))
            yield Batch(round_, start, end)
            start = end


def save_rows(
    checkpoints: Checkpoints, batch: Batch, tables: Sequence[pa.Table], seconds: float
) -> None:
    sink = pa.BufferOutputStream()
    for table in tables:
        timed = table.replace_schema_metadata({_SECONDS: str(seconds)})
        with pa.ipc.new_stream(sink, timed.schema) as stream:
            stream.write_table(timed)
    checkpoints.save(batch.name, np.frombuffer(sink.getvalue(), np.uint8), _LAYOUT)


def load_rows(checkpoints: Checkpoints, batch: Batch) -> tuple[list[pa.Table], float]:
    """Load the saved result tables of a batch of points, and the seconds that solving it took."""
    source, tables = pa.BufferReader(pa.py_buffer(checkpoints.load(batch.name, _LAYOUT))), []
    while source.tell() < source.size():
        tables.append(pa.ipc.open_stream(source).read_all())
    seconds = float(tables[0].schema.metadata[_SECONDS])
    return [table.replace_schema_metadata() for table in tables], seconds


def wait_for(checkpoints: Checkpoints, batches: Sequence[Batch]) -> None:
    """Wait until the checkpoints that workers have saved can be seen from this machine."""
    deadline, names = time.monotonic() + _LONGEST_WAIT, {batch.name for batch in batches}
    while names and not names <= checkpoints.names() and time.monotonic() < deadline:
        time.sleep(0.1)
