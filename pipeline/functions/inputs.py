"""Record what a function's results depend on besides its code: files, versions and settings.

Each process that has something new to say adds a note to `_run/functions/ID/`, before it publishes
the rows that the note is about. So no note is lost to a crash or to another writer.
"""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from gamesweep.pipeline.functions.loading import is_user_path
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.identity import digest

Stamp = tuple[int, int, str]
"""A file's size, time of change in nanoseconds, and SHA-256."""

_MOST_FILES = 10_000
_SYSTEM = ("/dev/", "/proc/", "/sys/", "/etc/", "/run/", "/usr/")
_NOT_SYSTEM = ("/dev/shm/", "/run/media/", "/usr/src/")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_EVENTS = frozenset({"open", "sqlite3.connect", "subprocess.Popen", "os.system", "os.rename"})
_NO_DATA = ("importlib", "linecache", "gamesweep", "numba")
"""The packages that open code and caches, and not the user's data."""


@dataclass
class Inputs:
    """All the notes about one partition."""

    facts: dict[str, str] | None = None
    """The client's versions and settings, or None if an earlier release wrote all the rows."""
    files: list[tuple[str, Stamp]] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    """The files that the function has written, which are therefore no data of its."""
    doubtful: dict[str, str] = field(default_factory=dict)
    """The files that no row is known to depend on, each with its `look_of`.

    Only a failing point has opened them, or the code names them, perhaps to a compiled library.
    """
    has_drawn: bool = False
    """Whether the function has drawn from a generator other than `rng`."""
    is_unseeded: bool = False
    """Whether some rows are from a release that did not seed those generators."""

    @classmethod
    def read(cls, folder: Folder, partition_id: str) -> Self:
        merged = cls()
        for text in folder.read(sorted(folder.files(_home(partition_id)))).values():
            with contextlib.suppress(ValueError, TypeError):
                note = cls(**json.loads(text))
                merged.facts = merged.facts if note.facts is None else note.facts
                merged.files += note.files
                merged.written += note.written
                merged.doubtful |= note.doubtful
                merged.has_drawn |= note.has_drawn
                merged.is_unseeded |= note.is_unseeded
        return merged

    def save(self, folder: Folder, partition_id: str, name: str | None = None) -> None:
        content = json.dumps(vars(self)).encode()
        folder.write({f"{_home(partition_id)}/{name or digest(content)}.json": [content]})

    def replace_notes(self, folder: Folder, partition_id: str) -> None:
        """Make this the partition's only note."""
        self.save(folder, partition_id, "run")
        others = [name for name in folder.files(_home(partition_id)) if "/run." not in name]
        with contextlib.suppress(OSError):  # A bucket may refuse deletes.
            folder.remove(others)

    def changed_files(self) -> list[str]:
        """Return the data files that differ from when they were read, of those that are here."""
        changed, written = set(), set(self.written)
        for path, (size, time, checksum) in {(path, tuple(stamp)) for path, stamp in self.files}:
            with contextlib.suppress(OSError):
                now = os.stat(path)
                if path in written or (now.st_size, now.st_mtime_ns) == (size, time):
                    continue
                if now.st_size != size or stamp_of(path)[2] != checksum:
                    changed.add(path)
        return sorted(changed)

    def changed_doubtful_files(self) -> list[str]:
        known = {*self.written, *(path for path, _ in self.files)}
        looks = {path: look_of(path) for path in self.doubtful.keys() - known}
        return sorted(path for path, look in looks.items() if look not in ("", self.doubtful[path]))

    def changed_facts(self, facts: Mapping[str, str]) -> Iterator[str]:
        """Describe each version or setting that differs from the recorded one."""
        for name in {**(self.facts or {}), **facts} if self.facts is not None else ():
            old, new = (self.facts or {}).get(name), facts.get(name)
            # A library that only one of two runs had loaded says nothing. A variable does.
            if old != new and ((old and new) or name.startswith("the environment")):
                is_plain = old and new and not new.startswith("#")
                yield f"{name} (was {old}, now {new})" if is_plain else name


def stamp_of(path: str) -> Stamp:
    with open(path, "rb") as file:
        stat, checksum = os.fstat(file.fileno()), hashlib.file_digest(file, "sha256")
    return stat.st_size, stat.st_mtime_ns, checksum.hexdigest()


def look_of(path: str) -> str:
    """Return a file's size and time of change, or "" if it is not here."""
    with contextlib.suppress(OSError):
        return f"{(stat := os.stat(path)).st_size} {stat.st_mtime_ns}"
    return ""


def _home(partition_id: str) -> str:
    return f"{layout.FUNCTIONS}/{partition_id}"


class FileWatcher:
    """Notes the files that a user's function opens, and those that it names to other programs."""

    def __init__(self, run_began: int, named_files: Iterable[str]) -> None:
        self._began, self._directory = run_began, os.getcwd()
        self._seen: set[tuple[str, bool]] = set()
        self.new: list[tuple[str, bool]] = []
        """The files first opened since the last note, and whether each was opened for writing."""
        self._doubtful = set(map(os.path.abspath, named_files))
        self._doubted = set(self._doubtful)
        self._said_drawn = False
        note = self._note

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in _EVENTS:
                note(event, arguments)

        sys.addaudithook(hook)

    def doubt_since(self, count: int) -> None:
        """Count the files read after the first `count` of `new` as doubtful: their point failed."""
        read = {entry for entry in self.new[count:] if not entry[1]}
        self.new[count:] = [entry for entry in self.new[count:] if entry not in read]
        self._seen -= read
        self._doubtful |= {path for path, _ in read} - self._doubted
        self._doubted |= {path for path, _ in read}

    def save(self, folder: Folder, partition_id: str, has_drawn: bool) -> None:
        """Add a note to the run's folder about what has happened since the last one."""
        note, new = Inputs(has_drawn=has_drawn), [*self.new, *((p, None) for p in self._doubtful)]
        self.new.clear()
        self._doubtful.clear()
        for path, is_written in new:
            with contextlib.suppress(OSError, ValueError):
                if not (os.path.isfile(path) and _may_be_data(path)):
                    continue
                # The project's folder may be moved, so a file in it goes by its relative name.
                name = path.removeprefix(os.path.join(self._directory, ""))
                if is_written:
                    note.written.append(name)
                elif os.stat(path).st_mtime_ns >= self._began:  # The run itself has made it.
                    continue
                elif is_written is None:
                    note.doubtful[name] = look_of(path)
                else:
                    note.files.append((name, stamp_of(path)))
        if note.files or note.written or note.doubtful or has_drawn > self._said_drawn:
            note.save(folder, partition_id)
            self._said_drawn = has_drawn

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        paths, is_written = arguments[:1], event == "open" and bool(arguments[2] & _WRITING)
        if event == "os.rename":
            paths, is_written = arguments[1:2], True
        elif event in ("subprocess.Popen", "os.system"):
            command = arguments[event == "subprocess.Popen"]
            words = command if isinstance(command, list | tuple) else [command]
            paths = tuple(part for word in words for part in (word, *os.fsdecode(word).split()))
        for path in paths if len(self._seen) < _MOST_FILES else ():
            if isinstance(path, str | bytes | os.PathLike):
                entry = os.path.abspath(os.fsdecode(path)), is_written
                if entry not in self._seen and _is_opened_by_the_user():
                    self._seen.add(entry)
                    self.new.append(entry)


def _is_opened_by_the_user() -> bool:
    frame: Any = sys._getframe(3)
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in _NO_DATA:
            return False
        if package not in sys.stdlib_module_names:
            return True
        frame = frame.f_back
    return True


def _may_be_data(path: str) -> bool:
    """Tell a user's file from those of the system, of libraries, and of settings in the home."""
    in_settings = path.startswith(str(Path.home() / "_")[:-1] + ".")
    is_program = os.path.realpath(path) == os.path.realpath(sys.executable)
    is_system = path.startswith(_SYSTEM) and not path.startswith(_NOT_SYSTEM)
    return not (is_system or in_settings or is_program) and is_user_path(path)
