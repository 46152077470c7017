"""What runs on a worker: each task, behind the check that the worker is fit for the run."""

from __future__ import annotations

import functools
import hashlib
import pickle
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import RunError
from pipeline.store import layout
from pipeline.store.folder import Folder

_SHARED_CODE = ("solvers/**/*.py", "pipeline/sweeps/**/*.py", "pipeline/store/*.py")
"""What decides the contents of a file."""

_admitted: set[str] = set()
"""The runs that this process has been found fit for, by their tokens."""


class UnfitWorkerError(RunError):
    """A worker has other code than the client, or cannot use the run's folder."""


@dataclass(frozen=True)
class Terms:
    """What a run asks of its workers."""

    folder: Folder
    token: str
    code: str


@dataclass(frozen=True)
class Call:
    """A task and its workspace. They stay pickled, so that the scheduler imports no solver."""

    terms: Terms | None
    pickled: bytes


def perform(call: Call, needed: Sequence[Any]) -> Any:
    # A worker that joins late may get a task before the client has looked at it.
    if call.terms and call.terms.token not in _admitted:
        if digest(source_digests()) != call.terms.code:
            raise UnfitWorkerError("A worker has other solver code than this machine.")
        call.terms.folder.remove([leave_proof(call.terms)])
        _admitted.add(call.terms.token)
    run, workspace = pickle.loads(call.pickled)
    return run(workspace, *needed)


def leave_proof(terms: Terms) -> str:
    """Write a file for the client to find, but only in a folder that shows the client's lease."""
    name = f"{layout.STAGING}/{uuid.uuid4().hex}.proof"
    try:
        if not terms.folder.exists(layout.lease(terms.token)):
            raise UnfitWorkerError(f"It does not see the client's files in {terms.folder}.")
        terms.folder.write({name: [b""]}, durable=False)
    except (OSError, ValueError) as error:
        raise UnfitWorkerError(f"It cannot write to {terms.folder}: {error}") from None
    return name


@functools.cache
def source_digests() -> dict[str, str]:
    """By file. Read once, as Python reads them: a later edit does not reach a running worker."""
    root = Path(__file__).parents[2]
    return {
        path.relative_to(root).as_posix(): digest(path.read_text(encoding="utf-8"))
        for pattern in _SHARED_CODE
        for path in sorted(root.glob(pattern))
    }


def digest(content: str | Mapping[str, str]) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]
