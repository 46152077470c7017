"""Named arrays of an unfinished part. Each is a `.npy` file followed by its CRC-32."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote

import numpy as np
from numpy.lib import format as npy

from pipeline.errors import CheckpointError
from pipeline.store.folder import Folder

_SUFFIX = ".npy"
_TRAILER = 4
_PREAMBLE = 10
"""The magic string, the version and, in the last two bytes, the length of the header's rest."""


@dataclass(frozen=True)
class StoredCheckpoints:
    folder: Folder
    under: str

    def save(self, name: str, array: np.ndarray) -> None:
        array = np.asarray(array, order="C")
        header = io.BytesIO()
        npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
        body = array.reshape(-1).view(np.uint8).data
        trailer = zlib.crc32(body, zlib.crc32(header.getvalue())).to_bytes(_TRAILER, "little")
        # Waiting for the disk would idle a core; `remove` waits instead.
        self.folder.write({self._file(name): [header.getvalue(), body, trailer]}, durable=False)

    def load(self, name: str) -> np.ndarray:
        try:
            content = self._read(name)
        except FileNotFoundError:
            raise CheckpointError(f"The checkpoint {self._file(name)} is missing.") from None
        stored = int.from_bytes(content[-_TRAILER:].tobytes(), "little")
        if len(content) < _PREAMBLE + _TRAILER or zlib.crc32(content[:-_TRAILER].data) != stored:
            self.folder.remove([self._file(name)])
            raise CheckpointError(f"The checkpoint {self._file(name)} was damaged, and is removed.")
        start = _PREAMBLE + int.from_bytes(content[_PREAMBLE - 2 : _PREAMBLE].tobytes(), "little")
        header = io.BytesIO(content[:start].tobytes())
        npy.read_magic(header)
        shape, _, dtype = npy.read_array_header_1_0(header)
        return content[start:-_TRAILER].view(dtype).reshape(shape)

    def names(self) -> set[str]:
        return {
            unquote(file.removeprefix(f"{self.under}/").removesuffix(_SUFFIX))
            for file in self.folder.files(self.under)
            if file.endswith(_SUFFIX)
        }

    def remove(self, names: Sequence[str]) -> None:
        """Remove some, once the rest would outlast a power cut."""
        if names:
            self.folder.flush([self._file(name) for name in self.names().difference(names)])
            self.folder.remove([self._file(name) for name in names])

    def _file(self, name: str) -> str:
        return f"{self.under}/{quote(name, safe='')}{_SUFFIX}"

    def _read(self, name: str) -> np.ndarray:
        """The file's bytes, read straight into the memory that the array will use."""
        with self.folder.open(self._file(name)) as file:
            content = np.empty(file.seek(0, io.SEEK_END), np.uint8)
            file.seek(0)
            return content[: file.readinto(content.data)]  # type: ignore[attr-defined]
