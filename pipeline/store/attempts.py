"""The history of a folder's `run` commands."""

import contextlib
import dataclasses
import json
import time

from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.folder import Folder
from gamesweep.pipeline.store.lease import live_claims
from gamesweep.pipeline.store.record import Attempt


def read_attempts(folder: Folder) -> tuple[Attempt, ...]:
    """Return every `run` command that computed something in the folder, oldest first."""
    live, attempts = live_claims(folder, time.time()), []
    for name, text in folder.read(sorted(folder.files(layout.ATTEMPTS))).items():
        token = name.rpartition("/")[2].removesuffix(".json")
        with contextlib.suppress(ValueError, TypeError):
            attempt = Attempt(**json.loads(text))
            if attempt.outcome == "running" and layout.lease(token) not in live:
                attempt = dataclasses.replace(attempt, outcome="killed", seconds_left=None)
            attempts.append(attempt)
    return tuple(attempts)
