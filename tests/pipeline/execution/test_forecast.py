import re
import sys

import pytest

from gamesweep.pipeline import units
from gamesweep.pipeline.execution.sweep import Sweep
from gamesweep.pipeline.sweeps import GAMES
from tests.support.runs import table_files, write_config

TOO_LARGE = {
    "a step of 1e-9": {"truel": {"accuracy": {"from": 0, "to": 1, "step": "1e-9"}}},
    "20 cards": {"bidding": {"cards": 20}},
    "all orders of 13": {"bidding": {"cards": 13, "ordering": "all"}},
}


@pytest.mark.parametrize("sections", TOO_LARGE.values(), ids=TOO_LARGE)
def test_what_cannot_fit_is_refused_with_its_estimate(tmp_path, cli, sections):
    command = ["run", write_config(tmp_path / "large.toml", sections), "--out", tmp_path / "out"]
    refusal, dry_run = cli(*command), cli(*command, "--dry-run")
    assert (refusal.code, dry_run.code) == (2, 0)
    for text in (refusal.err, dry_run.out):
        for word in ("rows:", "tasks:", "disk:", "peak memory:", "time:", "cannot fit", "--force"):
            assert word in text
    assert not (tmp_path / "out").exists()


def test_force_overrides_the_estimate(tmp_path, cli, toy_config):
    command = ["run", toy_config(held=10**15), "--out", tmp_path / "out"]
    assert "more memory" in cli(*command).err
    assert cli(*command, "--force").code == 0


def test_a_dry_run_counts_only_what_is_left(tmp_path, cli, toy_config):
    cli("run", toy_config(bases=[1]), "--out", tmp_path / "out")
    outcome = cli("run", toy_config(bases=[1, 2, 3]), "--out", tmp_path / "out", "--dry-run")
    assert re.search(r"rows: +24\n +tasks: +4\n", outcome.out)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sections",
    [
        {"truel": {"accuracy": {"from": 0.005, "to": 1, "step": 0.005}}},
        {"bidding": {"cards": 10, "objective": "points"}},
        {"bidding": {"cards": 7, "objective": "points", "ordering": "all"}},
    ],
)
def test_memory_and_disk_come_within_a_factor_of_two(tmp_path, sections):
    from benchmarks.rows import run_process

    config, out = write_config(tmp_path / "sweep.toml", sections), tmp_path / "out"
    expected = Sweep.of(config, GAMES, out, (), workers=2).forecast(overwrite=False)
    usage = run_process(
        sys.executable, "-m", "gamesweep.pipeline.cli", "run", config, "--out", out, "--workers", 2
    )
    disk = sum(path.stat().st_size for path in table_files(out).values())
    assert 0.5 < expected.memory / usage.peak_memory < 2
    assert 0.5 < expected.disk / disk < 2


def test_any_magnitude_has_words():
    assert [units.count(n, "row") for n in (1, 1024, 10**400)] == [
        "1 row",
        "1,024 rows",
        "1.0e+400 rows",
    ]
    sizes = [units.size(n) for n in (999, 999_999, 35 * 10**8, 10**400)]
    assert sizes == ["999 bytes", "1 MB", "3.5 GB", "1.0e+400 bytes"]
    durations = [units.duration(s) for s in (0.34, 75, 600, 9000, 864000, float("inf"))]
    assert durations == ["0.3 s", "75 s", "10 min", "2.5 hours", "10 days", "over 1e+308 years"]
