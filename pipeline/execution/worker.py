"""Run a task on a worker, after checking that it has the client's code and can write the output."""

from __future__ import annotations

import contextlib
import pickle
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.functions import subprocesses
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.identity import digest, source_digests

_admitted: set[str] = set()
"""The ids of the runs for which this worker's code and folder access have been checked."""


class UnfitWorkerError(RunError):
    """A worker has different code from the client, or cannot use the run's folder."""


@dataclass(frozen=True)
class Requirements:
    """What a worker needs: access to this folder, and code with this digest."""

    folder: Folder
    token: str
    code: str


@dataclass(frozen=True)
class Call:
    """A task and its output location, kept pickled so that Dask's scheduler imports no solver."""

    requirements: Requirements | None
    pickled: bytes


class Published:
    """The marker that a task returns once it has written its result files.

    On a network disk, the client may not see those files yet.
    """


def code_digests() -> dict[str, str]:
    return source_digests("gamesweep.solvers", "gamesweep.pipeline")


def perform(call: Call, needed: Sequence[Any]) -> Any:
    # A worker that joins late may get a task before the client has validated it.
    if call.requirements and call.requirements.token not in _admitted:
        if digest(code_digests()) != call.requirements.code:
            raise UnfitWorkerError("A worker has different code from this machine.")
        discard(call.requirements, write_test_file(call.requirements))
        _admitted.add(call.requirements.token)
    run, workspace = pickle.loads(call.pickled)
    subprocesses.current_run.token = workspace.token
    result = run(workspace, *needed)
    return Published() if workspace.published else result


def write_test_file(requirements: Requirements) -> str:
    """Write a test file, by which the client confirms that both see the same folder."""
    name = f"{layout.STAGING}/{uuid.uuid4().hex}.proof"
    try:
        if not requirements.folder.exists(layout.lease(requirements.token)):
            raise UnfitWorkerError(f"It does not see the client's files in {requirements.folder}.")
        requirements.folder.write({name: [b""]}, durable=False)
    except (OSError, ValueError) as error:
        raise UnfitWorkerError(f"It cannot write to {requirements.folder}: {error}") from None
    return name


def discard(requirements: Requirements, proof: str) -> None:
    with contextlib.suppress(PermissionError):  # A bucket may refuse deletes.
        requirements.folder.remove([proof])
