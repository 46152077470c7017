"""Partitions computed and read back from Parquet, without a cluster."""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from scipy.stats import qmc

from gamesweep import InputError
from gamesweep.pipeline.accuracies import block_of
from gamesweep.pipeline.store.parquet import encode
from gamesweep.pipeline.sweeps import GAMES, truel
from gamesweep.pipeline.sweeps.truel.partitions import EquilibriaPartition, TruelPartition
from gamesweep.solvers.truel import exact, solve
from gamesweep.solvers.truel.rules import FIRINGS, Air, Lineup
from tests.solvers.truel.reference import BY_LOT, TRUELS, rules_of

TENTHS = {"from": 0, "to": 1, "step": 0.1}
EVERY_RULE = {"firing": list(FIRINGS), "air": list(Air), "all_equilibria": True}


class Desk:
    """A workspace that keeps a part's file in memory."""

    def __init__(self, table):
        self.table = table

    def publish(self, rows):
        self.file = encode(self.table, rows[self.table.name])


def files_of(partition):
    for part in range(partition.parts):
        desk = Desk(*partition.tables)
        [[task]] = partition.stages(part, desk)
        task.run(desk)
        yield desk.file


def read(partition):
    files = map(pa.BufferReader, files_of(partition))
    return pa.concat_tables(pq.ParquetFile(file).read() for file in files)


def sweep(**section):
    return read(truel.plan(section)[0])


def by_seat(rows, name):
    return list(zip(*(rows[f"{name}{seat}"].to_pylist() for seat in (1, 2, 3)), strict=True))


def failures(partition, rows):
    return [c.name for c in partition.check(0, {partition.tables[0].name: rows}) if c.failure]


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(TruelPartition, "points_per_part", 7)
    monkeypatch.setattr(EquilibriaPartition, "points_per_part", 7)


@pytest.mark.parametrize("case", TRUELS.values(), ids=TRUELS)
def test_known_truels_read_back_from_parquet(case):
    axes = dict(zip(["x1", "x2", "x3"], case["x"], strict=True))
    point, equilibria, _ = truel.plan(axes | rules_of(case) | {"all_equilibria": True})
    rows = read(point)
    if "targets" in case:
        assert by_seat(rows, "target") == [case["targets"]]
    if "wins" in case:
        wins = [float(Fraction(win)) for win in case["wins"]]
        assert by_seat(rows, "win")[0] == pytest.approx(wins, rel=1e-14, abs=0)
    if "air_gain" in case:
        gain = float(Fraction(case["air_gain"]))
        assert rows["air_gain"][0].as_py() == pytest.approx(gain, rel=1e-14, abs=0)
    if "equilibria" in case:
        assert tuple(by_seat(read(equilibria), "target")) == case["equilibria"]


def test_gardners_seating_by_lot_reads_back():
    rows = sweep(accuracy=list(BY_LOT))
    x, wins = np.array(by_seat(rows, "x")), np.array(by_seat(rows, "win"))
    distinct = np.array([len(set(point)) == 3 for point in x])
    for accuracy, chance in BY_LOT.items():
        assert wins[distinct][x[distinct] == float(accuracy)].mean() == pytest.approx(chance, 1e-14)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("counts", [(5, 3, 4), (30, 1, 1), (1, 2, 17), (2, 9, 1)])
def test_blocks_cover_the_grid_once_and_in_order(counts):
    axes = [[Fraction(n, count + 1) for n in range(1, count + 1)] for count in counts]
    rows = sweep(x1=axes[0], x2=axes[1], x3=axes[2])
    assert by_seat(rows, "x") == [tuple(map(float, x)) for x in product(*axes)]
    assert rows["lineup"].to_pylist() == [Lineup.of(x) for x in product(*axes)]


def test_an_axis_is_rounded_once():
    rows = sweep(x1={"from": 0.01, "to": 1, "step": 0.01}, accuracy=1)
    assert rows["x1"].to_pylist() == [float(f"{n}e-2") for n in range(1, 101)]
    fine = {"from": "1e-20", "to": 1, "count": 8}
    exactly = [Fraction("1e-20") + n * (1 - Fraction("1e-20")) / 7 for n in range(8)]
    assert sweep(x1=fine, accuracy=1)["x1"].to_pylist() == list(map(float, exactly))


def test_the_last_block_of_a_vast_grid_is_built_alone():
    grid = truel.plan({"accuracy": {"from": 0, "to": 1, "step": "1e-30"}})[0].points
    block = block_of(grid, grid.size - 2, grid.size)
    assert list(block.exact(0)) == [1, 1, 1 - Fraction("1e-30")]


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("lineups", [["WMS"], ["SMW"], ["MSW", "WSM"]])
def test_the_filter_keeps_just_its_lineups_and_knows_their_number(lineups):
    grid = {"accuracy": [0, 0.25, 0.5, 1], "x2": [0.25, 0.3, 0.5]}
    everything, partition = sweep(**grid), truel.plan(grid | {"lineups": lineups})[0]
    wanted = everything.filter(pc.field("lineup").isin(lineups))
    assert read(partition).equals(wanted)
    assert partition.estimate().rows == len(wanted) > 0


@pytest.mark.usefixtures("small_parts")
def test_sobol_points_are_scipys_however_they_are_split():
    rows = sweep(sample={"method": "sobol", "points": 32, "seed": 7})
    assert sorted(by_seat(rows, "x")) == sorted(map(tuple, qmc.Sobol(3, rng=7).random(32)))
    targets = [solve(map(Fraction, x)).targets for x in by_seat(rows, "x")]
    assert by_seat(rows, "target") == targets


def test_a_forbidden_air_has_nulls():
    rows = sweep(accuracy=TENTHS, air="forbidden")
    nulls = {name for name in rows.column_names if rows[name].null_count}
    assert nulls == {"air_gain", "air_verdict", "peace_price"}
    assert all(rows[name].null_count == len(rows) for name in nulls)


def test_a_point_without_a_pure_equilibrium_has_nulls(monkeypatch):
    """No such point is known, so one is made among those that the exact solver settles."""
    monkeypatch.setattr(exact.Truel, "is_equilibrium", lambda self, targets: False)
    on_the_frontier, beside_it = sweep(x1=[0.04, 0.05], x2=0.375, x3=1).to_pylist()
    assert {name for name, value in on_the_frontier.items() if value is None} == {
        *("target1", "target2", "target3", "win1", "win2", "win3", "air_gain", "air_verdict")
    }
    assert None not in beside_it.values()


def test_configs_with_the_same_rows_have_the_same_settings_which_plan_them_again():
    ranged = truel.plan({"accuracy": {"from": 0, "to": 1, "count": 3}, **EVERY_RULE})
    listed = truel.plan({"accuracy": [1, "50%", 0], "x2": [0, 0.5, 1], **EVERY_RULE})
    assert [p.settings for p in ranged] == [p.settings for p in listed]
    assert len({partition.name for partition in ranged}) == 13
    for partition in [*ranged, *truel.plan({"sample": {"points": 9}, "lineups": "SWM"})]:
        assert partition in truel.plan(partition.settings)


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"x1": 1}, "no values for x2 or x3"),
        ({"accuracy": 1.5}, "truel.accuracy: 1.5 is not a chance"),
        ({"accuracy": 1, "sample": {"points": 8}}, "in place of a grid"),
        ({"sample": {"points": 8, "method": "halton"}}, "truel.sample.method"),
        ({"sample": {"seed": 8}}, "truel.sample.points is missing"),
        ({"sample": 8}, "method, points, seed"),
        ({"accuracy": 0.5, "lineups": ["SMW"]}, "no point of the grid"),
    ],
)
def test_an_impossible_section_is_refused(section, cause):
    with pytest.raises(InputError, match=cause):
        truel.plan(section)


@pytest.mark.parametrize(
    "section",
    [
        {"accuracy": 0.5},
        {"accuracy": {"from": 0, "to": 1, "count": 21}},
        {"accuracy": {"from": 0.01, "to": 1, "step": 0.01}, "x3": 1},
        {"accuracy": {"from": 0.01, "to": 1, "step": 0.01}, "x1": 0},
        {"sample": {"points": 5000}, "lineups": ["WMS", "WSM"]},
        {"accuracy": {"from": 0.01, "to": 1, "step": 0.01}, "x1": 1},
        {"x1": 0, "x2": 1, "x3": {"from": 0, "to": 1, "count": 5001}},
        {"points": [{"x1": n / 997, "x2": 0.5, "x3": 0.9, "id": hash(n / 7)} for n in range(997)]},
    ],
    ids=["point", "cube", "sure shot", "blind shot", "sample", "sure opener", "line", "own"],
)
def test_the_disk_estimate_is_within_a_factor_of_two(section):
    for partition in truel.plan(section | EVERY_RULE):
        written = sum(file.size for file in files_of(partition))
        assert 0.5 < partition.estimate().disk / written < 2, partition.name


@pytest.mark.parametrize(
    ("section", "exact_points"),
    [
        ({"x1": "1e-40", "accuracy": {"from": 0.01, "to": 1, "step": 0.01}}, 10**4),
        ({"accuracy": {"from": "1e-40", "to": 1, "count": 2000}}, 12 * 10**6),
    ],
    ids=["all tiny", "a few tiny"],
)
def test_points_for_the_exact_solver_are_counted_in_the_time(section, exact_points):
    assert 1e-3 < truel.plan(section)[0].estimate().core_seconds / exact_points < 1e-2


@pytest.mark.usefixtures("small_parts")
def test_own_points_keep_their_order_and_labels_through_parts_and_the_filter():
    every = [(Fraction(a, 3), Fraction(b, 3), 1) for a in (3, 0, 2, 1, 2) for b in (2, 3, 1, 0)]
    points = [{"x1": a, "x2": b, "x3": c, "id": at} for at, (a, b, c) in enumerate(every)]
    wanted = {at: x for at, x in enumerate(every) if Lineup.of(x) == "WMS"}
    section = {"points": points, "lineups": "WMS", "all_equilibria": True}
    rows, equilibria = map(read, truel.plan(section)[:2])
    assert rows["id"].to_pylist() == list(wanted)
    assert by_seat(rows, "target") == [solve(x).targets for x in wanted.values()]
    assert list(zip(equilibria["id"].to_pylist(), by_seat(equilibria, "target"), strict=True)) == [
        (at, targets) for at, x in wanted.items() for targets in solve(x).equilibria
    ]


def test_sound_files_pass_every_check():
    for partition in truel.plan({"accuracy": [0, "1e-400", 0.375, 1], "x1": 0.04, **EVERY_RULE}):
        assert failures(partition, read(partition)) == []


@pytest.mark.parametrize(
    ("table", "column", "damage", "check"),
    [
        (0, "x2", lambda x: x / 2, "the points are the config's"),
        (0, "win1", lambda x: x + 1e-9, "chances sum as they should"),
        (0, "air_gain", lambda x: -x, "air_verdict is the sign of air_gain"),
        (0, "peace_price", lambda x: x * (1 + 1e-9), "a sample solved again exactly"),
        (1, "chosen", lambda x: x | True, "the points are the config's"),
        (1, "target1", lambda x: x * 0, "a sample solved again exactly"),
        (2, "threshold", lambda x: x * 2, "thresholds lie in [0, 1]"),
        (2, "threshold", lambda x: x / 2, "a sample solved again exactly"),
    ],
)
def test_each_check_catches_its_damage(table, column, damage, check):
    partition = truel.plan({"accuracy": [0.1, 0.5, 1], "all_equilibria": True})[table]
    rows = read(partition)
    damaged = pa.array(damage(rows[column].to_numpy()))
    rows = rows.set_column(rows.column_names.index(column), column, damaged)
    assert check in failures(partition, rows)


def test_the_docs_list_every_column_of_every_table():
    page = (Path(__file__).parents[4] / "docs" / "tables.md").read_text(encoding="utf-8")
    further = (f"| `x{n}` | double | Seat {n}'s accuracy; null if absent |" for n in range(3, 17))
    page = re.sub(r"\| `x3` to `x16` .*", "\n".join(further), page)
    documented, latest = {}, {}
    for name, text in re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", page, re.MULTILINE | re.DOTALL):
        shared = re.findall(r"`(\w+)`", "".join(re.findall(r"As above:[^.]+", text)))
        own = re.findall(r"^\| `(\w+)` \| (.+?) \| (.+) \|$", text, re.MULTILINE)
        documented[name] = {*own, *map(latest.get, shared)}
        latest |= {row[0]: row for row in own}
    assert documented == {
        name: {
            (field.name, kind, field.metadata[b"description"].decode())
            for field, kind in [
                *((key, f"{key.type}, key") for key in table.keys),
                *((column, str(column.type)) for column in table.columns),
            ]
        }
        for name, table in GAMES.tables.items()
    }


def test_a_firing_rule_that_only_the_shootout_has_is_refused():
    message = "choose from fixed, random, simultaneous$"
    with pytest.raises(InputError, match=message):
        truel.plan({"accuracy": 0.5, "firing": ["fixed", "lot"]})
