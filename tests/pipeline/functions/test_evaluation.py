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
import scipy.stats

from gamesweep.pipeline.errors import ResultError
from gamesweep.pipeline.functions.evaluation import Evaluator
from gamesweep.pipeline.store import widening
from gamesweep.pipeline.sweeps import GAMES
from gamesweep.solvers.errors import InputError


def plan(function, axes=None, **keys):
    points = {} if "points" in keys else {"axes": axes or {"n": [0, 1]}}
    (partition,) = GAMES["function"].plan({"call": function, **points, **keys})
    return partition


def evaluate(function, axes=None, start=0, stop=None, seconds=math.inf, **keys):
    partition = plan(function, axes, **keys)
    job = partition.job(range(start, stop or partition.parts), seconds)
    return Evaluator(function, partition.calling).evaluate(job.request)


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
    partition = plan(lambda n: n, {"n": range(5)})

    def part(start, stop):
        request = partition.job(range(start, stop), math.inf).request
        done = Evaluator(lambda n: rows[n], partition.calling).evaluate(request)
        return done.rows.drop_columns("n")

    for _ in range(100):
        rows = [
            {
                "x": chance.choice(numbers),
                chance.choice("yz"): chance.choice([None, chance.sample(numbers, 2), []]),
            }
            for _ in range(5)
        ]
        cut, whole = chance.randrange(1, 5), part(0, 5)
        assert widening.concatenate([part(0, cut), part(cut, 5)]).equals(whole)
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
        plan(lambda a, rate=1: a, points=points.assign(rates=2))


@pytest.mark.parametrize(
    ("axes", "keys", "message"),
    [
        ({"alpha": 1, "bta": 2}, {}, "no parameter bta. Did you mean beta"),
        ({"beta": 1}, {}, "alpha has no values"),
        ({"alpha": 1, "rng": 1}, {}, "random generator"),
        ({"alpha": 1, "error": 1}, {"errors": "record"}, "cannot have a column error"),
        ({"alpha": 1}, {"timeout": 0}, "not a time limit"),
        ({"alpha": 1}, {"batch": True, "common_random_numbers": True}, "Remove batch"),
        ({"alpha": 1}, {"repeats": 0}, "repeats"),
        ({"alpha": 1}, {"errors": "ignore"}, "record"),
    ],
)
def test_points_and_options_that_do_not_suit_the_function_are_refused(axes, keys, message):
    with pytest.raises(InputError, match=message):
        plan(lambda alpha, beta=1: 0, axes, **keys)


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


def test_the_result_of_a_test_in_scipy_is_a_row():
    found = scipy.stats.ttest_ind([1, 2, 4], [2, 5, 9])
    assert results(found)["pvalue"].to_pylist() == [found.pvalue]


def test_the_missing_values_of_pandas_are_nulls():
    assert results({"x": pd.NA, "y": pd.NaT}).to_pylist() == [{"x": None, "y": None}]


@pytest.mark.parametrize(
    "draw",
    [
        lambda n: random.random(),
        lambda n: np.random.normal(),
        lambda n: np.random.default_rng().random(),
        lambda n: random.Random().random(),
        lambda n: random.random() if n % 100 == 99 else None,  # It draws only after many calls.
    ],
)
def test_shared_generators_give_each_point_and_repeat_its_own_repeatable_draws(draw):
    def drawn(axis, **keys):
        rows = evaluate(draw, {"n": axis}, repeats=2, **keys).rows.to_pylist()
        return {(row["n"], row["repeat"]): row["value"] for row in rows if row["value"]}

    many = drawn(range(300))
    assert len(set(many.values())) == len(many) >= 6
    assert drawn([199]).items() < many.items()
    assert not {*drawn([199], seed=1).values()} & {*many.values()}


def test_a_function_that_seeds_random_itself_draws_as_in_a_direct_call():
    def model(n):
        random.seed(n)
        np.random.RandomState(n), np.random.default_rng(), random.Random()
        return random.random()

    assert evaluate(model).rows["value"].to_pylist() == [random.Random(n).random() for n in (0, 1)]


@pytest.mark.parametrize("draw", [draw, lambda n: random.random()])
def test_equal_rows_draw_apart_and_common_random_numbers_draw_alike(draw):
    def drawn(**keys):
        return evaluate(draw, **keys).rows["value"].to_pylist()

    first, second, third = drawn(points=[{"n": 1}, {"n": 1}, {"n": 1}])
    assert len({first, second, third}) == 3
    assert [first] == drawn(axes={"n": 1})
    common = drawn(axes={"n": [1, 2]}, repeats=2, common_random_numbers=True)
    assert common[:2] == common[2:]
    assert common[0] != common[1]


def test_a_batch_that_draws_by_an_imported_name_has_a_fixed_size():
    normal = np.random.normal
    assert plan(lambda a: normal(a), axes={"a": [1]}, batch=True).calling.grain == 4096


def test_a_batch_that_draws_from_numpy_does_not_depend_on_the_time_allowed():
    def noise(n):
        return np.random.random(len(n))

    first, points, _ = evaluate(noise, {"n": range(9000)}, batch=True, seconds=0)
    assert evaluate(noise, {"n": range(9000)}, batch=True).rows[:points].equals(first)


@pytest.mark.parametrize(
    ("function", "axes"),
    [(lambda seed: seed, {"seed": 42}), (lambda n, random_state=0: n, {"n": 1})],
)
def test_repeats_that_one_seed_would_make_equal_are_refused(function, axes):
    with pytest.raises(InputError, match=r"same row. In place of repeats, sweep it: .*range\(5\)"):
        plan(function, axes, repeats=5)


def test_a_parameter_called_seed_gets_the_sweeps_seed():
    rows = evaluate(lambda n, seed=42: n + seed, seed=3).rows
    assert rows.to_pydict() == {"n": [0, 1], "seed": [3, 3], "value": [3, 4]}


SAMPLED = {"x": {"from": 0, "to": 1}, "sample": {"points": 2}}


@pytest.mark.parametrize(
    "steps",
    [
        [{"axes": {"n": [1]}}, {"axes": {"n": range(4)}}, {"axes": {"n": [0, 1, 2, 2.5, 3]}}],
        [{"axes": {"n": range(1)}}, {"axes": {"n": {"from": 0, "to": 1, "step": 0.5}}}],
        [{"axes": {"n": 1, **SAMPLED}}, {"axes": {"n": [0.5, 1], **SAMPLED}, "repeats": 2}],
        [
            {"axes": {"n": [None]}},
            {"axes": {"n": [None, 1]}},
            {"axes": {"n": [None, 1], "x": [0, 1]}},
        ],
        [{"points": [{"n": 2}]}, {"points": [{"n": 2}, {"n": 2, "x": 0.5}]}],
        [{"points": [{"n": 2}]}, {"points": [{"n": 0.5}, {"n": 2}], "repeats": 2, "seed": [0, 1]}],
    ],
)
def test_a_grown_design_keeps_its_old_points_first_and_can_be_read_back(steps):
    old, *later = (plan(lambda n, rng, x=0: n, **step) for step in steps)
    for new in later:
        grown = new.grown_from(old)
        assert grown.parts == new.parts
        before = old.design.table(0, old.parts)
        assert grown.design.table(0, old.parts).select(before.column_names).to_pylist() == (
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
        ({}, {"axes": {"n": [0, 1], "repeat": [3, 4]}}),
        ({}, {"common_random_numbers": True}),
        ({"points": {"n": [1, 1, 2]}}, {"points": {"n": [1, 2, 2]}}),
        ({}, {"repeats": 2}),  # The old rows were computed with repeat=5.
    ],
)
def test_a_function_does_not_grow_where_its_old_rows_would_be_wrong(old, new):
    old, new = (plan(lambda n, rng, repeat=5: n + repeat, **keys) for keys in (old, new))
    assert new.grown_from(old) is None


@pytest.mark.parametrize("values", [[1, 2], range(3), np.arange(2), pd.Series([1, 2]), 5])
def test_bare_values_are_told_to_name_their_parameter(values):
    with pytest.raises(InputError, match="names no parameter: give a mapping"):
        plan(lambda n: n, points=values)


def test_sections_may_give_an_axis_whole_numbers_and_floats():
    first, second = (plan(lambda n: n, {"n": values}) for values in ([1, 2], [2, 2.5]))
    both = first.merged_with(second)
    assert both.design.table(0, both.parts)["n"].to_pylist() == [1, 2, 2.5]


def test_sections_may_list_their_axes_in_another_order():
    first, second = (plan(lambda a, b: a, x) for x in ({"a": 1, "b": 2}, {"b": [2, 3], "a": 1}))
    both = first.merged_with(second)
    assert both.design.table(0, both.parts).to_pydict() == {"a": [1, 1], "b": [2, 3]}
