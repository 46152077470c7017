"""A function is given each value as the user wrote it, from an axis, a table or a file."""

import datetime
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gamesweep import InputError
from tests.pipeline.functions.test_evaluation import evaluate, plan


def given(function=lambda a: repr(a), **keys):
    rows, _, failure = evaluate(function, **keys)
    assert not failure
    return rows["value"].to_pylist()


VALUES = [
    [None, 1, 2],
    [None],
    [None, "a"],
    [None, False, True],
    [0.5, 2**53 + 1],
    [(1, 2), (3, (4, None))],
    [None, "auto", [1, 2], {"k": (1,), 2: 0.5}, 3],
    [1, "auto"],
    [0.5, 1, None, "sqrt"],
    [datetime.date(2024, 1, 31), Path("data.csv")],
]


@pytest.mark.parametrize("values", [*VALUES, [False, 0, 2.5]])
def test_the_values_of_an_axis_arrive_as_they_were_given(values):
    wanted = sorted(map(repr, values))
    assert sorted(given(axes={"a": values})) == wanted
    assert (
        sorted(given(lambda a: list(map(repr, a.tolist())), axes={"a": values}, batch=True))
        == wanted
    )


@pytest.mark.parametrize("values", [*VALUES, ["", "a"], [Fraction(1, 3), 2**70]])
def test_the_cells_of_a_table_arrive_as_they_were_given(values):
    frame = pd.DataFrame({"a": pd.Series(values, dtype=object)})
    for table in [{"a": value} for value in values], frame:
        assert given(points=table) == list(map(repr, values))


def test_an_int_among_floats_arrives_as_an_int_and_is_stored_as_a_float():
    """To scikit-learn, `max_features=1` is one feature and `1.0` is all of them."""
    values = [None, 0.5, 1, 2.0]
    for keys in {"axes": {"a": values}}, {"points": [{"a": value} for value in values]}:
        rows = evaluate(lambda a: {"a": a, "value": repr(a)}, **keys).rows
        assert rows.to_pydict() == {"a": values, "value": list(map(repr, values))}
        assert rows["a"].type == "double"
    assert given(axes={"a": [0, 0.0, 0.5]}) == ["0.0", "0.5"]
    assert given(lambda a: a.astype(str), axes={"a": [1, 0.5]}, batch=True) == ["0.5", "1.0"]


def test_containers_are_stored_as_json_and_each_call_gets_its_own_copy():
    def grow(a, n):
        a.append(n)
        return len(a)

    rows = evaluate(grow, {"a": [[{"k": (1, None)}]], "n": [1, 2]}).rows
    assert rows.to_pydict() == {"a": ['[{"k": [1, null]}]'] * 2, "n": [1, 2], "value": [2, 2]}
    assert given(lambda a: a.shape[0], axes={"a": np.eye(2)}) == [2, 2]


def test_a_function_may_hand_back_a_value_that_is_stored_as_text():
    rows = evaluate(lambda a: {"a": a, "win": 1}, {"a": [0.5, "sqrt", {"k": 1}]}).rows
    assert rows.to_pydict() == {"a": ["0.5", "sqrt", '{"k": 1}'], "win": [1, 1, 1]}


def test_a_row_of_none_is_a_point_and_a_missing_key_keeps_its_default():
    def model(a=5, b="x", how=abs, **more):
        return repr((a, b, how is abs, more))

    points = [{"a": None, "b": None}, {}, {"a": 1, "how": 2, "z": 3}]
    assert given(model, points=points) == [model(**point) for point in points]
    assert evaluate(model, points=points).rows["a"].to_pylist() == [None, 5, 1]
    assert given(points=pd.DataFrame({"a": [None, 1.5]})) == ["None", "1.5"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"points": [{"a": 1}, {"b": 2}]}, "row 2 has no a, which has no default"),
        ({"axes": {"a": [(1, 2), [1, 2]]}}, "would both be stored as"),
        ({"axes": {"a": [[abs]]}}, "sweep their names"),
        ({"points": [{"a": abs}]}, "sweep their names"),
    ],
)
def test_a_value_that_cannot_arrive_as_given_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        plan(lambda a, b=1: a, **keys)


FILES = {
    "clean": "a,max_n\n0.5,3\n,1200\n",
    "a title": "My points, first try\n\na,max_n\n0.5,3\n,1200\n",
    "a trailing separator": "a,max_n,\n0.5,3,\n,1200,\n",
    "capitals": "A,Max N\n.5,+3\nNaN,1200\n",
    "semicolons": "a;max_n\n0,5;3\n#N/A;1200\n",
    "tabs and a percentage": "a\tmax_n\n50%\t3\nNA\t1200\n",
    "a fraction": "a,max_n\n1/2,3\nnull,1200\n\n,\n",
}


@pytest.mark.filterwarnings("ignore:Row 1 of your points is skipped")
@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_a_file_as_people_save_it_gives_the_points_of_a_clean_one(text, tmp_path):
    (path := tmp_path / "points.csv").write_text(text)
    points = plan(lambda a, max_n: a, points=path).design.table(0, 2).to_pydict()
    assert repr(points) == repr({"a": [0.5, None], "max_n": [3, 1200]})


@pytest.mark.parametrize("cell", ['"1,200"', "1 200", "three", "#DIV/0!", "007"])
def test_an_odd_cell_in_a_column_of_numbers_is_refused_by_name(cell, tmp_path):
    (path := tmp_path / "points.csv").write_text(f"a\n3\n{cell}\n")
    with pytest.raises(InputError, match=f"row 3, column a: '{cell.strip(chr(34))}'"):
        plan(lambda a: 2 * a, points=path)


def test_columns_of_text_and_labels_stay_text(tmp_path):
    (path := tmp_path / "points.csv").write_text(",a,kind,id\n0,inf,NA,007\n1,1e3,EU,7\n")
    assert plan(lambda a, kind: a, points=path).design.table(0, 2).to_pydict() == {
        "column1": [0, 1],
        "a": [math.inf, 1000.0],
        "kind": ["NA", "EU"],
        "id": ["007", "7"],
    }
