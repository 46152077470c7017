"""Each format of a query's answer, read back by another library."""

import csv
import gc
import io
import json
import os
import zipfile
from decimal import Decimal

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep import InputError
from gamesweep.pipeline.cli.tables.answers import Format, write_answer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FORMULAS = ["=1+1", "@SUM(A1)", "+A1", "-1+1", " =1", "\tx", "\r=1", "-1\n=1"]
NESTED = """select ['a', null] l, {'date': date '2020-01-31', 'it''s é': true} s,
    map {'k': 'nan'::double} m, [sum(2)]::hugeint[1] a, null::int[] n"""
NESTED_VALUES = [["a", None], {"date": "2020-01-31", "it's é": True}, [["k", None]], [2]]


def texts(*values, name="t"):
    return duckdb.connect().from_arrow(pa.table({name: pa.array(values, pa.string())}))


def written(answer, format, **options):
    sink = io.StringIO(newline="")
    write_answer(
        duckdb.connect().sql(answer) if isinstance(answer, str) else answer, format, sink, **options
    )
    return sink.getvalue()


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def save(tmp_path):
    def save(answer, name):
        with (tmp_path / name).open("w") as sink:
            write_answer(answer, Format.of_file(tmp_path / name), sink)
        return tmp_path / name

    return save


def test_csv_keeps_a_formula_from_running_and_says_so():
    with pytest.warns(UserWarning, match="such as '=name'.*--raw"):
        rows = csv_rows(written(texts(*FORMULAS, name="=name"), Format.CSV))
    assert rows == [[f"'{text}"] for text in ["=name", *FORMULAS]]


def test_csv_leaves_numbers_and_decks_alone():
    sql = "select -1.5e-20 a, -3 b, '-3,5,8' c, 'a=b' d, null e"
    assert written(sql, Format.CSV) == 'a,b,c,d,e\n-1.5e-20,-3,"-3,5,8",a=b,\n'


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text('=-\r\n", a'), min_size=1))
def test_raw_csv_gives_every_text_back(values):
    rows = csv_rows(written(texts(*values, "a\rb"), Format.CSV, raw=True))
    assert rows == [[value] for value in ["t", *values, "a\rb"]]


def test_the_flag_gives_raw_values(cli, all_games):
    arguments = "query", all_games, "select '=1+1' t", "--format", "csv"
    assert cli(*arguments, "--raw").out == "t\n=1+1\n"
    with pytest.warns(UserWarning, match="--raw"):
        assert cli(*arguments).out == "t\n'=1+1\n"


def test_nested_values_are_json_in_every_format(save):
    (row,) = json.loads(written(NESTED, Format.JSON), parse_constant=pytest.fail)
    assert list(row.values()) == [*NESTED_VALUES, None]
    *cells, empty = csv_rows(written(NESTED, Format.CSV))[1]
    assert (list(map(json.loads, cells)), empty) == (NESTED_VALUES, "")
    sheet = openpyxl.load_workbook(save(duckdb.connect().sql(NESTED), "a.xlsx")).active
    assert [cell.value for cell in sheet[2]] == [*cells, None]
    assert '{"date": "2020-01-31", "it\'s é": true}' in written(NESTED, Format.TABLE)


def test_types_that_python_would_garble_are_text_at_any_depth():
    sql = "select [interval 1 day] a, {'BLOB': 'a'::blob} b, ['infinity'::timestamptz] c, 1 a"
    assert json.loads(written(sql, Format.JSON)) == [
        {"a": ["1 day"], "b": {"BLOB": "a"}, "c": ["infinity"], "a_1": 1}
    ]


def test_json_keeps_every_digit_of_a_sum():
    assert written("select sum(9007199254740993) n", Format.JSON) == '[{"n": 9007199254740993}]\n'


def test_a_table_does_not_pass_control_characters_to_the_terminal():
    assert written(texts("a\x1b[2J\rb"), Format.TABLE).splitlines()[2] == r"a\x1b[2J\rb"


@pytest.mark.parametrize(
    ("total", "type"), [(2**53 + 1, "int64"), (2**70 + 1, "decimal128(38, 0)")]
)
def test_parquet_keeps_every_digit_of_a_sum(save, total, type):
    sql = f"""select sum({total}) as "a ""b", [sum({total})] as nested, {total}::uhugeint as u"""
    table = pq.read_table(save(duckdb.connect().sql(sql), "a.parquet"))
    assert table.to_pylist() == [{'a "b': total, "nested": [total], "u": total}]
    assert str(table.schema.types[0]) == type


def test_parquet_in_a_pipe_takes_the_wide_type_at_once_since_it_cannot_start_again():
    reading, writing = os.pipe()
    with open(writing, "w"), open(f"/dev/fd/{writing}", "w") as sink:
        write_answer(duckdb.connect().sql("select sum(2) n"), Format.PARQUET, sink)
    with open(reading, "rb") as pipe:
        column = pq.read_table(io.BytesIO(pipe.read()))["n"]
    assert (column.type, column.to_pylist()) == (pa.decimal128(38, 0), [Decimal(2)])


def test_a_spreadsheet_keeps_long_integers_booleans_and_markup(save):
    sql = "select 1000000000000001 a, true b, '<r>&</r>' c, 'inf'::double d, 0.1::double e"
    sheet = openpyxl.load_workbook(save(duckdb.connect().sql(sql), "a.xlsx")).active
    assert [cell.value for cell in sheet[2]] == ["1000000000000001", True, "<r>&</r>", "inf", 0.1]
    assert sheet["B2"].data_type == "b"


@pytest.mark.parametrize(
    "sql",
    [
        "select repeat('a', 32768) t",
        f"select 1 as {'a' * 32768}",
        "select null from range(1048576)",
    ],
    ids=["cell", "heading", "rows"],
)
def test_an_answer_that_no_sheet_holds_is_refused(save, sql):
    with pytest.raises(InputError, match="A sheet holds"):
        save(duckdb.connect().sql(sql), "a.xlsx")


def test_a_sheet_past_the_size_of_a_zip_file_is_refused(save, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 20_000)
    with pytest.raises(InputError, match="2 GiB"):
        save(duckdb.connect().sql("from range(2000)"), "a.xlsx")
    gc.collect()  # What XlsxWriter left open must close without a complaint.


def test_a_workbook_that_cannot_be_written_raises_the_systems_error():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb", buffering=0) as pipe, pytest.raises(BrokenPipeError):
        write_answer(texts("a"), Format.XLSX, io.TextIOWrapper(pipe))


def test_a_table_in_a_file_has_every_row():
    assert len(written("from range(1500)", Format.TABLE).splitlines()) == 1502


def test_json_keeps_every_column_of_one_name():
    assert json.loads(written("select 1 a, 2 a, 3 a", Format.JSON)) == [
        {"a": 1, "a_1": 2, "a_1_1": 3}
    ]


def test_documents_spell_each_row_on_one_line():
    sql = "select 'a' || chr(10) || 'b' t, true b, 1 / 3 n, 'inf'::double i"
    assert "| a b | true | 0.333333333333 | inf |\n" in written(sql, Format.MARKDOWN)
    assert "a b & true & $0.333333333333$ & inf \\\\\n" in written(sql, Format.LATEX)
