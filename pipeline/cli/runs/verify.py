"""`gamesweep verify`: check a sweep's files for damage, and its results for errors."""

import typer

from gamesweep.pipeline import units
from gamesweep.pipeline.cli.options import Out, Verbose
from gamesweep.pipeline.cli.printing import command_to_finish
from gamesweep.pipeline.store.locations import locate
from gamesweep.pipeline.sweeps import GAMES


def verify(out: Out, verbose: Verbose = False) -> None:
    """Check a run's files for damage, and its rows against the rules and the exact solvers."""
    from gamesweep.pipeline.execution.display import Display
    from gamesweep.pipeline.store.verify import verify

    folder = locate(out)
    with Display(enabled=True) as display:
        findings = verify(folder, GAMES, display.show)
    print("record: checksum and format version are valid")
    for table, checks in findings.checks.items():
        print(table)
        for check, (passed, failed) in checks.items():
            files = units.count(passed + failed, "file")
            print(
                f"  FAILED  {check} ({failed} of {files})"
                if failed
                else f"  ok      {check} ({files})"
            )
    for line in [*findings.faults, *(f"foreign: {name}" for name in findings.foreign)]:
        print(line)
    for note in findings.notes:
        print(f"note: {note}")
    if findings.files_only:
        print(
            f"For {', '.join(findings.files_only)}, the files were checked and not the rows: only "
            "the function knows what those should be."
        )
    if findings.sound:
        print("Every check passed.")
        return
    if findings.faults:
        shortcut = "." if findings.files_only else f", or: {command_to_finish(folder)}"
        print(f"To compute these files again, repeat the run{shortcut}")
    if findings.foreign:
        print("Move the foreign files away. gamesweep ignores them, but other readers will not.")
    raise typer.Exit(1)
