"""Running a config into a folder that already holds something."""

import json

import pytest

import gamesweep
from tests.support.runs import assert_toy_rows, stamps
from tests.support.toy import Toy


@pytest.fixture
def out(tmp_path, cli, toy_config, desk):
    assert cli("run", toy_config(bases=[1, 2]), "--out", tmp_path / "out").code == 0
    desk.forget()
    return tmp_path / "out"


def test_a_finished_run_computes_nothing(out, cli, toy_config, desk):
    before = stamps(out)
    outcome = cli("run", toy_config(bases=[2, 1]), "--out", out)
    assert outcome.code == 0
    assert "Nothing was left" in outcome.out
    assert (desk.calls(), stamps(out)) == ([], before)


def test_only_new_partitions_are_computed_and_unnamed_ones_stay(out, cli, toy_config, desk):
    before = stamps(out)
    assert cli("run", toy_config(bases=[2, 3]), "--out", out).code == 0
    assert sorted(desk.calls()) == ["3-0-top", "3-1-top"]
    assert stamps(out).items() > before.items()
    assert_toy_rows(gamesweep.open_results(out), 30)
    assert cli("verify", out).code == 0


def test_other_settings_are_refused_with_the_difference(out, cli, toy_config):
    before = stamps(out), (out / "_run/record.json").read_bytes()
    outcome = cli("run", toy_config(bases=[2, 3], rows=7), "--out", out)
    assert outcome.code == 2
    assert "toy/base=2\n    rows: was 5, now 7\n" in outcome.err
    assert "--overwrite" in outcome.err
    assert (stamps(out), (out / "_run/record.json").read_bytes()) == before


def test_another_solver_version_is_refused(out, cli, toy_config, monkeypatch):
    monkeypatch.setattr(Toy, "version", 2)
    assert "was 1, now 2" in cli("run", toy_config(), "--out", out).err
    assert "outdated: toy/base=1" in cli("verify", out).out


def test_overwrite_replaces_only_what_differs_and_is_the_runs(out, cli, toy_config):
    strangers = [out / "toy/base=2/notes.txt", out / "toy/base=2/part-00007.parquet", out / "mine"]
    for file in strangers:
        file.write_text("mine")
    kept = {name: stamp for name, stamp in stamps(out).items() if "base=1" in name}
    assert cli("run", toy_config(bases=[2], parts=1), "--out", out, "--overwrite").code == 0
    assert [file.read_text() for file in strangers] == ["mine"] * 3
    assert stamps(out).items() > kept.items()
    assert not (out / "toy/base=2/part-00001.parquet").exists()
    assert_toy_rows(gamesweep.open_results(out), 15)


def test_a_strangers_file_in_the_runs_way_is_never_written_over(out, cli, toy_config):
    stranger = out / "toy/base=1/part-00002.parquet"
    stranger.write_text("mine")
    outcome = cli("run", toy_config(parts=3), "--out", out, "--overwrite")
    assert outcome.code == 2
    assert "toy/base=1/part-00002.parquet" in outcome.err
    assert stranger.read_text() == "mine"


@pytest.mark.parametrize("flags", [[], ["--overwrite"], ["--force"]])
def test_a_folder_that_is_not_a_runs_is_refused(tmp_path, cli, toy_config, flags):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/thesis.tex").touch()
    outcome = cli("run", toy_config(), "--out", tmp_path / "out", *flags)
    assert outcome.code == 2
    assert "thesis.tex" in outcome.err
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["thesis.tex"]


def test_a_partition_that_was_never_begun_is_forgotten(out, cli, toy_config, desk):
    desk.order("fail", "3-0-top")
    assert cli("run", toy_config(bases=[3], parts=1), "--out", out).code == 1
    assert gamesweep.run(toy_config(bases=[1]), out).complete


@pytest.mark.parametrize("command", ["run", "status", "verify", "query"])
def test_a_newer_format_is_refused(out, cli, toy_config, command):
    record = out / "_run/record.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 5}))
    outcome = cli(
        command, *([toy_config(), "--overwrite", "--out"] if command == "run" else []), out
    )
    assert outcome.code == 2
    assert "format version 5" in outcome.err


def test_receipts_of_deleted_files_do_not_vouch_for_later_ones(out, toy_config):
    for file in out.glob("toy*/base=1/*"):
        file.unlink()
    gamesweep.run(toy_config(parts=3), out)  # its first two files are those of `parts=2`
    assert_toy_rows(gamesweep.run(toy_config(parts=2), out, overwrite=True), 20)


def test_a_lost_record_of_two_configs_is_restored_by_either(out, cli, toy_config, desk):
    gamesweep.run(toy_config(bases=[3], rows=7), out)
    desk.forget()
    (out / "_run/record.json").unlink()
    assert_toy_rows(gamesweep.run(toy_config(bases=[1]), out), 34)
    assert (desk.calls(), cli("verify", out).code) == ([], 0)


def test_without_its_backup_too_each_config_claims_its_own_files_again(out, cli, toy_config, desk):
    gamesweep.run(toy_config(bases=[3], rows=7), out)
    desk.forget()
    for file in out.glob("_run/*.json"):
        file.unlink()
    assert cli("run", toy_config(bases=[3], rows=8), "--out", out, "--overwrite").code == 2
    with pytest.warns(UserWarning, match="1 partition missing from the run's record"):
        assert_toy_rows(gamesweep.run(toy_config(bases=[1, 2]), out), 20)
    assert "run their config" in cli("verify", out).out
    assert_toy_rows(gamesweep.run(toy_config(bases=[3], rows=7), out), 34)
    assert (desk.calls(), cli("verify", out).code) == ([], 0)


def test_a_runs_folder_stands_for_all_the_configs_that_made_it(out, cli, toy_config):
    gamesweep.run(toy_config(bases=[3], rows=7), out)
    for file in out.glob("toy/*/part-00001.parquet"):
        file.unlink()
    assert cli("run", out, "--set", "toy.rows=1").code == 2
    assert cli("run", out).code == 0
    assert_toy_rows(gamesweep.open_results(out), 34)


def test_a_stale_backup_vouches_for_nothing(out, cli, toy_config):
    """A release that knows no backup has replaced a partition."""
    stale = (out / "_run/backup.json").read_bytes()
    gamesweep.run(toy_config(bases=[1], rows=7), out, overwrite=True)
    (out / "_run/backup.json").write_bytes(stale)
    (out / "_run/record.json").unlink()
    before = stamps(out)
    assert cli("run", toy_config(bases=[1]), "--out", out).code == 2
    assert_toy_rows(gamesweep.run(toy_config(bases=[1], rows=7), out), 24)
    assert stamps(out) == before


def test_a_folder_is_finished_on_its_cluster_and_from_its_backup(tmp_path, cli, toy_config):
    config = toy_config({"jobs": 10, "cores": 16, "memory": "1GB"})
    assert cli("run", config, "--out", tmp_path / "out", "--workers", 1).code == 0
    (tmp_path / "out/_run/record.json").unlink()
    assert "on 160 cores" in cli("run", tmp_path / "out", "--dry-run").out


def labelled(label):
    return {"truel": {"points": [{"x1": 0.2, "x2": 0.5, "x3": 1, "label": label}]}}


def test_a_users_column_holds_its_place_and_its_format_while_any_file_has_it(tmp_path, cli):
    grid = {"accuracy": [0.3, 0.6]}
    gamesweep.run(labelled("mine"), tmp_path)
    next(tmp_path.glob("truel/*/*/*")).write_bytes(b"")
    with pytest.warns(gamesweep.PartialRunWarning):
        gamesweep.run({"truel": grid | {"air": "forbidden"}}, tmp_path)
    assert gamesweep.run(tmp_path).sql("select max(label) from truel")[0].to_pylist() == ["mine"]
    for _ in range(2):
        assert gamesweep.run({"truel": grid}, tmp_path, overwrite=True).record.format_version == 4
    assert cli("verify", tmp_path).code == 0


def test_a_users_column_of_two_types_is_read_as_text(tmp_path):
    outs = [gamesweep.run(labelled(label), tmp_path / str(label)).out for label in ("a", 7)]
    both = gamesweep.open_results(outs)
    assert both.sql("select label from truel order by 1")[0].to_pylist() == ["7", "a"]
    assert both.dataset("truel").to_table()["label"].to_pylist() == ["a", "7"]
