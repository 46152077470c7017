"""Calling a function on points, and the table that its results make. No process is started."""

import dataclasses
import enum
import math
import random
import time
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions.evaluation import Evaluator
from gamesweep.pipeline.functions.shipping import unpack
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.solvers.errors import InputError


def plan(function, axes=None, **keys):
    points = {} if "points" in keys else {"axes": axes or {"n": [0, 1]}}
    (partition,) = GAMES["function"].plan({"call": function, **points, **keys})
    return partition


def evaluate(function, axes=None, start=0, stop=None, seconds=math.inf, **keys):
    partition = plan(function, axes, **keys)
    evaluator = Evaluator(function, partition.calling)
    return evaluator.evaluate(partition.design, start, stop or partition.parts, seconds)


def results(*returned, **keys):
    """The table, without its parameter, of a function that returns each of these in turn."""
    rows, _, failure = evaluate(lambda n: returned[n], {"n": range(len(returned))}, **keys)
    if failure:
        raise failure
    return rows.drop_columns("n")


@dataclasses.dataclass
class Record:
    win: float


class Pair(NamedTuple):
    win: float
    seats: tuple


class Mode(enum.Enum):
    FAST = "fast"


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (0.5, [{"value": 0.5}]),
        (np.int8(3), [{"value": 3}]),
        (np.datetime64(1, "ns"), [{"value": "1970-01-01T00:00:00.000000001"}]),
        (Fraction(1, 4), [{"value": 0.25}]),
        (np.eye(2), [{"value": [[1.0, 0.0], [0.0, 1.0]]}]),
        ({"mode": Mode.FAST, "ok": np.True_}, [{"mode": "fast", "ok": True}]),
        ({"n": 0, "win": 1}, [{"win": 1}]),
        (Record(0.5), [{"win": 0.5}]),
        (Pair(0.5, (1, 2)), [{"win": 0.5, "seats": [1, 2]}]),
        (pd.Series({"win": 0.5}), [{"win": 0.5}]),
        (pd.DataFrame({"t": [1, 2]}), [{"t": 1}, {"t": 2}]),
        ([1, 2], [{"value": 1}, {"value": 2}]),
        ([Record(1.0), {"t": 2}], [{"win": 1.0, "t": None}, {"win": None, "t": 2}]),
        ([], []),
    ],
)
def test_each_kind_of_result_becomes_rows(returned, expected):
    assert repr(results(returned).to_pylist()) == repr(expected)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ((1, 2), "a tuple"),
        ({"z": 1j}, "of type complex"),
        ({"inner": {"a": 1}}, "of type dict"),
        ({"n": 7}, "column n, and that name is taken"),
        ({"Run": 7}, "column Run, and that name is taken"),
        ({"win": 1, "WIN": 2}, "name is taken"),
        ({1: 2}, "named 1"),
        ({"mixed": [1, "a"]}, "different types"),
        (2**64, "too large"),
    ],
)
def test_an_unusable_result_is_refused_with_its_point(returned, message):
    with pytest.raises(ResultError, match=f"At n=1, the function returned .*{message}"):
        results(None, returned)


@pytest.mark.parametrize(
    ("first", "second"),
    [(1, "one"), ([{"value": [1]}], 2.0), (2**53 + 1, 0.5), ({"win": 1}, {"Win": 1})],
)
def test_types_that_cannot_share_a_column_are_refused_with_both_points(first, second):
    with pytest.raises(ResultError, match=r"(?s)cannot share.* at n=1\n.* at n=3\n"):
        results(None, first, None, second, None)


def test_widening_loses_nothing_and_does_not_depend_on_the_cuts():
    chance = random.Random(1)
    numbers = [None, True, 3, -(2**53), 0.25]
    for _ in range(100):
        rows = [
            {
                "x": chance.choice(numbers),
                chance.choice("yz"): chance.choice([None, chance.sample(numbers, 2), []]),
            }
            for _ in range(5)
        ]
        cut, whole = chance.randrange(1, 5), results(*rows)
        assert widening.concatenate([results(*rows[:cut]), results(*rows[cut:])]).equals(whole)
        assert whole.to_pylist() == [dict.fromkeys(whole.column_names) | row for row in rows]


@pytest.mark.parametrize("batch", [False, True])
def test_a_buffer_that_the_function_reuses_is_copied(batch):
    buffer = np.zeros((8, 1))

    def fill(n):
        buffer[: np.size(n), 0] = n
        return {"seen": buffer[: len(n)] if batch else buffer[0]}

    rows = evaluate(fill, {"n": range(5)}, batch=batch).rows
    assert rows["seen"].to_pylist() == [[0], [1], [2], [3], [4]]


def test_a_batch_gives_the_rows_of_single_calls():
    def duel(a, kind, flag):
        return {"win": a / 2 + flag, "is_x": kind == "x", "kind2": kind, "twice": 2 * flag}

    axes = {"a": np.linspace(-1, 1, 30), "kind": ["x", "y"], "flag": [True, False]}
    assert evaluate(duel, axes, batch=True).rows.equals(evaluate(duel, axes).rows)


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda n: n.sum(), "a single value as value"), (lambda n: n[:1], "1 values as value")],
)
def test_a_batch_must_return_a_value_for_each_point(function, message):
    with pytest.raises(ResultError, match=message):
        evaluate(function, {"n": range(9)}, batch=True)


def test_a_function_that_cannot_take_arrays_is_not_run_point_by_point_in_silence():
    failure = evaluate(lambda n: n if n > 0 else -n, {"n": range(9)}, batch=True).failure
    assert "on a batch of 2 points" in str(failure)


@pytest.mark.parametrize("batch", [False, True])
def test_an_exception_is_traced_to_its_point(batch):
    def fragile(n):
        if np.any(n == 13):
            raise KeyError("unlucky")
        return n * 2

    rows, points, failure = evaluate(fragile, {"n": range(30)}, batch=batch)
    assert (rows["value"].to_pylist(), points) == (list(range(0, 26, 2)), 13)
    assert "failed at n=13" in str(failure)
    assert 'raise KeyError("unlucky")' in str(failure)
    assert "evaluation.py" not in str(failure).replace("test_evaluation.py", "")
    rows = evaluate(fragile, {"n": range(30)}, batch=batch, errors="record").rows
    assert rows[12:14].to_pylist() == [
        {"n": 12, "value": 24, "error": None},
        {"n": 13, "value": None, "error": "KeyError: 'unlucky'"},
    ]
    assert (len(rows), rows["error"].null_count) == (30, 29)


def test_a_slow_point_ends_its_part():
    def uneven(n):
        time.sleep(0.3 * (n == 3))
        return n

    assert evaluate(uneven, {"n": range(99)}, start=3, seconds=0.25).points == 1


def test_a_forgotten_return_brings_a_warning(recwarn):
    def forgetful(n):
        if n:
            abs(n)

    plan(lambda n: n if n else None)
    assert not recwarn
    with pytest.warns(UserWarning, match="returns nothing"):
        plan(forgetful)


def draw(rng, **parameters):
    return rng.random()


def test_random_numbers_depend_on_the_seed_and_the_values_alone():
    def drawn(axes, **keys):
        rows = evaluate(draw, axes, **keys).rows.to_pylist()
        return {(r["a"], r.get("seed", 0), r.get("repeat", 0)): r["value"] for r in rows}

    few = drawn({"a": [1, 2], "b": "x"})
    many = drawn({"b": "x", "a": [0.5, 1, 2]}, repeats=3, seed=[0, 5])
    assert few.items() < many.items()
    assert len(set(many.values())) == 18
    assert drawn({"a": [2], "b": "x"}, seed=5)[2, 0, 0] == many[2, 5, 0]
    table = pd.DataFrame({"a": [2, 1], "b": "x"})
    assert drawn(None, points=table, repeats=3).items() < many.items()


def test_random_numbers_of_a_batch_do_not_depend_on_the_time_allowed():
    def noise(n, rng):
        return rng.random(len(n))

    axes = {"n": range(10_000)}
    whole = evaluate(noise, axes, batch=True).rows
    first, points, _ = evaluate(noise, axes, batch=True, seconds=0)
    rest = evaluate(noise, axes, batch=True, start=points).rows
    assert pa.concat_tables([first, rest]).equals(whole)
    assert len(whole["value"].unique()) == 10_000


def test_a_tables_other_columns_are_copied_and_not_passed():
    points = pd.DataFrame({"a": [1.5], "who": ["Ann"]})
    rows = evaluate(lambda a: -a, points=points).rows
    assert rows.to_pylist() == [{"a": 1.5, "who": "Ann", "value": -1.5}]
    with pytest.warns(UserWarning, match="Did you mean rate"):
        plan(lambda a, rate=1: a, points=points.assign(Rate=2))


@pytest.mark.parametrize(
    ("axes", "keys", "message"),
    [
        ({"alpha": 1, "bta": 2}, {}, "no parameter bta. Did you mean beta"),
        ({"beta": 1}, {}, "alpha has no values"),
        ({"alpha": 1, "rng": 1}, {}, "random generator"),
        ({"alpha": 1, "error": 1}, {"errors": "record"}, "cannot have a column error"),
        ({"alpha": 1}, {"seed": [1, 2]}, "same rows"),
        ({"alpha": 1}, {"repeats": 0}, "repeats"),
        ({"alpha": 1}, {"errors": "ignore"}, "record"),
    ],
)
def test_points_and_options_that_do_not_suit_the_function_are_refused(axes, keys, message):
    with pytest.raises(InputError, match=message):
        plan(lambda alpha, beta=1: 0, axes, **keys)


def test_a_module_travels_as_it_is_in_memory(tmp_path, monkeypatch):
    (tmp_path / "travelling.py").write_text(
        "import functools\nBASE = 1\n@functools.cache\n"
        "def fib(n):\n    return BASE if n < 2 else fib(n - 1) + fib(n - 2)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import travelling

    travelling.BASE = 2
    packed = plan(lambda n: travelling.fib(n)).packed
    travelling.BASE = 3
    assert unpack(packed)(50) == 2 * 20365011074


def test_workers_do_not_draw_from_copies_of_one_generator_unawares():
    draws = random.random, random.gauss, np.random.normal
    arrived = unpack(plan(lambda n: draws).packed)(0)
    assert [draw.__self__ for draw in arrived] == [draw.__self__ for draw in draws]
    generator = np.random.default_rng(1)
    with pytest.warns(UserWarning, match="draw the same numbers"):
        plan(lambda n: generator.random())


def test_a_field_called_columns_makes_no_data_frame():
    class Board(NamedTuple):
        rows: int
        columns: int

    assert results(Board(2, 3)).to_pylist() == [{"rows": 2, "columns": 3}]


def test_a_returned_frame_keeps_a_named_index_and_drops_row_numbers():
    frame = pd.DataFrame({"x": [5, 6, 7]})
    assert results(frame.iloc[[2, 0, 1]]).column_names == ["x"]
    assert results(frame.rename_axis("step"))["step"].to_pylist() == [0, 1, 2]
    with pytest.raises(ResultError, match=r"At n=0, .* a data frame that cannot be stored"):
        results(pd.DataFrame({"x": [1, "a"]}), errors="record")


def test_the_missing_values_of_pandas_are_nulls():
    assert results({"x": pd.NA, "y": pd.NaT}).to_pylist() == [{"x": None, "y": None}]


def test_a_table_never_turns_a_parameter_into_text_in_silence():
    with pytest.raises(InputError, match=r"column w holds \[1, 2\]"):
        plan(lambda w: len(w), points=pd.DataFrame({"w": [[1, 2], [3]]}))
    with pytest.warns(UserWarning, match="gets the column w as text"):
        plan(lambda w: 2 * w, points=[{"w": Fraction(1, 3)}])
    assert plan(lambda n: n, points=[{"n": 1, "label": [1, 2]}]).parts == 1


def test_a_seed_without_effect_and_rows_with_equal_draws_are_reported():
    with pytest.warns(UserWarning, match="seed has no effect"):
        plan(lambda n, seed=42: n + seed, seed=3)
    with pytest.warns(UserWarning, match="draws the same numbers for them"):
        plan(lambda n, rng: rng.random(), points=[{"n": 1}, {"n": 1}])


SAMPLED = {"x": {"from": 0, "to": 1}, "sample": {"points": 2}}


@pytest.mark.parametrize(
    "steps",
    [
        [{"axes": {"n": [1]}}, {"axes": {"n": range(4)}}, {"axes": {"n": [0, 1, 2, 2.5, 3]}}],
        [{"axes": {"n": range(1)}}, {"axes": {"n": {"from": 0, "to": 1, "step": 0.5}}}],
        [{"axes": {"n": 1, **SAMPLED}}, {"axes": {"n": [0.5, 1], **SAMPLED}, "repeats": 2}],
        [{"points": [{"n": 2}]}, {"points": [{"n": 0.5}, {"n": 2}], "repeats": 2, "seed": [0, 1]}],
    ],
)
def test_a_grown_design_keeps_its_old_points_first_and_can_be_read_back(steps):
    old, *later = (plan(lambda n, rng, x=0: n, **step) for step in steps)
    for new in later:
        grown = new.grown_from(old)
        assert grown.parts == new.parts
        before = old.points(0, old.parts)
        assert grown.points(0, old.parts).select(before.column_names).to_pylist() == (
            before.to_pylist()
        )
        (old,) = GAMES["function"].plan(grown.settings)
        assert new.grown_from(old).settings == old.settings == grown.settings


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"axes": {"n": [1, 2]}}, {"axes": {"n": [1.0, 2.0]}}),
        ({"axes": {"n": [2**53 + 1]}}, {"axes": {"n": [0.5, 2**53 + 1]}}),
        ({"seed": 1}, {"seed": [2, 3]}),
        ({"points": {"n": [1, 1, 2]}}, {"points": {"n": [1, 2, 2]}}),
        ({}, {"repeats": 2}),  # The old rows were computed with repeat=5.
    ],
)
@pytest.mark.filterwarnings("ignore:Some rows of the points are equal")
def test_a_function_does_not_grow_where_its_old_rows_would_be_wrong(old, new):
    old, new = (plan(lambda n, rng, repeat=5: n + repeat, **keys) for keys in (old, new))
    assert new.grown_from(old) is None


@pytest.mark.parametrize("values", [[1, 2], range(3), np.arange(2), pd.Series([1, 2]), 5])
def test_bare_values_are_told_to_name_their_parameter(values):
    with pytest.raises(InputError, match="names no parameter: give a mapping"):
        plan(lambda n: n, points=values)


def test_a_files_numbers_reach_the_function_as_numbers_or_with_a_warning(tmp_path):
    (path := tmp_path / "points.csv").write_text("a,n,id\n.5,+1,007\ninf,2,7\n")
    assert plan(lambda a, n: a * n, points=path).points(0, 2).to_pydict() == {
        "a": [0.5, math.inf],
        "n": [1, 2],
        "id": ["007", "7"],
    }
    path.write_text("a\n0.5\nNA\n")
    with pytest.warns(UserWarning, match="gets the column a as text"):
        plan(lambda a: 2 * a, points=path)


def test_sections_may_give_an_axis_whole_numbers_and_floats():
    first, second = (plan(lambda n: n, {"n": values}) for values in ([1, 2], [2, 2.5]))
    both = first.merged_with(second)
    assert both.points(0, both.parts)["n"].to_pylist() == [1, 2, 2.5]
