"""Read and write `_run/record.json`, which holds the settings of the results in a run's folder."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gamesweep.pipeline.errors import RecordError
from gamesweep.pipeline.merging import merge, sections_of
from gamesweep.pipeline.plan import Games, Partition
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.attachments import as_json, with_attachments
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.errors import InputError

FORMAT_VERSION = 4
"""The newest folder format that can be read. A run that writes files upgrades its folder to it."""
_LIBRARIES = ("gamesweep", "numpy", "numba", "scipy", "pyarrow", "dask", "distributed")


@dataclass(frozen=True)
class RecordedPartition:
    name: str
    keys: Mapping[str, str | int]
    tables: list[str]
    settings: Mapping[str, Any]
    version: int
    parts: int
    sequence: str | None = None
    """A checksum of the sample that SciPy drew, so that a different sample is never appended."""
    grown_from: str | None = None
    """The id that these results had before more points were added. Their receipts stay under it."""

    @classmethod
    def of(cls, partition: Partition, keys: list[str] | None = None) -> RecordedPartition:
        """Return what the run's record stores about a partition: its name, settings and tables.

        `keys` names the partition keys of its tables, if the folder has those tables already.
        """
        names = partition.tables[0].keys.names if keys is None else keys
        return cls(
            partition.name,
            {key: partition.keys[key] for key in names},
            [table.name for table in partition.tables],
            as_json(partition.settings),
            partition.version,
            partition.parts,
            partition.sequence,
        )

    @functools.cached_property
    def id(self) -> str:
        return self.grown_from or _digest(self.as_dict())

    @property
    def is_from_function(self) -> bool:
        return "version" in self.settings

    @property
    def counts_points(self) -> bool:
        """Whether `parts` counts points, as for a function's sweep that is not refined."""
        return self.is_from_function and "refine" not in self.settings

    def files(self, part: int) -> dict[str, str]:
        """Return the path of the Parquet file with this part number, by the name of each table."""
        return {table: layout.table_file(table, self.keys, part) for table in self.tables}

    def owns(self, name: str) -> bool:
        part = layout.part_of(name)
        return part is not None and part < self.parts and name in self.files(part).values()

    def shares_folder_with(self, partition: Partition) -> bool:
        """Tell whether `partition` would write its files into this entry's directory."""
        table = partition.tables[0]
        return table.name in self.tables and {**table.added_keys, **self.keys} == partition.keys

    def replan(self, folder: Folder, games: Games) -> Partition | None:
        """Rebuild a partition from its saved settings. Return None if its files would now differ.

        A setting that a later release added takes its default, so the partition still counts as the
        same.
        """
        if not (section := games.owner(self.tables[0])):
            return None
        with contextlib.suppress(InputError):
            pieces = [
                next(filter(self.shares_folder_with, games[section].plan(settings)), None)
                for settings in sections_of(with_attachments(folder, self.settings))
            ]
            if all(pieces):
                partition = functools.reduce(merge, filter(None, pieces))
                tables = [table.name for table in partition.tables]
                files = tables, partition.version, partition.parts, partition.sequence
                if files == (self.tables, self.version, self.parts, self.sequence):
                    return partition
        return None

    def grown_to(self, partition: Partition) -> RecordedPartition:
        """Return this record entry updated for a sweep that adds more points, keeping its id."""
        entry = RecordedPartition.of(partition)
        return dataclasses.replace(entry, keys=self.keys, grown_from=self.id)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields that are not None, so that adding an optional field changes no hash."""
        return {key: value for key, value in dataclasses.asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Attempt:
    """The outcome, timings and progress of one `gamesweep run` command on a folder."""

    started: str
    """When the command started, in ISO 8601 and UTC."""
    outcome: str = "running"
    """`running`, `finished`, `interrupted`, `failed`, or `killed` if it ended without a record."""
    seconds: float = 0.0
    """The wall time, including the cluster's start and shutdown."""
    task_seconds: float = 0.0
    """The wall time from the start of the first task to the end of the last."""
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
    """The partitions of the latest config and of earlier ones, by name."""
    format_version: int = FORMAT_VERSION
    cluster: Mapping[str, Any] | None = None
    """The latest config's `[cluster]` section, which `gamesweep run FOLDER` uses."""
    stamps: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """A random text for each partition, by name, which is drawn anew when it is overwritten."""
    attempts: tuple[Attempt, ...] = ()


def current_versions() -> dict[str, str]:
    import importlib.metadata
    import platform

    versions = {library: importlib.metadata.version(library) for library in _LIBRARIES}
    return versions | {"python": platform.python_version()}


def write_record(folder: Folder, record: Record) -> None:
    partitions = {name: entry.as_dict() for name, entry in record.partitions.items()}
    body = as_json(vars(record) | {"partitions": partitions})
    del body["attempts"]
    content = [json.dumps(body | {"checksum": _digest(body)}).encode()]
    folder.write({layout.BACKUP: content, layout.RECORD: content})


def read_record(folder: Folder, file: str = layout.RECORD) -> Record:
    """Read and validate the settings saved in a run's folder. `attempts` is left empty."""
    text = folder.read([file]).get(file)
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
            f"{file} in {folder} is {'missing' if text is None else 'damaged'}. "
            "Repeat any `gamesweep run` that made the folder, which writes it again."
        )
    partitions = {name: RecordedPartition(**entry) for name, entry in body["partitions"].items()}
    fields = body["name"], body["config"], body["versions"], partitions
    return Record(*fields, body["format_version"], body.get("cluster"), body.get("stamps", {}))


def salvage_record(folder: Folder) -> Record:
    """Read the settings saved in a run's folder, from the backup if the main file is damaged.

    Releases of format 1 do not update the backup. If the receipts show that it is out of date,
    only its partitions that have receipts are kept.
    """
    try:
        return read_record(folder)
    except RecordError:
        if not folder.exists(layout.BACKUP):
            raise
    backup, receipted = read_record(folder, layout.BACKUP), receipted_ids(folder)
    if receipted <= {entry.id for entry in backup.partitions.values()}:
        return backup
    confirmed = {name: entry for name, entry in backup.partitions.items() if entry.id in receipted}
    return dataclasses.replace(backup, partitions=confirmed)


def receipted_ids(folder: Folder) -> set[str]:
    return {name.split("/")[2] for name in folder.files(layout.RECEIPTS)}


def _digest(body: object) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:16]
