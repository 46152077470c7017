"""The names of the files in a run's folder. They are relative, and use forward slashes.

    truel/firing=fixed/air=allowed/part-00003.parquet
    kept/ID/part-00000/CODE/NAME              an array kept as a result, such as a game's values
    _run/record.json                          the config, the versions, each partition's settings
    _run/backup.json                          a copy of the record
    _run/inputs/DIGEST                        a large setting, such as a user's own points
    _run/functions/DIGEST.json                the digests of a user's function, and of what it uses
    _run/functions/ID/NOTE.json               the files, versions and settings that its rows saw
    _run/receipts/ID/part-00003.json          sizes, checksums and rows of a finished part's files
    _run/receipts/ID/part-00003.damaged       left by `verify`, so that `run` computes it again
    _run/checkpoints/ID/part-00003/CODE/NAME  an array of an unfinished part
    _run/attempts/TOKEN.json                  the timings of one `run` command
    _run/leases/TOKEN.json                    the claim of the command that is running
    _run/logs/                                what each SLURM job printed
    _run/staging/                             files that are still being written

ID is a checksum of a partition's name, settings and version, so that results computed under
different settings are never mixed. CODE is a checksum of the source code that wrote the array.
"""

import re
from collections.abc import Mapping
from urllib.parse import quote

KEPT = "kept"
RUN = "_run"
RECORD = f"{RUN}/record.json"
BACKUP = f"{RUN}/backup.json"
INPUTS = f"{RUN}/inputs"
FUNCTIONS = f"{RUN}/functions"
RECEIPTS = f"{RUN}/receipts"
CHECKPOINTS = f"{RUN}/checkpoints"
ATTEMPTS = f"{RUN}/attempts"
LEASES = f"{RUN}/leases"
LOGS = f"{RUN}/logs"
STAGING = f"{RUN}/staging"

_PART = re.compile(r"part-(\d{5}|[1-9]\d{5,})(\.\w+)?", re.ASCII)


def partition_folder(table: str, keys: Mapping[str, str | int]) -> str:
    """Return a partition's directory, with its values percent-encoded as Hive readers expect."""
    return "/".join([table, *(f"{k}={quote(str(value), safe=',')}" for k, value in keys.items())])


def table_file(table: str, keys: Mapping[str, str | int], part: int) -> str:
    return f"{partition_folder(table, keys)}/part-{part:05}.parquet"


def receipt(partition_id: str, part: int) -> str:
    return f"{RECEIPTS}/{partition_id}/part-{part:05}.json"


def damage_mark(partition_id: str, part: int) -> str:
    return f"{RECEIPTS}/{partition_id}/part-{part:05}.damaged"


def checkpoints(partition_id: str, part: int) -> str:
    return f"{CHECKPOINTS}/{partition_id}/part-{part:05}"


def kept(partition_id: str, part: int) -> str:
    return f"{KEPT}/{partition_id}/part-{part:05}"


def attempt(token: str) -> str:
    return f"{ATTEMPTS}/{token}.json"


def lease(token: str) -> str:
    return f"{LEASES}/{token}.json"


def part_of(name: str) -> int | None:
    """Return the part number in a file's name, or None if the name has none."""
    match = _PART.fullmatch(name.rpartition("/")[2])
    return int(match[1]) if match else None
