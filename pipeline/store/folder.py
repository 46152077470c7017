"""A run's folder, on a disk or in a bucket. A file appears in it whole or not at all."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Protocol

from pipeline.store import layout
from solvers.errors import InputError

if TYPE_CHECKING:
    import pyarrow.fs

Content = Sequence[Any]
"""A file's bytes, as buffers to be written one after another."""


class Entry(NamedTuple):
    size: int
    modified: float


class Folder(Protocol):
    """Every failure is an `OSError`. It travels to the workers, so it holds no secret."""

    def path(self, name: str) -> str:
        """The name as `arrow_filesystem` knows it."""

    def arrow_filesystem(self) -> pyarrow.fs.FileSystem: ...

    def children(self) -> list[str]:
        """The names at the top, of files and folders alike."""

    def files(self, under: str) -> dict[str, Entry]:
        """The files at any depth of a folder, which need not exist."""

    def exists(self, name: str) -> bool: ...

    def open(self, name: str) -> BinaryIO: ...

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        """The contents of small files. Those that are missing are left out."""

    def write(self, files: Mapping[str, Content], durable: bool = True) -> None:
        """Publish the files in the order given. If durable, they outlast a power cut."""

    def flush(self, names: Sequence[str]) -> None:
        """Make files durable that were not written so."""

    def remove(self, names: Sequence[str]) -> None:
        """Remove those of the files that exist."""

    def remove_tree(self, under: str) -> None: ...

    def free_space(self) -> int | None: ...


def locate(out: str | os.PathLike[str]) -> Folder:
    """The folder that a user's path or URL names. Nothing is read or created."""
    text = os.fspath(out)
    if re.match(r"[A-Za-z][\w+.-]+://", text):
        scheme, _, rest = text.partition("://")
        if scheme.lower() == "s3":
            from pipeline.store.bucket import Bucket

            return Bucket.parse(rest)
        if scheme.lower() != "file":
            raise InputError(f"A run cannot lie at {scheme}://. Give a folder or s3://BUCKET/PATH.")
        text = rest
    if not text.strip() or "\0" in text:
        raise InputError(f"{text!r} is no name for a folder. Give one such as outputs/demo.")
    root = Path(os.path.realpath(os.path.expanduser(text)))
    for path in (root, *root.parents):
        if os.path.isfile(path):
            raise InputError(f"{path} is a file, where a folder is needed.")
    return Directory(root)


def refuse_inside_runs(place: Folder | Path, *known_runs: str) -> None:
    """Keep other output out of the tables and `_run` of any run on disk, and of the known ones."""
    from pipeline.sweeps import TABLES

    above = Path(str(place)).parents
    on_disk = [
        path for path in above if path.is_absolute() and os.path.isfile(path / layout.RECORD)
    ]
    for run in (*known_runs, *on_disk):
        if f"{place}/".startswith(tuple(f"{run}/{name}/" for name in (*TABLES, layout.RUN))):
            raise InputError(
                f"{place} lies among the run's own files in {run}. Give another place."
            )


@dataclass(frozen=True)
class Directory:
    """A folder on a disk. Files are written under `_run/staging`, then renamed."""

    root: Path

    def __str__(self) -> str:
        return str(self.root)

    def path(self, name: str) -> str:
        return (self.root / name).as_posix()

    def arrow_filesystem(self) -> pyarrow.fs.FileSystem:
        import pyarrow.fs

        return pyarrow.fs.LocalFileSystem()

    def children(self) -> list[str]:
        return sorted(os.listdir(self.root)) if self.root.exists() else []

    def files(self, under: str) -> dict[str, Entry]:
        return dict(self._walk(under))

    def _walk(self, under: str) -> Iterator[tuple[str, Entry]]:
        try:
            entries = list(os.scandir(self.root / under))
        except (FileNotFoundError, NotADirectoryError):
            return
        for entry in entries:
            name = f"{under}/{entry.name}"
            if entry.is_dir():
                yield from self._walk(name)
                continue
            with contextlib.suppress(FileNotFoundError):  # a running sweep removes files
                stat = entry.stat()
                yield name, Entry(stat.st_size, stat.st_mtime)

    def exists(self, name: str) -> bool:
        return (self.root / name).is_file()

    def open(self, name: str) -> BinaryIO:
        return (self.root / name).open("rb")

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        contents = {}
        for name in names:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                contents[name] = (self.root / name).read_bytes()
        return contents

    def write(self, files: Mapping[str, Content], durable: bool = True) -> None:
        staging = self.root / layout.STAGING
        staging.mkdir(parents=True, exist_ok=True)
        staged = {name: staging / uuid.uuid4().hex for name in files}
        try:
            for name, content in files.items():
                _write(staged[name], content, durable)
            for name in files:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                staged[name].replace(self.root / name)
        except BaseException:
            for path in staged.values():
                path.unlink(missing_ok=True)
            raise

    def flush(self, names: Sequence[str]) -> None:
        for name in names:
            with contextlib.suppress(FileNotFoundError), (self.root / name).open("rb+") as file:
                os.fsync(file.fileno())

    def remove(self, names: Sequence[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)

    def remove_tree(self, under: str) -> None:
        shutil.rmtree(self.root / under, ignore_errors=True)

    def free_space(self) -> int | None:
        nearest = next(path for path in (self.root, *self.root.parents) if path.exists())
        return shutil.disk_usage(nearest).free


def _write(path: Path, content: Content, durable: bool) -> None:
    with path.open("wb") as file:
        file.writelines(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())
