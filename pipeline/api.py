"""The Python API. Heavy libraries are imported only once they are needed."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pipeline.errors import PartialRunWarning
from pipeline.store.folder import locate
from pipeline.store.results import Results

if TYPE_CHECKING:
    from distributed import Client


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    client: Client | None = None,
    *,
    overrides: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    force: bool = False,
    progress: bool = True,
) -> Results:
    """Compute what `out` lacks of a config: a preset's name, a TOML file or a dict.

    `out` is a folder or an `s3://` URL, by default `outputs/<the config's name>`. The work goes to
    `client`, which stays open; else to `scheduler`, an address or a scheduler file; else to the
    config's `[cluster]`; else to `workers` cores of this machine. `overrides` are as for `--set`.
    `overwrite` replaces partitions that have other settings, and `force` starts a sweep that is
    estimated not to fit. Progress goes to standard error.

    Raises `InputError` before anything is written. After a `RunError`, the same call resumes.
    """
    from pipeline.execution.sweep import Sweep

    sweep = Sweep.of(config, out, overrides, client=client, workers=workers, scheduler=scheduler)
    sweep.run(overwrite=overwrite, force=force, progress=progress)
    return open_results(str(sweep.folder))


def open_results(out: str | os.PathLike[str]) -> Results:
    """Read a run, finished or not. A partial one warns with `PartialRunWarning`."""
    from pipeline.store.survey import Survey

    results = Results(Survey.of(locate(out)))
    if not results.complete:
        warnings.warn(
            f"The run in {results.out} is partial: its tables lack rows. "
            "`gamesweep status` says which, and `gamesweep run` finishes it.",
            PartialRunWarning,
            stacklevel=2,
        )
    return results
