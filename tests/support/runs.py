"""Configs to run, and what a run's folder holds, read without gamesweep's help."""

import json

import pyarrow.parquet as pq

ALL_GAMES = {
    "truel": {"accuracy": {"from": 0, "to": 1, "step": 0.1}, "air": ["allowed", "forbidden"]},
    "shootout": {"players": [3, 4], "accuracy": [0.25, 0.5, 1]},
    "bidding": {"cards": [3, 8], "objective": ["win", "points"]},
}


def cut_finely():
    """Give the smallest bidding games the tasks and checkpoints of large ones."""
    from gamesweep.pipeline.sweeps.bidding import graph

    graph.CHECKPOINT_STEPS = graph.ONE_TASK_STEPS = 0


def write_config(path, sections):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
        return json.dumps(value)

    path.write_text("".join(f"{name} = {toml(section)}\n" for name, section in sections.items()))
    return path


def table_files(out):
    files = (path for path in sorted(out.glob("*/**/*")) if path.is_file())
    names = {path.relative_to(out).as_posix(): path for path in files}
    return {name: path for name, path in names.items() if not name.startswith("_run/")}


def contents(out):
    """Every file outside `_run`. One that is no Parquet fails."""
    return {name: pq.ParquetFile(path).read() for name, path in table_files(out).items()}


def stamps(out):
    """They change if a file is written again."""
    stats = {name: path.stat() for name, path in table_files(out).items()}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def assert_same_tables(out, expected):
    ours, theirs = contents(out), contents(expected)
    assert ours
    assert list(ours) == list(theirs)
    assert [name for name in ours if not ours[name].equals(theirs[name])] == []


def assert_toy_rows(results, count, offset=1):
    """Each row is there once, and its value is the one that belongs to its place."""
    answer = results.sql("select base, n, value from toy").to_pylist()
    assert len({(row["base"], row["n"]) for row in answer}) == len(answer) == count
    assert all(row["value"] == 1000 * row["base"] + row["n"] + offset for row in answer)
