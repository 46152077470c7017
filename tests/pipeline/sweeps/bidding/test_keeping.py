"""A kept game: how it is published, added, damaged and mended, and what it answers."""

import json
import pickle
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep.pipeline.execution.sweep import Sweep
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.pipeline.sweeps.bidding import tasks
from gamesweep.solvers.bidding import Position, compiled, exploitability, solve
from gamesweep.solvers.errors import InputError
from tests.support.runs import stamps

GAME = {"cards": 6, "tolerance": 1e-3}
POSITION = Position((1, 2, 4, 6), (2, 3, 4, 5), (1, 3, 4, 6), lead=3)
ITS_FILE = "layer3-prizes-1_3_6.npy"


def run(out, **settings):
    return gamesweep.run({"bidding": {**GAME, "keep": True, **settings}}, out, progress=False)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    run(out := tmp_path_factory.mktemp("kept"))
    return out


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def solved(monkeypatch):
    """The prize sets that are solved from here on."""
    sets, solve_sets = [], compiled.solve_sets

    def count(problem, some, *more):
        sets.extend(some)
        return solve_sets(problem, some, *more)

    monkeypatch.setattr(compiled, "solve_sets", count)
    return sets


def assert_answers(policy):
    found, [truth] = policy.upcard(POSITION, 4), solve(upcard=4, **vars(POSITION)).upcards
    assert np.ptp(found.payoffs) > 1
    assert np.abs(np.subtract(found.payoffs, truth.payoffs)).max() <= found.error_bound < 1e-3


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_moved_folder_answers_and_its_mixes_lose_at_most_twice_the_bound(out, cli, in_memory):
    results = gamesweep.open_results(out)
    policy = results.policy(in_memory=in_memory)
    policy.sample(5)
    assert_answers(pickle.loads(pickle.dumps(policy)))
    [row] = results.sql("from bidding_kept").to_pylist()
    assert exploitability(policy, 6) <= 2 * policy.error_bound <= 2 * row["error_bound"]
    assert (out / row["folder"] / ITS_FILE).exists()
    assert (results.record.format_version, cli("verify", out).code) == (4, 0)


def test_a_lookup_reads_the_files_of_one_prize_set_and_solves_nothing(out, solved):
    policy = gamesweep.open_results(out).policy()
    for file in out.glob("kept/**/*.npy"):
        if file.name not in (ITS_FILE, "layer3-patterns.npy") and "layer6" not in file.name:
            file.unlink()
    assert_answers(policy)
    assert not solved


def test_one_solve_gives_the_tables_and_the_kept_game_as_estimated(tmp_path, solved, cli):
    settings = {"cards": 7, "keep": True, "depth": 1}
    forecast = Sweep.of({"bidding": settings}, GAMES, tmp_path, ()).forecast(overwrite=False)
    results = gamesweep.run({"bidding": settings}, tmp_path, progress=False)
    assert len(solved) == len(set(solved)) == 2**7 - 1
    assert results.record.attempts[0].tasks == forecast.tasks
    written = sum(file.stat().st_size for file in tmp_path.glob("[!_]*/**/*.*"))
    assert 0.7 < forecast.disk / written < 1.5
    assert results.policy().upcard(results.policy().start, 7).ranges
    assert cli("verify", tmp_path).code == 0


def test_a_finished_game_is_kept_later_and_stays_kept(tmp_path, cli):
    with pytest.raises(InputError, match=r"keeps no bidding game.*bidding\.keep=true"):
        run(tmp_path, keep=False).policy()
    before = stamps(tmp_path)
    assert_answers(run(tmp_path).policy())
    assert (after := stamps(tmp_path)).items() > before.items()
    assert_answers(run(tmp_path, keep=False).policy())
    assert stamps(tmp_path) == after
    assert cli("verify", tmp_path).code == 0


def test_other_settings_need_overwrite_which_removes_the_old_values(out):
    with pytest.raises(InputError, match=r"tolerance: was 0\.001, now 0\.01"):
        run(out, tolerance=0.01)
    gamesweep.run({"bidding": {**GAME, "keep": True, "tolerance": 0.01}}, out, overwrite=True)
    assert len(list(out.glob(f"kept/**/{ITS_FILE}"))) == 1


def flip(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def swap(file):
    shutil.copy(file.with_name("layer3-prizes-1_3_5.npy"), file)


@pytest.mark.parametrize("damage", [flip, swap, lambda f: f.write_bytes(b""), lambda f: f.unlink()])
@pytest.mark.filterwarnings("ignore::gamesweep.pipeline.errors.PartialRunWarning")
def test_a_damaged_file_is_named_gives_no_answer_and_is_mended_alone(out, cli, solved, damage):
    [file] = out.glob(f"kept/**/{ITS_FILE}")
    damage(file)
    with pytest.raises(gamesweep.RunError, match=ITS_FILE):
        gamesweep.open_results(out).policy().upcard(POSITION, 4)
    verdict = cli("verify", out)
    assert verdict.code == 1
    assert ITS_FILE in verdict.out
    assert_answers(gamesweep.run(out, progress=False).policy())
    assert {len(prizes) for prizes in solved} == {3}
    assert cli("verify", out).code == 0


def test_verify_finds_wrong_values_in_sound_files(tmp_path, cli, monkeypatch):
    pack = compiled.pack

    def shrunk(problem, prizes, solved):
        tables = [table.copy() for table in solved.tables]
        for table in tables if len(prizes) == 4 else ():
            table[:, :-2] *= 0.9
        return pack(problem, prizes, solved._replace(tables=tables))

    with monkeypatch.context() as patch:
        patch.setattr(compiled, "pack", shrunk)
        run(tmp_path)
    assert "FAILED  values follow from the next round's" in cli("verify", tmp_path).out
    assert_answers(run(tmp_path).policy())
    assert "FAILED  values" not in cli("verify", tmp_path).out


@pytest.mark.filterwarnings("ignore::gamesweep.pipeline.errors.PartialRunWarning")
def test_a_stopped_game_is_absent_and_goes_on_from_its_files(tmp_path, solved, monkeypatch, cli):
    save = StoredCheckpoints.save

    def fail(self, name, *more):
        if name.startswith("layer5-prizes"):
            raise OSError("the disk is gone")
        save(self, name, *more)

    with monkeypatch.context() as patch:
        patch.setattr(StoredCheckpoints, "save", fail)
        with pytest.raises(gamesweep.RunError):
            run(tmp_path)
    with pytest.raises(InputError, match="is not finished"):
        gamesweep.open_results(tmp_path).policy()
    assert "of its values" in cli("status", tmp_path).out
    [folder] = tmp_path.glob("kept/*/*/*")
    stale = StoredCheckpoints(Directory(tmp_path), f"{folder.parent.relative_to(tmp_path)}/old", "")
    stale.save(tasks.patterns_name(1), np.zeros(1))
    solved.clear()
    with pytest.warns(UserWarning, match="another version of the code"):
        assert_answers(gamesweep.run(tmp_path, progress=False).policy())
    assert {len(prizes) for prizes in solved} == {5, 6}
    assert not stale.names()


def test_the_flags_choose_among_several_games(tmp_path, cli):
    orders = ["shuffled", "descending", [2, 1, 3, 4], [2, 1, 4, 3]]
    settings = {"cards": [3, 4], "objective": ["win", "points"], "ordering": orders, "lead": [0, 2]}
    results = gamesweep.run({"bidding": {**settings, "keep": True}}, tmp_path, progress=False)
    for choice in (
        {"cards": 3, "objective": "points", "ordering": "shuffled", "lead": 7, "ties": "split"},
        {"cards": 4, "objective": "win", "ordering": "descending", "lead": -2},
        {"objective": "win", "ordering": "2,A,4,3"},
    ):
        flags = [word for key, value in choice.items() for word in (f"--{key}", value)]
        found = json.loads(cli("bidding", "--solved", tmp_path, *flags, "--json").out)
        assert found["value"] == pytest.approx(solve(**choice).value, abs=1e-9)
        assert results.policy(**choice).start == solve(**choice).position
    later = "--cards 4 --objective win --ordering descending --mine 1,2,3 --theirs 1,2,4 --lead 4"
    shown = cli("bidding", "--solved", tmp_path, *later.split(), "--prizes", "1,2,3")
    assert "The prizes are 3,2,1" in shown.out
    refusal = cli("bidding", "--solved", tmp_path, *later.split(), "--prizes", "1,2,4")
    assert "has the prizes 3,2,1 left" in refusal.err
    opening = "--objective win --ordering descending --prizes 1,2,3 --upcard 4"
    assert "The prizes are 4,3,2,1" in cli("bidding", "--solved", tmp_path, *opening.split()).out
    for choice, cause in [
        ({"cards": 3}, "(?s)several games.*cards 3, objective points, ordering descending"),
        ({"cards": 5}, "no such game"),
        ({"ordering": "2,1,3,4", "objective": "win", "lead": 1}, "head start of 1, but with 0,2"),
        ({"order": "shuffled"}, "did you mean 'ordering'"),
    ]:
        with pytest.raises(InputError, match=cause):
            results.policy(**choice)
    assert cli("verify", tmp_path).code == 0


def test_a_large_position_that_cannot_arise_is_refused_and_not_solved(out, cli, monkeypatch):
    monkeypatch.setattr(
        "gamesweep.solvers.bidding.optimal.policy._MOST_SECONDS_BESIDE_A_KEPT_GAME", 0
    )
    flags = "--mine A,2,3,4,5 --theirs 2,3,4,5,6 --prizes 1,2,3,4 --upcard 5 --lead"
    assert cli("bidding", "--solved", out, *flags.split(), 6).code == 0
    refusal = cli("bidding", "--solved", out, *flags.split(), 1)
    assert refusal.code == 2
    assert "cannot give a lead of 1" in refusal.err


def test_all_orders_cannot_be_kept(tmp_path):
    with pytest.raises(InputError, match=r"bidding\.keep: all orders"):
        run(tmp_path, ordering="all")


def test_a_sample_is_exported_as_python_gives_it(out, cli, tmp_path, monkeypatch):
    file = tmp_path / "sample.parquet"
    assert cli("sample", out, "--to", file, "--positions", 52, "--seed", 4).code == 0
    table = pq.read_table(file)
    for each in gamesweep.open_results(out).policy().sample(52, seed=4):
        for name, array in each._asdict().items():
            np.testing.assert_array_equal(table[name].to_pylist(), array)
    monkeypatch.setattr("gamesweep.solvers.bidding.optimal.sampling._GAMES_AT_ONCE", 3)
    cli("sample", out, "--to", file, "--positions", 52)
    table = pq.read_table(file).to_pydict()
    assert list(zip(table["game"], table["round"], strict=True))[-3:] == [(9, 5), (10, 1), (10, 2)]
    assert table["prize"][:15] != table["prize"][15:30]
    assert cli("sample", out, "--to", out / "kept/sample.parquet").code == 2
