"""Turn the path or URL that a user gives into a `Folder`."""

import os
import re
from pathlib import Path

from gamesweep.pipeline.plan import Games
from gamesweep.pipeline.store import layout
from gamesweep.pipeline.store.bucket import Bucket
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.store.folder import Folder
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted


def locate(out: str | os.PathLike[str]) -> Folder:
    """Return the folder that a path or URL names, without reading or creating it."""
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"{quoted(out)} is not a folder name. Give one such as outputs/demo.")
    text = os.fsdecode(out)
    if re.match(r"[A-Za-z][\w+.-]+://", text):
        from urllib.request import url2pathname

        scheme, _, rest = text.partition("://")
        if scheme.lower() == "s3":
            return Bucket.parse(rest)
        if scheme.lower() != "file":
            raise InputError(
                f"Output to {scheme}:// is not supported. Give a folder or s3://BUCKET/PATH."
            )
        text = url2pathname(re.sub("^localhost/", "/", rest))
    if not text.strip() or "\0" in text:
        raise InputError(f"{text!r} is not a folder name. Give one such as outputs/demo.")
    root = Path(os.path.realpath(os.path.expanduser(text)))
    for path in (root, *root.parents):
        if os.path.isfile(path):
            raise InputError(f"{path} is a file, where a folder is needed.")
    return Directory(root)


def refuse_inside_runs(place: Folder | Path, games: Games, *known_runs: str) -> None:
    """Raise `InputError` if `place` is inside the tables, `kept` or `_run` of a run's folder.

    The runs checked are `known_runs` and any run on disk in a parent directory of `place`.
    """
    path = Path(str(place))
    on_disk = [up for up in path.parents if up.is_absolute() and os.path.isfile(up / layout.RECORD)]
    for run in (*known_runs, *on_disk):
        # A function's table has a common name, which a user's own directory may also have.
        tables = [
            name
            for name, table in games.tables.items()
            if not table.open or any(Path(str(run), name).glob("**/part-*.parquet"))
        ]
        if any(
            path.is_relative_to(Path(str(run), name)) for name in (*tables, layout.KEPT, layout.RUN)
        ):
            raise InputError(f"{place} is among the run's own files in {run}. Choose another path.")
