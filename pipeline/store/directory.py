"""A run's folder on a disk. Files are written under `_run/staging`, flushed, and renamed."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Content, FileInfo, is_ignored

_ABSENT = (FileNotFoundError, NotADirectoryError)
_WINDOWS = os.name == "nt"


@dataclass(frozen=True)
class Directory:
    root: Path

    def __str__(self) -> str:
        return str(self.root)

    def path(self, name: str) -> str:
        return (self.root / name).as_posix()

    def has_plain_path(self) -> bool:
        # DuckDB and Arrow take only UTF-8, and DuckDB reads these characters as a pattern.
        return self.path("").isprintable() and not re.search(r"[*?\[\\]", self.path(""))

    def identity(self) -> list[str]:
        """Return the folder's path and inode number, which tell it from a copy of itself.

        Another machine may see one of the two differently, but seldom both.
        """
        return [str(self.root), str(self.root.stat().st_ino)]

    def children(self) -> list[str]:
        return sorted(entry.name for entry in self._entries(""))

    def files(self, under: str, ignored: bool = False) -> dict[str, FileInfo]:
        return dict(self._walk(under, ignored))

    def exists(self, name: str) -> bool:
        """Return whether a file exists. `Path.is_file` would hide a disk failure as False."""
        with contextlib.suppress(OSError):
            return bool((self.root / name).stat())
        # NFS remembers a file's absence, and its old handle, until the folder is opened again.
        with contextlib.suppress(*_ABSENT):
            for folder in reversed(Path(name).parents):
                os.scandir(self.root / folder).close()
            return bool((self.root / name).stat())
        return False

    def open(self, name: str) -> BinaryIO:
        return (self.root / name).open("rb")

    def read_range(self, name: str, start: int, stop: int) -> bytes:
        with self.open(name) as file:
            file.seek(start)
            return file.read(stop - start)

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        contents = {}
        for name in names:
            with contextlib.suppress(*_ABSENT):
                contents[name] = (self.root / name).read_bytes()
        return contents

    def write(self, files: Mapping[str, Content], durable: bool = True) -> None:
        staging = self.root / layout.STAGING
        _make_folder(staging)
        moves = [(staging / uuid.uuid4().hex, self.root / name) for name in files]
        try:
            for (staged, _), content in zip(moves, files.values(), strict=True):
                _write(staged, content, durable)
            for batch in (moves[:-1], moves[-1:]):
                for staged, path in batch:
                    _make_folder(path.parent)
                    _retry_while_open(staged.replace, path)
                if durable:
                    _flush_folders(path for _, path in batch)
        except BaseException:
            for staged, _ in moves:
                staged.unlink(missing_ok=True)
            raise

    def flush(self, names: Sequence[str]) -> None:
        for name in names:
            with contextlib.suppress(FileNotFoundError), (self.root / name).open("rb+") as file:
                os.fsync(file.fileno())
        _flush_folders(self.root / name for name in names)

    def remove(self, names: Sequence[str]) -> None:
        for name in names:
            _retry_while_open((self.root / name).unlink, missing_ok=True)
        _flush_folders(self.root / name for name in names)

    def remove_tree(self, under: str) -> None:
        self.remove(list(self.files(under)))
        for folder, _, _ in os.walk(self.root / under, topdown=False):
            if not is_ignored(Path(folder).relative_to(self.root).as_posix()):
                with contextlib.suppress(OSError):  # It still holds ignored files.
                    os.rmdir(folder)

    def free_space(self) -> int | None:
        nearest = next(path for path in (self.root, *self.root.parents) if path.exists())
        return shutil.disk_usage(nearest).free

    def _entries(self, under: str, ignored: bool = False) -> list[os.DirEntry[str]]:
        with contextlib.suppress(*_ABSENT):
            return [e for e in os.scandir(self.root / under) if ignored or not is_ignored(e.name)]
        return []

    def _walk(self, under: str, ignored: bool) -> Iterator[tuple[str, FileInfo]]:
        for entry in self._entries(under, ignored):
            name = f"{under}/{entry.name}"
            if entry.is_dir():
                yield from self._walk(name, ignored)
                continue
            with contextlib.suppress(FileNotFoundError):  # a running sweep removes files
                stat = entry.stat()
                yield name, FileInfo(stat.st_size, stat.st_mtime)


def _write(path: Path, content: Content, durable: bool) -> None:
    with path.open("wb") as file:
        file.writelines(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush_folders([folder])


def _flush_folders(paths: Iterable[Path]) -> None:
    """Flush the parent directories of the paths, which makes the files' names durable."""
    for folder in {path.parent for path in paths}:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
        except (PermissionError, *_ABSENT):  # Windows cannot open a directory.
            continue
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network shares cannot.
                raise
        finally:
            os.close(descriptor)


def _retry_while_open(change: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Call `change`, and retry on Windows, which cannot replace or remove a file that is open."""
    for pause in (0.01, 0.1, 1, 4) if _WINDOWS else ():
        with contextlib.suppress(PermissionError):
            return change(*arguments, **options)
        time.sleep(pause)
    return change(*arguments, **options)
