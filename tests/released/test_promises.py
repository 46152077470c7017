"""What a release wrote, and what was written against it, keeps working.

`format-1/` is from commit 212d382: its surface, a finished folder with every table, and one that
was stopped among the checkpoints of 5 cards. `format-2/` adds kept games, a shootout and a user's
own points. `format-3/` adds a user's function, whose run was grown once, and a refined shootout
with two lives, and in `functions/` a script with its folders. `format-4/` adds verdicts, a game's
measure, and an axis of `None` and tuples, with the script that wrote them.
Never edit them. A new release adds a folder.
"""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import gamesweep
from gamesweep.pipeline.plan import column
from gamesweep.pipeline.sweeps import GAMES
from tests.released import surface
from tests.support import toy
from tests.support.readers import assert_five_readers_agree
from tests.support.runs import assert_toy_rows, stamps

HERE = Path(__file__).parent
FINISHED = {
    "truel": {"accuracy": ["1/3", "2/3", 1], "all_equilibria": True},
    "bidding": {"cards": 3, "depth": 1},
}
UNFINISHED = {"bidding": {"cards": [2, 5], "lead": 2}}


@pytest.fixture
def copy(tmp_path):
    return lambda name, form=1: shutil.copytree(HERE / f"format-{form}" / name, tmp_path / name)


def test_every_released_name_parameter_flag_key_column_and_partition_is_still_there():
    files = HERE.glob("format-*/surface.txt")
    released = {line for file in files for line in file.read_text(encoding="utf-8").splitlines()}
    assert len(released) > 500
    assert sorted(released - surface.facts()) == []


def test_a_released_folder_opens_verifies_and_draws(copy, cli):
    out = copy("finished")
    results = gamesweep.open_results(out)
    assert len(results.tables) == 8
    classic = "select win1 from truel where x1 < x2 and x2 < x3"
    assert results.sql(classic)["win1"].to_pylist() == [pytest.approx(25 / 63)]
    for command in ("status", "query", "verify", "report"):
        assert cli(command, out).code == 0
    assert (out / "report/air-map.png").exists()


def test_a_released_folder_grows_and_its_files_stay(copy, cli):
    out = copy("finished")
    before = stamps(out)
    assert gamesweep.run(FINISHED, out).record.format_version == 1
    assert stamps(out) == before
    results = gamesweep.run(FINISHED, out, overrides=["bidding.cards=4", "truel.air=forbidden"])
    assert results.record.format_version == 4
    assert stamps(out).items() > before.items()
    assert (results.row_counts["truel"], results.row_counts["bidding_games"]) == (54, 2)
    assert cli("verify", out).code == 0
    for table in results.tables:
        assert_five_readers_agree(results, table)


@pytest.mark.parametrize("by_folder", [False, True])
def test_an_unfinished_released_folder_resumes_to_the_exact_value(copy, cli, by_folder):
    out = copy("unfinished")
    before = stamps(out)
    with pytest.warns(
        UserWarning, match="cards=5: .* of checkpoints .* another version of the code"
    ):
        results = gamesweep.run(out) if by_folder else gamesweep.run(UNFINISHED, out)
    (game,) = results.sql("from bidding_games where cards = 5").to_pylist()
    exact = gamesweep.bidding.solve(5, lead=2).value
    assert abs(game["value"] - exact) <= game["error_bound"]
    assert stamps(out).items() > before.items()
    assert not list(out.rglob("*.npy"))
    assert cli("verify", out).code == 0


def test_a_released_folder_with_own_points_opens_verifies_and_stays(copy, cli):
    out = copy("finished", 2)
    before = stamps(out)
    results = gamesweep.run(out)
    assert (stamps(out), results.record.format_version) == (before, 2)
    first = "select who, win from shootout_seats where seat = 1"
    assert results.sql(first).to_pylist() == [{"who": "the puzzle", "win": pytest.approx(25 / 63)}]
    for command in ("status", "query", "verify"):
        assert cli(command, out).code == 0


def test_a_released_function_and_refinement_open_and_verify_without_their_code(copy, cli):
    out = copy("finished", 3)
    results = gamesweep.open_results(out)
    rows = results.sql("from results").to_pylist()
    assert len(rows) == 6
    for row in rows:
        assert row["win"] == row["a"] / (row["a"] + row["b"] - row["a"] * row["b"])
    (total,) = results.sql("select lives, sum(weight) w from shootout group by all").to_pylist()
    assert total == {"lives": "2", "w": pytest.approx(1)}
    for command in ("status", "query", "verify"):
        assert cli(command, out).code == 0


def test_a_released_shootout_has_the_later_rules_at_their_defaults_and_takes_no_others(copy):
    out = copy("finished", 2)
    keys = gamesweep.open_results(out).sql("select lives, teams from shootout").to_pylist()
    assert keys == [{"lives": "1", "teams": "none"}]
    section = {"x1": 0.3, "x2": 0.5, "lives": 2}
    with pytest.raises(gamesweep.InputError, match="has no key lives"):
        gamesweep.run({"shootout": section}, out)


@pytest.mark.parametrize(
    "rules",
    [
        {"objective": "win", "ordering": "shuffled"},
        {"objective": "points", "ordering": "shuffled"},
        {"objective": "win", "ordering": "descending", "ties": "carry"},
    ],
)
def test_a_released_kept_game_still_plays_the_optimum(copy, rules):
    policy = gamesweep.open_results(copy("finished", 2)).policy(**rules)
    exact = gamesweep.bidding.solve(4, upcard=4, **rules).upcards[0]
    errors = np.subtract(policy.upcard(policy.start, 4).payoffs, exact.payoffs)
    assert abs(errors).max() <= policy.error_bound <= 1e-3
    assert gamesweep.bidding.exploitability(policy, 4, **rules) <= 2 * policy.error_bound + 1e-9


# The toy game stands for a later release, which has added to its table and to its settings.


@pytest.fixture
def upgrade(monkeypatch):
    def apply():
        keys = toy.VALUES.keys.append(column("mode", pa.string(), "A later key"))
        tables = [replace(t, keys=keys, added_keys={"mode": "plain"}) for t in toy.TABLES]
        extra = column("twice", pa.float64(), "A later column")
        tables[0] = replace(tables[0], columns=tables[0].columns.append(extra))

        class Later(toy.Toy):
            mode = "plain"
            name = property(lambda self: f"toy/base={self.base}/mode={self.mode}")
            keys = property(lambda self: {"base": self.base, "mode": self.mode})
            settings = property(lambda self: super().settings | {"tolerance": 0})

            def table(self, places, values):
                return super().table(places, values).append_column(extra, [2 * values])

        Later.tables = tables
        monkeypatch.setattr(toy, "TABLES", tables)
        monkeypatch.setattr(toy, "Toy", Later)
        plan = toy.plan
        monkeypatch.setattr(toy, "plan", lambda s: plan({k: s[k] for k in s if k != "tolerance"}))
        return Later

    return apply


def test_a_later_key_column_and_setting_leave_an_older_folder_whole(
    tmp_path, cli, toy_config, desk, upgrade
):
    out = tmp_path / "old"
    gamesweep.run(toy_config(bases=[1]), out)
    before = stamps(out)
    later = upgrade()
    assert GAMES.tables["toy"].keys.names == ["base", "mode"]
    assert cli("verify", out).code == 0
    with pytest.warns(UserWarning, match="before the columns twice"):
        results = gamesweep.run(toy_config(bases=[1, 2]), out)
    assert stamps(out).items() > before.items()
    assert_toy_rows(results, 20)
    added = "select distinct mode, twice from toy"
    assert results.sql(added).to_pylist() == [{"mode": "plain", "twice": None}]
    assert cli("verify", out).code == 0
    assert_five_readers_agree(results, "toy", but=["mode", "twice"])

    gamesweep.run(toy_config(bases=[3]), tmp_path / "new")
    both = gamesweep.open_results([out, tmp_path / "new"])
    counts = both.sql("select run, count(twice) n from toy group by all order by all").to_pylist()
    assert counts == [{"run": "new", "n": 10}, {"run": "old", "n": 0}]
    assert both.dataset("toy").to_table()["twice"].null_count == 20

    later.mode = "fancy"
    outcome = cli("run", toy_config(bases=[4]), "--out", out)
    assert outcome.code == 2
    assert "has no key mode" in outcome.err


def test_a_table_that_this_release_does_not_know_can_be_read(tmp_path, toy_config, monkeypatch):
    gamesweep.run(toy_config(), tmp_path / "out")
    monkeypatch.delitem(GAMES.modules, "toy")
    assert_toy_rows(gamesweep.open_results(tmp_path / "out"), 10)


def test_a_query_finds_the_nan_that_a_released_files_statistics_leave_out(copy):
    results = gamesweep.open_results(copy("functions", 3) / "rough")
    for condition in "isnan(value)", "value > 40":
        assert results.sql(f"select count(*) from results where {condition}")[0][0].as_py() == 33
    value, dataset = pc.field("value"), results.dataset("results")
    assert [dataset.count_rows(each) for each in (value.is_nan(), ~(value <= 40))] == [33, 33]


def test_released_verdicts_measures_and_axes_of_any_value_open_and_verify(copy, cli):
    folder = copy("finished", 4)
    verdicts = "select air_best1 from shootout order by x3"
    found = gamesweep.open_results(folder / "verdicts").sql(verdicts)[0].to_pylist()
    assert found[-1] == "depends"
    sizes = gamesweep.open_results(folder / "size").sql("select value from results order by 1")
    assert sizes[0].to_pylist() == [0, 2]
    first = "select visits from results where a = 0.5"
    assert gamesweep.open_results(folder / "duel").sql(first)[0].to_pylist() == [
        pytest.approx(4 / 3)
    ]
    for name in "verdicts", "size", "duel":
        assert cli("verify", folder / name).code == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Checksums hold Python's version.")
def test_the_script_of_format_4_finds_its_folders_finished(copy):
    folder = copy("finished", 4)
    before = {name: stamps(folder / name) for name in ("verdicts", "size", "duel")}
    subprocess.run([sys.executable, "sweeps.py"], cwd=folder, check=True)
    assert {name: stamps(folder / name) for name in before} == before


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="Checksums hold Python's version.")
def test_released_sweeps_of_functions_and_games_resume_and_grow(copy):
    folder = copy("functions", 3)
    names = ("rough", "unseeded", "duel")
    before = {name: stamps(folder / name) for name in names}
    for count in "100", "110":
        subprocess.run([sys.executable, "sweeps.py", count], cwd=folder, check=True)
    for name in names:
        assert gamesweep.open_results(folder / name).row_counts == {"results": 110}
        assert stamps(folder / name).items() > before[name].items()
