"""Save and load NumPy arrays in a run's folder: checkpoints, and arrays kept as results.

A file is a `.npy` array, followed by a JSON *stamp*, the stamp's length, and a CRC-32 of all three.
The stamp names the partition, the part and the array, and holds the game's description of the array
and a checksum of the code that wrote it. A stale file is therefore recognised without a version
number that someone must remember to raise.
"""

import io
import json
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

import numpy as np
from numpy.lib import format as npy

from gamesweep.pipeline.errors import CheckpointError, ForeignCheckpointError
from gamesweep.pipeline.store.folder import Folder

_SUFFIX = ".npy"
_WORD = struct.Struct("<I")
_PREAMBLE = 10
"""Bytes at the start of a `.npy` file: the magic string, the version and the header's length."""


@dataclass(frozen=True)
class StoredCheckpoints:
    folder: Folder
    under: str
    """The arrays' directory. Its path identifies the partition, the part and the source code."""
    partition: str

    def save(self, name: str, array: np.ndarray, about: str = "") -> None:
        array = np.asarray(array, order="C")
        header = io.BytesIO()
        npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
        content: list[bytes | memoryview] = [
            header.getvalue(),
            array.reshape(-1).view(np.uint8).data,
        ]
        stamp = json.dumps(self._stamp(name, about)).encode()
        content += [stamp, _WORD.pack(len(stamp))]
        crc32 = 0
        for piece in content:
            crc32 = zlib.crc32(piece, crc32)
        # Waiting for the disk here would leave a core idle, so `remove` flushes the files instead.
        self.folder.write({self._file(name): [*content, _WORD.pack(crc32)]}, durable=False)

    def load(self, name: str, about: str = "") -> np.ndarray:
        file = self._file(name)
        if not self.folder.exists(file):
            raise CheckpointError(f"The checkpoint {file} is missing.")
        if not (found := _read(self.folder, file)):
            self.folder.remove([file])
            raise CheckpointError(f"The checkpoint {file} was damaged, and is removed.")
        array, stamp = found
        if stamp != self._stamp(name, about):
            raise ForeignCheckpointError(
                f"The checkpoint {file} belongs to another game, prize set or layout."
            )
        return array

    def names(self) -> set[str]:
        return {name_of(file) for file in self.sizes()}

    def sizes(self) -> dict[str, int]:
        """Return the size in bytes of each array's file, by the file's name."""
        files = self.folder.files(self.under).items()
        return {file: entry.size for file, entry in files if file.endswith(_SUFFIX)}

    def remove(self, names: Sequence[str]) -> None:
        """Remove the named arrays, after flushing the others so that they survive a power cut."""
        if names:
            self.folder.flush([self._file(name) for name in self.names().difference(names)])
            self.folder.remove([self._file(name) for name in names])

    def _file(self, name: str) -> str:
        # Escape dots and tildes, or the file could be ignored as an editor's temporary file.
        spelt = quote(name, safe="").replace(".", "%2E").replace("~", "%7E") or "%"
        return f"{self.under}/{spelt}{_SUFFIX}"

    def _stamp(self, name: str, about: str) -> dict[str, str]:
        return {"partition": self.partition, "file": self._file(name), "about": about}


def name_of(file: str) -> str:
    return unquote(file.rpartition("/")[2].removesuffix(_SUFFIX))


def read_kept(folder: Folder, file: str) -> np.ndarray | None:
    """Read an array kept as a result. Return None if its file is missing, damaged or misplaced."""
    found = _read(folder, file)
    return found[0] if found and found[1].get("file") == file else None


def _read(folder: Folder, file: str) -> tuple[np.ndarray, dict[str, str]] | None:
    """Read a saved array and its JSON metadata. Return None if the file is missing or damaged."""
    try:
        with folder.open(file) as opened:
            content = np.empty(opened.seek(0, io.SEEK_END), np.uint8)
            opened.seek(0)
            content = content[: opened.readinto(content.data)]  # type: ignore[attr-defined]
    except FileNotFoundError:
        return None
    content, crc32 = np.split(content, [-_WORD.size])
    if len(content) < _PREAMBLE or _WORD.pack(zlib.crc32(content.data)) != crc32.tobytes():
        return None
    start = _PREAMBLE + int.from_bytes(content[_PREAMBLE - 2 : _PREAMBLE].tobytes(), "little")
    stop = -_WORD.size - _WORD.unpack(content[-_WORD.size :].tobytes())[0]
    header = io.BytesIO(content[:start].tobytes())
    npy.read_magic(header)
    shape, _, dtype = npy.read_array_header_1_0(header)
    stamp = json.loads(content[stop : -_WORD.size].tobytes())
    return content[start:stop].view(dtype).reshape(shape), stamp
