"""Read the arrays that a run kept as results, such as a game's values, checking each checksum."""

import numpy as np

from gamesweep.pipeline.errors import DamagedFileError
from gamesweep.pipeline.store.checkpoints import name_of, read_kept
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.receipts import PartitionStatus


class KeptArrays:
    def __init__(self, folder: Folder, status: PartitionStatus, part: int) -> None:
        for damage in status.damaged.get(part, []):
            raise _damaged(folder, damage.file, damage.kind)
        self._folder = folder
        self._files = {name_of(file): file for file in status.kept.get(part, ())}

    def load(self, name: str) -> np.ndarray:
        """Load the kept array with this name. Raise `KeyError` if the run saved no such array."""
        if (array := read_kept(self._folder, self._files[name])) is None:
            raise _damaged(self._folder, self._files[name], "damaged")
        return array


def _damaged(folder: Folder, file: str, kind: str) -> DamagedFileError:
    return DamagedFileError(
        f"{file} in {folder} is {kind} and cannot be used. To compute it again, run `gamesweep "
        "verify` and then `gamesweep run` on the folder."
    )
