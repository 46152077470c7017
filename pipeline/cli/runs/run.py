"""`gamesweep run`: start or resume a sweep, or estimate what it would take."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gamesweep.pipeline import units
from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.options import Verbose, with_flags
from gamesweep.pipeline.cli.printing import for_shell, print_row_counts
from gamesweep.pipeline.errors import RESUME
from gamesweep.pipeline.sweeps import GAMES

if TYPE_CHECKING:
    from gamesweep.pipeline.results import Results
    from gamesweep.pipeline.store.record import Attempt


def run(
    config: Annotated[
        str, Argument(help="A TOML file, a preset's name, or a run's folder to finish.")
    ],
    out: Annotated[
        str | None,
        Option(metavar="DIR|URL", help="A folder or s3://BUCKET/PATH. Default: outputs/NAME."),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Override a setting, such as truel.air=forbidden."
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only estimate rows, tasks, disk, memory and time.")
    ] = False,
    workers: Annotated[
        int | None, Option(metavar="N", help="Cores of this machine to use. Default: all.")
    ] = None,
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A Dask scheduler's address, or its scheduler file."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace results that were computed with other settings.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Start even if the disk, memory or time looks too short.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Sweep a config into Parquet tables, or resume it."""
    from gamesweep.pipeline.execution.sweep import Sweep

    sweep = Sweep.of(config, GAMES, out, overrides or (), workers=workers, scheduler=scheduler)
    if dry_run:
        forecast = sweep.forecast(overwrite, measure=True)
        print(f"Left to compute of {sweep.config.name} in {sweep.folder}:")
        print(*(f"  {line}" for line in forecast.lines()), sep="\n")
        if forecast.obstacles():
            print(with_flags(forecast.verdict()))
        return
    try:
        attempt = sweep.run(overwrite, force, progress=True)
    except KeyboardInterrupt:
        with contextlib.suppress(OSError):
            print(f"Interrupted. {RESUME}", file=sys.stderr)
        raise typer.Exit(130) from None
    results = open_results(str(sweep.folder))
    try:
        _summarise(out or results.out.removeprefix(os.path.join(os.getcwd(), "")), results, attempt)
        print(end="", flush=True)
    except OSError:  # The sweep succeeded, even if the summary's pipe is closed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _summarise(out: str, results: Results, attempt: Attempt | None) -> None:
    if attempt:
        print(
            f"Finished {units.count(attempt.tasks, 'task')} in {units.duration(attempt.seconds)} "
            f"({units.duration(attempt.task_seconds)} from the first to the last). {out} holds:"
        )
    else:
        print(f"Nothing was left to compute. {out} holds:")
    print_row_counts(results.row_counts)
    place = for_shell(out)
    print(
        "Try next:",
        f"  gamesweep query {place}",
        f'  gamesweep query {place} "select * from {results.tables[0]} limit 5"',
        f"  gamesweep report {place}",
        sep="\n",
    )
    if "bidding_kept" in results.tables:
        print(f"  gamesweep play --solved {place}")
