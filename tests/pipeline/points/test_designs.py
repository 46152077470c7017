"""The designs of a user's function, against itertools and SciPy."""

import json
import math
import pickle
import random
from enum import StrEnum
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import qmc

from gamesweep import InputError
from gamesweep.pipeline.config.toml import parse_toml
from gamesweep.pipeline.errors import RunError
from gamesweep.pipeline.points import grow, read_design, union, unions

UNIT = {"from": 0, "to": 1}


def design_of(axes=None, **section):
    return read_design("f", {"axes": axes, **section})


def rows_of(design, start=0, stop=None):
    table = design.table(start, design.size if stop is None else stop)
    return list(zip(*table.to_pydict().values(), strict=True))


def recorded(design):
    return read_design("f", json.loads(json.dumps(design.settings, sort_keys=True)))


class Colour(StrEnum):
    RED = "red"


@pytest.mark.parametrize(
    ("axis", "values"),
    [
        ([3, -1, 3], [-1, 3]),
        ([2.0, 1.0], [1.0, 2.0]),
        ([1, 2.5, math.inf], [1.0, 2.5, math.inf]),
        (np.float32([0.3]), [0.3]),
        (np.array(7), [7]),
        (range(9, 0, -3), [3, 6, 9]),
        (range(1), [0]),
        ({"from": -2, "to": 2, "step": 2}, [-2, 0, 2]),
        ({"from": -2, "to": 2, "count": 3}, [-2.0, 0.0, 2.0]),
        ({"from": -0.3, "to": 0, "step": 0.1}, [-0.3, -0.2, -0.1, 0.0]),
        ({"from": 0, "to": "2/3", "step": "1/3"}, [0.0, 1 / 3, 2 / 3]),
        ({"from": 1e20, "to": 3e20, "count": 3}, [1e20, 2e20, 3e20]),
        ({"from": 2**62, "to": 2**62 + 2, "step": 1}, [2**62, 2**62 + 1, 2**62 + 2]),
        ({"from": 1, "to": 100, "count": 3, "scale": "log"}, [1.0, 10.0, 100.0]),
        (["\N{GREEK SMALL LETTER BETA}", "1/3"], ["1/3", "\N{GREEK SMALL LETTER BETA}"]),
        (Colour.RED, ["red"]),
        ([True, False], [False, True]),
        (parse_toml("pi = 3.14159265358979323846", "")["pi"], [math.pi]),
    ],
)
def test_an_axis_keeps_its_values_and_type_also_through_the_record(axis, values):
    for design in design_of({"Rate": axis}), recorded(design_of({"Rate": axis})):
        assert repr(design.table(0, design.size)["Rate"].to_pylist()) == repr(values)


def test_any_span_of_a_grid_is_that_of_the_product_in_the_order_of_its_axes():
    axes = {"z": range(4), "kind": ["a", "b", "c"], "a": [0.5, 1.5], "on": [False, True]}
    design, wanted = recorded(design_of(axes)), list(product(*axes.values()))
    for start, stop in (0, 48), (5, 6), (7, 41):
        assert rows_of(design.cut(start, stop), start, stop) == wanted[start:stop]


def test_a_task_is_small_however_long_the_axes_or_the_table():
    long = np.arange(20_000) / 7
    for design in design_of({"a": long}), design_of(points=pa.table({"a": long})):
        sent = pickle.dumps(design.cut(700, 702))
        assert len(sent) < 2000
        assert rows_of(pickle.loads(sent), 701, 702) == [(701 / 7,)]


@pytest.mark.parametrize(("method", "engine"), [("sobol", qmc.Sobol), ("lhs", qmc.LatinHypercube)])
def test_a_sample_with_ranges_seeds_and_a_grid_is_scipys(method, engine):
    axes = {"a": {"from": -5, "to": 3}, "n": [1, 2, 3], "b": UNIT | {"from": 1e-4, "scale": "log"}}
    design = recorded(design_of(axes | {"sample": {"points": 8, "seed": [9, 4], "method": method}}))
    wanted = [
        (8 * a - 5, n, 10 ** (4 * b - 4), seed)
        for seed in (4, 9)
        for a, b in engine(2, rng=seed).random(8)
        for n in (1, 2, 3)
    ]
    assert (design.names, design.schema.names) == (("a", "n", "b"), ["a", "n", "b", "seed"])
    for start, stop in (0, 48), (22, 29), (47, 48):
        found = rows_of(design.cut(start, stop), start, stop)
        np.testing.assert_allclose(found, wanted[start:stop], rtol=1e-13)


def test_a_worker_whose_scipy_draws_other_points_refuses_to_draw(monkeypatch):
    sent = pickle.dumps(design_of({"a": UNIT}, sample={"points": 8}).cut(0, 8))
    sobol = qmc.Sobol
    monkeypatch.setattr(qmc, "Sobol", lambda d, rng: sobol(d, rng=rng + 1))
    with pytest.raises(RunError, match="draws another sobol sample"):
        pickle.loads(sent).table(0, 8)


def random_design(chance):
    a, b = (chance.sample(values, chance.randint(1, 4)) for values in (range(6), "uvwxy"))
    if chance.random() < 0.3:
        rows = sorted({(chance.choice(a), chance.choice(b)) for _ in range(6)})
        return design_of(points=[{"b": b, "a": a} for a, b in rows])
    return design_of({"a": chance.choice([a, range(min(a), max(a) + 1)]), "b": b})


@pytest.mark.parametrize("seed", range(30))
def test_a_union_lists_each_point_once_and_keeps_the_earlier_numbers(seed, monkeypatch):
    monkeypatch.setattr(unions, "_CHUNK", 3)
    monkeypatch.setattr(unions, "_count_by_chunk", unions._count_by_chunk.__wrapped__)
    monkeypatch.setattr(unions, "_new_numbers", unions._new_numbers.__wrapped__)
    chance = random.Random(seed)
    designs = [random_design(chance) for _ in range(4)]
    wanted = []
    for design in designs:
        wanted += [row for row in design.table(0, design.size).to_pylist() if row not in wanted]
    whole = union(designs)
    assert whole.size == len(wanted)
    start = chance.randrange(whole.size)
    light = pickle.loads(pickle.dumps(whole.cut(start, whole.size)))
    assert light.table(start, whole.size).to_pylist() == wanted[start:]
    assert light.table(whole.size - 1, whole.size).to_pylist() == wanted[-1:]


def sampled(points, seed=(1,), method="sobol", a=UNIT, n=(1,)):
    return design_of({"a": a, "n": n}, sample={"points": points, "seed": seed, "method": method})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (sampled(4), sampled(8)),
        (
            design_of({"a": {"from": -0.3, "to": 0.6, "step": 0.3}, "n": range(2, 9, 3)}),
            design_of({"a": {"from": -1, "to": 1, "step": 0.1}, "n": range(-4, 12)}),
        ),
        (sampled(4), sampled(8, seed=[0, 1], n=[0, 1])),
        (sampled(4, method="lhs"), sampled(4, method="lhs", seed=[1, 2])),
        (design_of({"a": [1, 3], "b": "x"}), design_of({"a": range(5), "b": ["w", "x"]})),
        (design_of(points={"a": [2, 2, 1]}), design_of(points={"a": [2, 2, 1, 7, 7]})),
    ],
)
def test_a_grown_design_starts_with_the_old_one_and_has_the_new_ones_points(old, new):
    grown = grow(old, new)
    assert rows_of(grown, 0, old.size) == rows_of(old)
    assert sorted(rows_of(grown)) == sorted(rows_of(new))
    assert grow(grown, new) == grown == read_design("f", grown.settings)
    assert grow(grown, old) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (sampled(4), sampled(8, seed=[2])),
        (sampled(4), sampled(8, a={"from": 0, "to": 2})),
        (sampled(4, method="lhs"), sampled(8, method="lhs")),
        (sampled(4, seed=1), sampled(4, seed=[1, 2])),
        (design_of({"a": [1, 2]}), design_of({"a": [1, 2, 2.5]})),
        (design_of({"a": [1, 2]}), design_of({"a": [1, 2], "b": 0})),
        (design_of(points={"a": [2]}), design_of(points={"a": [2, 2]})),
    ],
)
def test_a_design_does_not_grow_into_one_with_other_rows(old, new):
    assert grow(old, new) is None


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"axes": {}}, "f.axes must give each parameter"),
        ({"axes": {"a": []}}, "f.axes.a: the axis is empty"),
        ({"axes": {"a": [1, "1"]}}, "1 and '1' would both be stored as 1"),
        ({"axes": {"a": ["\ud800"]}}, "f.axes.a: .* is not valid Unicode"),
        ({"axes": {"a": [("\udce9",)]}}, "not valid Unicode"),
        ({"axes": {"\udce9": 1}}, "not valid Unicode"),
        ({"points": [{"a": "\ud800"}]}, "not valid Unicode"),
        ({"axes": {"a": [math.nan]}}, "nan cannot be a parameter's value"),
        ({"axes": {"a": [object()]}}, "sweep their names"),
        ({"axes": {"a": 2**63}}, "64-bit"),
        ({"axes": {"a": iter([1])}}, "iterator"),
        ({"axes": {"a": 1, "A": 1}}, "two columns would be called A"),
        ({"axes": {"a": {"from": 1, "to": 2, "step": 1e-17}}}, "too close"),
        ({"axes": {"a": UNIT}}, "f.axes.a: a range needs .* add sample"),
        ({"axes": {"a": 1}, "sample": {"points": 4}}, "no axis to draw from"),
        ({"axes": {"seed": UNIT}, "sample": {"points": 4, "seed": [1]}}, "called seed"),
        ({"axes": {"a": UNIT}, "sample": {"points": 2**21, "method": "lhs"}}, "at most 1,048,576"),
        ({"axes": {"a": 1}, "points": [{"a": 1}]}, "remove either it or axes"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(section, cause):
    with pytest.raises(InputError, match=cause):
        read_design("f", section)
