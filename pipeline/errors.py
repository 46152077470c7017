"""The errors of a run. Bad input raises `gamesweep.solvers.errors.InputError` instead."""

import re

from gamesweep.solvers.errors import InputError

RESUME = "What was finished is kept: repeat the command to resume."
_KEYWORDS = {"overwrite": "=True", "force": "=True", "out": "=", "workers": "=", "scheduler": "="}


def with_keywords(message: str) -> str:
    """Replace the flags in a message, such as `--overwrite`, by the keywords of `run`."""
    flags = rf"(?<!\S)--({'|'.join(_KEYWORDS)})(?![\w=-])"
    message = re.sub(r"\(--set (\S+) does", r'(overrides=["\1"] does', message)
    return re.sub(flags, lambda flag: flag[1] + _KEYWORDS[flag[1]], message)


class RunError(RuntimeError):
    """A run had to stop. Its finished results are kept, and repeating the command resumes it."""


class CheckpointError(RunError):
    """A checkpoint (saved intermediate work) is missing, or was damaged and has been removed."""


class ForeignCheckpointError(RunError):
    """A checkpoint file is undamaged, but was saved for another game or array layout.

    The other checkpoints of the same computation cannot be trusted either.
    """


class RecordError(RunError):
    """The file `_run/record.json`, which holds a run's settings, is missing or damaged."""


class DamagedFileError(RunError):
    """A finished file that has changed since it was written."""


class ResultError(RunError, InputError):
    """A user's function has returned something that its table cannot hold."""


class PartialRunWarning(UserWarning):
    """The tables being read lack some rows, because the run is unfinished or damaged."""
