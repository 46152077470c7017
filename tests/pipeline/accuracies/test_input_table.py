"""Tables that are easy to misread: each is read as written, or refused with its cause."""

import itertools
import unicodedata
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesweep import InputError
from gamesweep.pipeline.accuracies import block_of
from gamesweep.pipeline.config import load
from gamesweep.pipeline.config.toml import read_text
from gamesweep.pipeline.points import input_table
from gamesweep.pipeline.points.arguments import Parameters, table_of_points
from gamesweep.pipeline.points.input_table import read_table
from gamesweep.pipeline.sweeps import GAMES
from tests.pipeline.accuracies.test_own import labels_in, points_of, saved

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

X = {"x1": [0.3, 0.1], "x2": [0.5, 0.5], "x3": [1, 1]}


def labelled(*labels):
    return "who,x1,x2,x3\n" + "".join(f"{label},0.1,0.5,1\n" for label in labels)


@pytest.mark.parametrize("label", ["≥0.5", "Δx", "€5", "σ²", "A→B", "Ã©", "三人", "+AGE-"])
def test_valid_utf8_is_read_as_utf8_in_points_and_configs(label, tmp_path):
    assert labels_in(points_of(saved(tmp_path, labelled(label)))) == {"who": [label]}
    config = saved(tmp_path, f'# coding: latin-1\nname = "{label}"\n[truel]\naccuracy = 1')
    assert load(config, GAMES).name == label


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1, max_size=6))
def test_any_label_in_utf8_comes_back(tmp_path_factory, label):
    path = saved(tmp_path_factory.getbasetemp(), labelled(label))
    assert read_text(path) == labelled(label)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_is_read_however_late_it_comes(encoding, tmp_path):
    text = labelled(*["a"] * 20_000, "Größe €")
    assert read_text(saved(tmp_path, text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["", "é", "5 1 2\x1b", "\x1b[1mÃ©\x1b[0m", "\x01\x02é", "~{<:~}"])
def test_valid_utf8_is_read_however_short_it_is(text, tmp_path):
    assert read_text(saved(tmp_path, text)) == text


def test_the_end_mark_of_dos_is_no_part_of_a_file(tmp_path):
    assert read_text(saved(tmp_path, b"5 1 2\r\r\n\x1a")) == "5 1 2\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "x1,x2,x3\n0.1,0.5,1\n\nx1,x2,x3,x4\n0.1,0.5,1,1",
            "row 4 is a header below data in row 2",
        ),
        ("x1,x2,x3\n0.1,0.5,1\n\nx1,x2,x3\n0.1,0.5,1", "row 4 is a second header"),
        ("1/3;50%\nx1,x2,x3\n0.1,0.5,1", "row 2 is a header below data in row 1"),
        ("Ann,0.1,0.5,1\n" + labelled("Bob"), "row 2 is a header below data in row 1"),
    ],
)
def test_a_row_of_data_is_never_a_title(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        points_of(saved(tmp_path, text))


def test_each_skipped_title_is_reported(tmp_path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        own = points_of(saved(tmp_path, 'sep=,\n"Duels\n,,\nSeed,42\n' + labelled('"Ann"')))
    assert [str(warning.message) for warning in caught] == [
        """Row 2 of your points is skipped as a title: '"Duels'.""",
        "Row 4 of your points is skipped as a title: 'Seed,42'.",
    ]
    assert labels_in(own) == {"who": ["Ann"]}


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("x0,x1,x2,x3", "1 .* 'x0'"),
        ("x1,x2,x3,x4 (new)", r"4 .* 'x4 \(new\)'"),
        ("x1,x2,x3,", "4 .* ''"),
        ("x1,x2,x3,Unnamed: 3", "4 .* 'Unnamed: 3'"),
    ],
)
def test_a_label_that_may_be_meant_as_a_seat_is_named(header, column, tmp_path):
    with pytest.warns(UserWarning, match=f"Column {column}, is kept as the label"):
        load({"shootout": {"points": saved(tmp_path, f"{header}\n0.1,0.2,0.3,0.4")}}, GAMES)


@pytest.mark.parametrize("start", ["id,", ""])
def test_a_header_cell_may_hold_a_line_break(start, tmp_path):
    text = f'{start}"Name\r\nof duel",x1,x2,x3\r\n{start}"a\r\nb",0.1,0.5,1\r\n'
    assert labels_in(points_of(saved(tmp_path, text)))["name_of_duel"] == ["a\nb"]


@pytest.mark.parametrize(
    "labels",
    [
        ["1.1", "1.10"],
        ["2E310", "1"],
        ["1e-400", "0.0"],
        ["0", "-0"],
        ["9007199254740993", "0.5"],
        ["12345678901234567890123", "1"],
        ["0.10000000000000000001", "0.1"],
    ],
)
def test_labels_that_floats_would_merge_or_change_stay_text(labels, tmp_path):
    with pytest.warns(UserWarning, match="'who' is kept as text"):
        assert labels_in(points_of(saved(tmp_path, labelled(*labels)))) == {"who": labels}


def test_numbers_that_floats_keep_apart_are_floats(tmp_path):
    own = points_of(saved(tmp_path, labelled("1.10", "2.999999999999999889e-01", "1e300", "1.10")))
    assert labels_in(own) == {"who": [1.1, 0.3, 1e300, 1.1]}


def test_decimal_ids_in_parquet_keep_every_digit(tmp_path):
    ids = [10**30 + 1, 10**30 + 2]
    columns = {"id": pa.array(ids, pa.decimal128(38, 0)), "price": [Decimal("1.5"), None]}
    pq.write_table(pa.table(X | columns), tmp_path / "ids.parquet")
    labels = labels_in(points_of(tmp_path / "ids.parquet"))
    assert labels == {"id": list(map(str, ids)), "price": [1.5, None]}


INDEXES = {
    "text": (pd.Index(["a", "b"]), {"index": ["a", "b"]}),
    "named": (pd.Index(["a", "b"], name="who"), {"who": ["a", "b"]}),
    "named range": (pd.RangeIndex(5, 7, name="case"), {"case": [5, 6]}),
    "filtered": (pd.Index([7, 3]), {}),
    "levels": (pd.Index([("a", 1), ("b", 2)]), {"level_0": ["a", "b"], "level_1": [1, 2]}),
    "months": (pd.period_range("2020-01", "2020-02", freq="M"), {"index": ["2020-01", "2020-02"]}),
}


@pytest.mark.parametrize(("index", "labels"), INDEXES.values(), ids=INDEXES)
def test_an_index_gives_the_same_labels_from_a_frame_and_from_its_file(index, labels, tmp_path):
    frame = pd.DataFrame(X, index=index)
    frame.to_parquet(tmp_path / "frame.parquet")
    assert labels_in(points_of(frame)) == labels
    assert points_of(tmp_path / "frame.parquet") == points_of(frame)


def test_without_pandas_its_files_are_read_and_what_is_lost_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(input_table, "find_spec", lambda name: None)
    pd.DataFrame(X).to_parquet(tmp_path / "plain.parquet")
    pd.DataFrame(X, index=[7, 3]).to_parquet(tmp_path / "filtered.parquet")
    pd.DataFrame(X, index=INDEXES["months"][0]).to_parquet(tmp_path / "months.parquet")
    assert points_of(tmp_path / "plain.parquet") == points_of(X)
    for name in "filtered", "months":
        with pytest.warns(UserWarning, match="Install pandas"):
            assert points_of(tmp_path / f"{name}.parquet") == points_of(X)


COLUMNS = {
    "periods": (pd.PeriodIndex(["2020-01", None], freq="M"), ["2020-01", None]),
    "bins": (pd.cut([1, 9], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
    "missing text": (pd.array(["a", pd.NA], "string"), ["a", None]),
    "missing ids": (pd.array([2**60 + 1, pd.NA], "Int64"), [2**60 + 1, None]),
    "missing truths": (pd.array([True, pd.NA], "boolean"), [True, None]),
    "missing times": (pd.to_datetime(["2020-01-31", None]), ["2020-01-31 00:00:00", None]),
    "sparse": (pd.arrays.SparseArray([0.3, np.nan]), [0.3, None]),
    "float16": (np.float16([0.3, np.nan]), [0.3, None]),
    "nullable float32": (pd.array([0.3, pd.NA], "Float32"), [0.3, None]),
    "categories of float32": (pd.Categorical(np.float32([0.3, 0.1])), [0.3, 0.1]),
}


@pytest.mark.parametrize(("column", "shown"), COLUMNS.values(), ids=COLUMNS)
def test_a_column_of_a_frame_is_what_pandas_shows(column, shown):
    frame = pd.DataFrame(X | {"who": column})
    for source in frame, dict(frame):
        assert labels_in(points_of(source)) == {"who": shown}


def test_missing_values_of_pandas_are_missing_in_a_list_too():
    assert labels_in(points_of(X | {"who": [pd.NA, pd.NaT], "why": ["", "a"]})) == {
        "who": [None, None],
        "why": [None, "a"],
    }


def test_short_floats_are_the_accuracies_that_they_show():
    half = {name: np.float16(values) for name, values in X.items()}
    single = pl.DataFrame(X).cast(pl.Float32)
    for source in half, pd.DataFrame(half), pa.table(half), single, single.to_dict():
        assert points_of(source) == points_of(X)


def test_a_timestamp_past_the_year_9999_is_refused_by_its_column(tmp_path):
    far = pa.array([0, 2**62], pa.timestamp("us"))
    pq.write_table(pa.table(X | {"until": far}), tmp_path / "far.parquet")
    with pytest.raises(InputError, match=r"column until cannot be read .* save it as text"):
        points_of(tmp_path / "far.parquet")


@pytest.mark.parametrize(
    "text",
    [
        "Rate,n,kind,on,note\n-0.5,3,007,TRUE,\n\n12.5,0,b,false,\n",
        "sep=;\nRate;n;kind;on;note\n-0,5;3;007;TRUE;\n12,5;0;b;false;\n",
        "Rate\tn\tkind\ton\tnote\n-0,5\t3\t007\tTRUE\n12,5\t0\tb\tfalse\n",
    ],
)
def test_a_table_with_any_columns_is_read_into_arrow(text, tmp_path):
    expected = {"Rate": [-0.5, 12.5], "n": [3, 0], "kind": ["007", "b"], "on": [True, False]}
    expected["note"] = pa.nulls(2, pa.string())
    assert table_of_points(saved(tmp_path, text), Parameters()) == pa.table(expected)


SPELLINGS = {
    "quotes after a space": 'x1, x2, x3, who\n0.1, 0.5, 1, "Zoé"',
    "bars": "who|x1|x2|x3\nZoé|0.1|0.5|1",
    "a combining accent": unicodedata.normalize("NFD", labelled("Zoé")),
    "padding": labelled("\tZoé  "),
    "separators after the last cell": "who,x1,x2,x3\nZoé,0.1,0.5,1,, ",
    "seats spelt otherwise": "# x1,X_2,x 3,who\n0.1,0.5,1,Zoé",
    "a header far down": "\n" * 99 + labelled("Zoé"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_another_spelling_is_the_same_point(text, tmp_path):
    assert points_of(saved(tmp_path, text)) == points_of(saved(tmp_path, labelled("Zoé")))


def test_semicolons_mean_decimal_commas_unless_an_accuracy_has_a_point(tmp_path):
    for accuracy, label in ("1/3", 1.5), ("0.3", "1,5"):
        own = points_of(saved(tmp_path, f"x1;x2;x3;who\n{accuracy};1;1;1,5"))
        assert labels_in(own) == {"who": [label]}


def test_booleans_are_read_in_any_case_and_from_numpy(tmp_path):
    in_text = labels_in(points_of(saved(tmp_path, labelled("True", "false"))))
    in_numpy = labels_in(points_of(X | {"who": np.array([True, False])}))
    assert in_text == in_numpy == {"who": [True, False]}


@pytest.mark.parametrize(("number", "kind"), [(2**63 - 1, int), (2**63, str), (-(2**63) - 1, str)])
def test_integers_beyond_64_bits_are_text(number, kind):
    assert labels_in(points_of(X | {"who": [number, None]})) == {"who": [kind(number), None]}


def test_long_ids_with_gaps_survive_a_file_from_pandas(tmp_path):
    frame = pd.DataFrame(X | {"who": pd.Series([2**60 + 1, None], dtype=object)})
    frame.to_parquet(tmp_path / "ids.parquet")
    assert labels_in(points_of(tmp_path / "ids.parquet")) == {"who": [2**60 + 1, None]}


def test_an_index_named_like_a_column_is_refused():
    with pytest.raises(InputError, match="two columns x1"):
        points_of(pd.DataFrame(X).set_index("x1", drop=False))


def test_the_limit_on_rows_is_exact_and_no_source_is_cut_short(monkeypatch, tmp_path):
    monkeypatch.setattr(input_table, "MOST_ROWS", 2)
    assert read_table(X, bool).row_numbers == [1, 2]
    three = {"x1": [1, 1, 1]}
    text = saved(tmp_path, "x1\n1\n1\n1")
    for source in three, pd.DataFrame(three), pa.table(three), text, itertools.repeat([1]):
        with pytest.raises(InputError, match="over 2 rows"):
            read_table(source, bool)


def test_an_accuracy_keeps_the_digits_that_a_float_lacks(tmp_path):
    own = points_of(saved(tmp_path, "x1,x2,x3\n0.30000000000000000001,1,1"))
    assert block_of(own, 0, 1).exact(0)[0] == Fraction("0.30000000000000000001")


def test_a_float_is_checked_and_its_zero_has_no_sign():
    assert points_of([[-0.0, 1, 1]]) == points_of([[0, 1, 1]])
    with pytest.raises(InputError, match=r"column x2: 1\.5 is not a chance"):
        points_of([[1, 1.5, 1]])


def test_a_gap_among_the_seats_is_refused():
    with pytest.raises(InputError, match="row 2, column x2 is empty"):
        load({"shootout": {"points": [[1, 1, 1], [1, None, 1, 1], [1, 1, 1, 1]]}}, GAMES)


def test_a_slice_of_the_points_keeps_their_numbers_and_labels(tmp_path):
    block = block_of(points_of(saved(tmp_path, labelled(*"abcd"))).cut(1, 4), 2, 4)
    assert block.labels["who"].to_pylist() == ["c", "d"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_is_no_part_of_the_text(encoding, tmp_path):
    assert read_text(saved(tmp_path, labelled("é").encode(encoding))) == labelled("é")
