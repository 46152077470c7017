"""A user's own points: every form of one table is one sweep."""

import datetime
import json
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
from gamesweep.pipeline.accuracies import PointsSection, block_of
from gamesweep.pipeline.config import load
from gamesweep.pipeline.sweeps import GAMES

CLEAN = "label,x1,x2,x3,weight\nGardner,0.5,0.8,1,3\nDéjà vu,0.04,0.375,0.9,1.5\n"
TABLE = {
    "label": ["Gardner", "Déjà vu"],
    "x1": [0.5, 0.04],
    "x2": [0.8, 0.375],
    "x3": [1, 0.9],
    "weight": [3.0, 1.5],
}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def points_of(points):
    return load({"truel": {"points": points}}, GAMES).partitions[0].points


def labels_in(points):
    return points.rows.drop_columns(points.names).to_pydict()


def saved(folder, data):
    path = folder / "l'été [1].CSV"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and points": CLEAN.replace(",", ";"),
    "excel's unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "a mark": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "percentages": SEMICOLONS.replace("0,375", "37,5\N{NO-BREAK SPACE}%").replace("0,5;", "50%;"),
    "fractions and exponents": CLEAN.replace("0.375", "3/8").replace("0.04", "4.0E-02"),
    "a title": 'Table 2: x1, "x2" and x3; all,,\n\n' + CLEAN,
    "excel's hint": "sep=;\n" + SEMICOLONS,
    "empty rows and columns": CLEAN.replace("\n", ",\n,,,,,\n\n  \n"),
    "spaces and quotes": CLEAN.replace(",", ", ").replace("Gardner", '"Gardner"'),
    "another order": "X3,Weight,X2,X1,LABEL\n1,3,0.80,.5,Gardner\n0.9,1.5,0.375,0.04,Déjà vu",
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_as_spreadsheets_save_it_is_the_same_sweep(data, tmp_path):
    assert points_of(saved(tmp_path, data)) == points_of(TABLE)


FORMS = {
    "pandas": pd.DataFrame,
    "pandas, filtered": lambda table: pd.DataFrame(table, index=[7, 3]),
    "pandas, indexed": lambda table: pd.DataFrame(table).set_index("label"),
    "pandas, short floats": lambda table: pd.DataFrame(table).astype({"x1": "float32"}),
    "pandas, mixed": lambda table: pd.DataFrame(table | {"x2": [0.8, Fraction(3, 8)]}),
    "pandas, categories": lambda table: pd.DataFrame(table).astype({"label": "category"}),
    "dict(df)": lambda table: dict(pd.DataFrame(table)),
    "to_dict": lambda table: pd.DataFrame(table).to_dict(),
    "records": lambda table: pd.DataFrame(table).to_dict("records"),
    "numpy records": lambda table: pd.DataFrame(table).to_records(index=False),
    "polars": lambda table: pl.DataFrame(table, strict=False),
    "arrow": pa.table,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_table_from_python_is_the_same_sweep(form):
    assert points_of(form(TABLE)) == points_of(TABLE)


def test_parquet_lists_and_arrays_are_the_same_sweep(tmp_path):
    pq.write_table(pa.table(TABLE), tmp_path / "mine.pq")
    assert points_of(tmp_path / "mine.pq") == points_of(TABLE)
    listed = points_of([["1/2", "80%", 1], [0.04, Fraction(3, 8), 0.9]])
    assert listed == points_of(np.array([[0.5, 0.8, 1], [0.04, 0.375, 0.9]], np.float32))
    assert listed == points_of(saved(tmp_path, 'x1,x2,x3\n"0,5","0,8",1\n0.04,0.375,0.9'))


def test_the_identity_is_the_values_in_a_spelling_that_never_changes():
    assert points_of([{"x1": "1/3", "x2": "50%", "x3": 1, "Who?": "é"}]).settings[
        "points"
    ].content == (
        b'{"x":[["1/3"],[0.5],[1.0]],"labels":{"who":["\\u00e9"]},"kinds":{"who":"string"}}'
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.floats(0, 1) | st.fractions(0, 1)] * 3), min_size=1, max_size=5))
def test_a_block_holds_the_exact_numbers_each_rounded_once(listed):
    exact = [tuple(Fraction(str(x)) for x in point) for point in listed]
    own = points_of(listed)
    block = block_of(points_of_settings(own), 0, len(listed))
    assert [block.exact(at) for at in range(len(block))] == exact
    assert block.x.T.tolist() == [[float(x) for x in point] for point in exact]
    misses = block.values.miss[block.picks].T.tolist()
    assert misses == [[float(1 - x) for x in point] for point in exact]


def points_of_settings(own):
    return GAMES["truel"].plan(own.settings)[0].points


def test_labels_keep_their_kinds_and_codes_stay_text(tmp_path):
    text = "x1,x2,x3,Row No.,code,ok,size,note\n1,1,1,1,007,TRUE,1e3,\n1,1,1,,12,false,2,\n"
    assert labels_in(points_of(saved(tmp_path, text))) == {
        "row_no": [1, None],
        "code": ["007", "12"],
        "ok": [True, False],
        "size": [1000.0, 2.0],
        "note": [None, None],
    }
    thousands = saved(tmp_path, "x1;x2;x3;cost\n0,5;1;1;1.234\n")
    with pytest.warns(UserWarning, match="'cost' is kept as text, since row 2 has '1.234'"):
        assert labels_in(points_of(thousands)) == {"cost": ["1.234"]}
    dated = points_of([{"x1": 1, "x2": 1, "x3": 1, "day": datetime.date(2024, 1, 31)}])
    assert labels_in(dated) == {"day": ["2024-01-31"]}


@pytest.mark.parametrize("name", ["Win1", "firing", "chosen", "run"])
def test_a_label_gives_way_to_a_column_of_the_results(name):
    with pytest.warns(UserWarning, match=f"called given_{name.lower()}"):
        own = points_of([{"x1": 1, "x2": 1, "x3": 1, name: "mine"}])
    assert labels_in(own) == {f"given_{name.lower()}": ["mine"]}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Title\n\n" + CLEAN.replace("0.375", "#DIV/0!"), r"\.CSV: row 5, column x2: '#DIV/0!' is"),
        (CLEAN.replace("0.8", "80"), 'row 2, column x2: .*"80%" for a percentage'),
        (CLEAN.replace("\nD", "\n\nD").replace("0.9", ""), "row 4, column x3 is empty"),
        (CLEAN + "Total,,,,4.5\n", "row 4, column x1 is empty"),
        (CLEAN.replace(".", ","), "row 2 has 7 cells, but the header has 5"),
        (CLEAN.replace("Gardner", '"Gardner'), "row 2 cannot be read"),
        (CLEAN.replace("x2", "y"), "no column x2"),
        (CLEAN.replace("x3", "x3 (%)"), "no column x3"),
        (CLEAN.replace("weight", "X1"), "two columns x1"),
        (CLEAN.replace("weight", "Label"), "would be called label"),
        (CLEAN.replace("weight", "x4"), "at most 3 seats"),
        ("0.1,0.2,0.3\n", "add a header"),
        ("", "add a header"),
        ("x1,x2,x3\n", "no points"),
        (b"PK\3\4\0\0\0\0", "as plain text, in CSV"),
        (b"PAR1 cut short", "cannot read it"),
        pytest.param("x1,x2,x3\n" + "1,1,1\n" * (10**6 + 200), "over 1,000,000 rows", id="long"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(data, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        points_of(saved(tmp_path, data))


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"points": 1000}, "sample = "),
        ({"points": [0.3, 0.5, 1]}, "row 1 is 0.3, not a point"),
        ({"points": [[0.3, 0.5, 1], [0.3, 0.5]]}, "row 2, column x3 is empty"),
        ({"points": []}, "no column x1"),
        ({"points": {"x1": [1], "x2": [1], "x3": [1, 1]}}, "from 1 to 2 values"),
        ({"points": "no-such.csv"}, "no-such.csv: cannot read it: No such file"),
        ({"points": pd.DataFrame(TABLE | {"x2": [1, np.nan]})}, "row 2, column x2 is empty"),
        ({"points": [[1, 1, 1]], "accuracy": 1}, "--set truel.accuracy=unset"),
        (dict(pd.DataFrame(TABLE)), "these are a table's columns"),
        (pl.DataFrame(TABLE, strict=False).to_dict(), "these are a table's columns"),
        (pd.DataFrame(TABLE), "give the table as a section's points"),
    ],
)
def test_a_bad_table_is_refused_with_its_cure(section, cause):
    with pytest.raises(InputError, match=cause):
        load({"truel": section}, GAMES)


def test_plain_lists_stay_axes_with_a_warning_if_they_look_like_columns():
    with pytest.warns(UserWarning, match="look like a table's columns"):
        config = load({"truel": dict.fromkeys(["x1", "x2", "x3"], (0.5, 0.1, 0.9, 1))}, GAMES)
    assert config.partitions[0].points.size == 64


def test_a_path_starts_from_the_configs_file_but_from_the_shell_if_set(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "my.toml").write_text('[truel]\npoints = "a,b.csv"')
    (tmp_path / "study" / "a,b.csv").write_text("x1,x2,x3\n1,1,1")
    (tmp_path / "a,b.csv").write_text("x1,x2,x3\n0,0,0")
    monkeypatch.chdir(tmp_path)
    for overrides, x in ([], 1), (["truel.points=a,b.csv"], 0):
        config = load("study/my.toml", GAMES, overrides)
        assert config.partitions[0].points == points_of([[x] * 3])
        assert config.sections == {"truel": {"points": "a,b.csv"}}


def test_the_record_holds_no_long_table():
    for points in [[0.5, 0.25, 1]] * 500, pd.DataFrame(TABLE):
        assert len(json.dumps(load({"truel": {"points": points}}, GAMES).sections)) < 100


def test_points_with_fewer_seats_leave_their_last_columns_empty():
    class Five(PointsSection):
        most_dimensions = 5

    section = Five.read("five", {"points": [[1] * 5, [0] * 3, [0.5] * 5]})
    assert section.dimensions_given() == [3, 5]
    three, five = section.read_points("five", [3, 5], ())
    assert block_of(three, 0, 1).x.tolist() == [[0]] * 3
    assert block_of(five, 0, 2).x.tolist() == [[1, 0.5]] * 5
    with pytest.raises(InputError, match="row 2, column x4 is empty"):
        section.read_points("five", [5], ())
    with pytest.raises(InputError, match="no point has 4 seats"):
        section.read_points("five", [3, 4, 5], ())
