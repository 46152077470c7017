"""The run's record: what was asked for. What has been finished is in the receipts."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pipeline.errors import RecordError
from pipeline.store import layout
from solvers.errors import InputError

if TYPE_CHECKING:
    from pipeline.plan import Partition
    from pipeline.store.folder import Folder

FORMAT_VERSION = 1
_LIBRARIES = ("gamesweep", "numpy", "numba", "scipy", "pyarrow", "dask", "distributed")


@dataclass(frozen=True)
class RecordedPartition:
    name: str
    keys: Mapping[str, str | int]
    tables: list[str]
    settings: Mapping[str, Any]
    version: int
    parts: int

    @classmethod
    def of(cls, partition: Partition) -> RecordedPartition:
        return cls(
            partition.name,
            {key: partition.keys[key] for key in partition.tables[0].keys.names},
            [table.name for table in partition.tables],
            json.loads(json.dumps(partition.settings)),
            partition.version,
            partition.parts,
        )

    @functools.cached_property
    def id(self) -> str:
        return _digest(dataclasses.asdict(self))

    def files(self, part: int) -> dict[str, str]:
        """The name of the part's file in each table."""
        return {table: layout.table_file(table, self.keys, part) for table in self.tables}

    def owns(self, name: str) -> bool:
        part = layout.part_of(name)
        return part is not None and part < self.parts and name in self.files(part).values()


@dataclass(frozen=True)
class Attempt:
    """One `run` command on the folder."""

    started: str
    """ISO 8601, in UTC."""
    outcome: str = "running"
    """`running`, `finished`, `interrupted`, `failed`, or `killed` if it could not say."""
    seconds: float = 0.0
    """In all, with the cluster's start and end."""
    task_seconds: float = 0.0
    """From the first task to the last."""
    tasks: int = 0
    cores: int = 0
    progress: float = 0.0
    """The share of the config's work that was done, by this attempt and those before."""
    seconds_left: float | None = None


@dataclass(frozen=True)
class Record:
    name: str
    config: Mapping[str, Any]
    """The sections of the latest config that was run here."""
    versions: Mapping[str, str]
    partitions: Mapping[str, RecordedPartition]
    """By name: those of the latest config, and those that earlier ones left."""
    attempts: tuple[Attempt, ...] = ()
    format_version: int = FORMAT_VERSION


def current_versions() -> dict[str, str]:
    import importlib.metadata
    import platform

    versions = {library: importlib.metadata.version(library) for library in _LIBRARIES}
    return versions | {"python": platform.python_version()}


def write_record(folder: Folder, record: Record) -> None:
    body = dataclasses.asdict(record)
    del body["attempts"]
    body = json.loads(json.dumps(body, default=str))
    folder.write({layout.RECORD: [json.dumps(body | {"checksum": _digest(body)}).encode()]})


def read_record(folder: Folder) -> Record:
    """The record without its attempts, which have files of their own."""
    text = folder.read([layout.RECORD]).get(layout.RECORD)
    if text is None and not folder.files(layout.RECEIPTS):
        raise InputError(f"{folder} holds no run. Give the --out of a `gamesweep run`.")
    try:
        body = json.loads(text or "")
        newer = body["format_version"] > FORMAT_VERSION
        intact = newer or body.pop("checksum") == _digest(body)
    except (ValueError, KeyError, TypeError):
        newer = intact = False
    if newer:
        raise InputError(
            f"{folder} has format version {body['format_version']}, which is newer than the "
            f"version {FORMAT_VERSION} that this gamesweep reads. Upgrade gamesweep."
        )
    if not intact:
        raise RecordError(
            f"{layout.RECORD} in {folder} is {'missing' if text is None else 'damaged'}. "
            "Repeat the `gamesweep run` that made the folder, which writes it again."
        )
    partitions = {name: RecordedPartition(**entry) for name, entry in body["partitions"].items()}
    return Record(body["name"], body["config"], body["versions"], partitions)


def _digest(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:16]
