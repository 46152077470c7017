import os

import pytest

import gamesweep
from tests.support.runs import assert_toy_rows, stamps

FILE = "toy/base=2/part-00001.parquet"


@pytest.fixture
def config(toy_config):
    return toy_config(bases=[1, 2])


@pytest.fixture
def out(tmp_path, cli, config, desk):
    assert cli("run", config, "--out", tmp_path / "out").code == 0
    desk.forget()
    return tmp_path / "out"


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 4] ^= 1
    file.write_bytes(content)


def rot(file):
    """Only reading the file shows this."""
    stat = file.stat()
    flip_a_bit(file)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))


DAMAGES = [
    ("missing", os.remove),
    ("truncated", lambda file: os.truncate(file, 100)),
    ("truncated", lambda file: os.truncate(file, 0)),
    ("altered", lambda file: file.write_bytes(file.read_bytes() + b"more")),
    ("altered", flip_a_bit),
    ("altered", rot),
]


@pytest.mark.parametrize(("kind", "damage"), DAMAGES)
def test_damage_is_named_kept_from_readers_and_repaired(out, cli, config, desk, kind, damage):
    whole, before = (out / FILE).read_bytes(), stamps(out)
    damage(out / FILE)
    for _ in range(2):
        outcome = cli("verify", out)
        assert outcome.code == 1
        assert f"\n{kind}: {FILE}\n" in outcome.out
    with pytest.warns(gamesweep.PartialRunWarning):
        assert_toy_rows(gamesweep.open_results(out), 15)
    assert cli("run", config, "--out", out).code == 0
    assert desk.calls() == ["2-1-top"]
    assert (out / FILE).read_bytes() == whole
    assert {name for name, stamp in stamps(out).items() if stamp != before[name]} == {FILE}
    assert cli("verify", out).code == 0


def test_run_repairs_an_edited_file_without_verify(out, cli, config, desk):
    flip_a_bit(out / FILE)
    os.utime(out / FILE, (0, (out / FILE).stat().st_mtime + 5))
    assert cli("run", config, "--out", out).code == 0
    assert desk.calls() == ["2-1-top"]


def test_a_file_restored_from_a_backup_is_sound_again(out, cli):
    whole = (out / FILE).read_bytes()
    rot(out / FILE)
    assert cli("verify", out).code == 1
    (out / FILE).write_bytes(whole)
    assert cli("verify", out).code == 0
    assert gamesweep.open_results(out).complete


@pytest.mark.parametrize(
    "name", ["toy/base=1/part-00002.parquet", "toy/base=9/part-00000.parquet", "toy/notes.txt"]
)
def test_a_foreign_file_is_named_ignored_and_left_alone(out, cli, config, name):
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_bytes((out / FILE).read_bytes())
    assert cli("run", config, "--out", out).code == 0
    outcome = cli("verify", out)
    assert outcome.code == 1
    assert f"foreign: {name}" in outcome.out
    assert_toy_rows(gamesweep.open_results(out), 20)


def test_wrong_rows_under_a_right_checksum_fail_the_games_own_check(tmp_path, cli, config, desk):
    desk.order("slip", "2-1-top")
    cli("run", config, "--out", tmp_path / "out")
    outcome = cli("verify", tmp_path / "out")
    assert outcome.code == 1
    assert f"wrong: {FILE}: values reveal their place" in outcome.out
    desk.lift("slip", "2-1-top")
    assert_toy_rows(gamesweep.run(config, tmp_path / "out"), 20)


@pytest.mark.parametrize(
    ("old", "new", "fault"), [('"rows": 5', '"rows": 6', "row count"), ("{", "", "altered: _run/")]
)
def test_a_damaged_receipt_is_repaired(out, cli, config, old, new, fault):
    receipt = next(out.glob("_run/receipts/*/*.json"))
    receipt.write_text(receipt.read_text().replace(old, new))
    outcome = cli("verify", out)
    assert outcome.code == 1
    assert fault in outcome.out
    assert cli("run", config, "--out", out).code == 0
    assert cli("verify", out).code == 0


@pytest.mark.parametrize(
    "damage",
    [
        os.remove,
        lambda file: os.truncate(file, 40),
        lambda file: file.write_text("[]"),
        lambda file: file.write_text(file.read_text().replace('"rows": 5', '"rows": 6')),
    ],
)
def test_a_damaged_record_is_rebuilt_and_still_refuses_other_settings(
    out, cli, config, desk, damage
):
    damage(out / "_run/record.json")
    outcome = cli("verify", out)
    assert outcome.code == 1
    assert "_run/record.json" in outcome.err
    assert cli("run", config, "--out", out, "--set", "toy.rows=6").code == 2
    assert cli("run", config, "--out", out).code == 0
    assert desk.calls() == []
    assert cli("verify", out).code == 0


def test_it_says_which_checks_each_table_of_the_real_games_got(cli, all_games):
    outcome = cli("verify", all_games)
    assert outcome.code == 0, outcome.out
    for table in gamesweep.open_results(all_games).tables:
        assert f"\n{table}\n  ok      size and checksum" in outcome.out
    assert "exact" in outcome.out
