from concurrent.futures import ThreadPoolExecutor

import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import gamesweep
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.solvers.errors import InputError
from tests.support.readers import READERS, assert_five_readers_agree
from tests.support.runs import ALL_GAMES, assert_toy_rows, table_files


@pytest.mark.parametrize(
    "table", ["truel", "truel_frontier", "bidding_games", "bidding_openings", "bidding_payoffs"]
)
def test_five_readers_find_the_same_rows_unaided(all_games, table):
    assert_five_readers_agree(gamesweep.open_results(all_games), table)


@pytest.mark.parametrize("reader", READERS)
def test_a_decimal_finds_its_rows(all_games, reader):
    frame = READERS[reader](str(all_games / "truel"))
    assert (frame["x1"] == 0.3).sum() == 2 * 11 * 11


def test_every_file_has_its_tables_schema_and_settings(all_games):
    for name, path in table_files(all_games).items():
        table, file = GAMES.tables[name.partition("/")[0]], pq.ParquetFile(path)
        assert file.schema_arrow.equals(table.columns)
        assert all(field.metadata[b"description"] for field in file.schema_arrow)
        for index, column in enumerate(table.columns.names):
            chunk = file.metadata.row_group(0).column(index)
            assert chunk.compression == "ZSTD"
            assert ("BYTE_STREAM_SPLIT" in chunk.encodings) == (column in table.computed)


def test_the_record_tells_what_was_run_and_how_long_it_took(all_games):
    record = gamesweep.open_results(all_games).record
    assert record.config == ALL_GAMES
    assert record.format_version == 4
    assert {"gamesweep", "numba", "python"} < set(record.versions)
    (attempt,) = record.attempts
    assert (attempt.outcome, attempt.cores, attempt.progress) == ("finished", 2, 1)
    assert 0 < attempt.task_seconds < attempt.seconds


@pytest.mark.parametrize(
    "name", ["base=7/n=3", "a[1]*?", 'it\'s "é" 100%', "back\\slash", "{a,b}", "caf\udce9"]
)
def test_the_folders_own_path_does_not_mislead_a_query(tmp_path, cli, toy_config, name):
    gamesweep.run(toy_config(bases=[5]), tmp_path / "a1-lookalike")
    results = gamesweep.run(toy_config(bases=[1, 2]), tmp_path / name)
    assert_toy_rows(results, 20)
    assert results.sql("select distinct base from toy order by 1")["base"].to_pylist() == [1, 2]
    assert results.sql("from toy").schema.types == results.dataset("toy").schema.types
    assert results.dataset("toy").count_rows(filter=ds.field("base") == 2) == 10
    assert cli("verify", tmp_path / name).code == 0


def test_a_run_can_be_moved(tmp_path, toy_config):
    gamesweep.run(toy_config(), tmp_path / "here")
    assert_toy_rows(gamesweep.open_results((tmp_path / "here").rename(tmp_path / "there")), 10)


def test_a_table_with_no_finished_file_is_empty(tmp_path, toy_config, desk):
    desk.order("fail", "1-0-top")
    with pytest.raises(gamesweep.RunError):
        gamesweep.run(toy_config(parts=1), tmp_path / "out")
    with pytest.warns(gamesweep.PartialRunWarning):
        results = gamesweep.open_results(tmp_path / "out")
    assert (results.tables, len(results.sql("from toy"))) == ([], 0)


def test_an_unknown_table_is_bad_input(all_games):
    with pytest.raises(InputError, match=r"no table 'duel'.*truel"):
        gamesweep.open_results(all_games).dataset("duel")


def test_a_file_url_is_decoded(tmp_path, toy_config):
    out = tmp_path / "a b%"
    assert gamesweep.run(toy_config(), out.as_uri()).out == str(out)
    assert_toy_rows(gamesweep.open_results(out.as_uri().replace("://", "://localhost")), 10)


@pytest.mark.parametrize("second", ["b/out", "b*/out"], ids=["by DuckDB", "through Arrow"])
def test_several_folders_are_read_as_one(tmp_path, cli, toy_config, all_games, second):
    outs = [tmp_path / "a/out", tmp_path / second, all_games]
    gamesweep.run(toy_config(rows=5), outs[0])
    gamesweep.run(toy_config(rows=7), outs[1])
    sql = "select run, count(*) n from toy group by all order by all"
    assert cli("query", outs[0], sql, "--with", outs[1], "--format", "csv").out == (
        f"run,n\na/out,10\n{second},14\n"
    )
    results = gamesweep.open_results(dict(zip(["it's", "fine", "real"], outs, strict=True)))
    assert results.sql(sql).to_pydict() == {"run": ["fine", "it's"], "n": [14, 10]}
    assert results.sql("select distinct run from truel")["run"].to_pylist() == ["real"]
    assert results.dataset("toy").count_rows(filter=ds.field("run") == "fine") == 14
    assert results.row_counts["toy"] == 24
    with pytest.raises(InputError, match="only once"):
        gamesweep.open_results([outs[0], f"{outs[0]}/"])


def test_an_answer_is_one_step_from_pandas_polars_and_xarray(all_games):
    results = gamesweep.open_results(all_games)
    sql = "select x1, x2, win1 from truel where x3 = 1 and air = 'allowed' order by all"
    wins = results.sql(sql)["win1"].to_pylist()
    assert (
        results.to_pandas(sql)["win1"].tolist() == results.to_polars(sql)["win1"].to_list() == wins
    )
    grid = results.to_xarray(sql, ["x1", "x2"])
    assert grid["win1"].values.ravel().tolist() == wins
    assert grid["win1"].sel(x1=0.3, x2=0.8) == wins[3 * 11 + 8]
    with pytest.raises(InputError, match="air still varies"):
        results.to_xarray("select x1, x2, air from truel where x3 = 1", ["x1", "x2"])
    with pytest.raises(InputError, match="did you mean 'x1'"):
        results.to_xarray(sql, "x11")
    with pytest.raises(InputError, match="no grid"):
        results.to_xarray("select n a, n b, n c from range(5000) t(n)", ["a", "b", "c"])


def test_queries_may_come_from_several_threads(all_games):
    results = gamesweep.open_results(all_games)
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(results.sql, ["select count(*) from truel"] * 16)
    assert {answer[0][0].as_py() for answer in answers} == {2662}
