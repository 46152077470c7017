from fractions import Fraction
from itertools import product

import pyarrow as pa
import pytest

import gamesweep
from gamesweep import InputError
from gamesweep.pipeline.sweeps import shootout
from gamesweep.solvers.shootout import cost, counts
from gamesweep.solvers.shootout.rules import ranks
from tests.solvers.shootout.fights import any_rules
from tests.support.readers import assert_five_readers_agree

QUARTERS = {"from": 0, "to": 1, "step": 0.25}
NO_EQUILIBRIUM = {"x1": 0.7, "x2": 0.7, "x3": 0.7, "x4": [0.1, 0.8], "x5": 0.9}


def rows_of(section):
    (partition,) = shootout.plan(section)
    return partition, partition.rows(partition.block(0))


def keys(section, *names):
    plan = shootout.plan({"accuracy": 0.5, **section})
    return [tuple(partition.keys[name] for name in names) for partition in plan]


def failures(partition, rows):
    return [check.name for check in partition.check(0, rows) if check.failure]


def test_several_sizes_and_rules_open_as_one_table_everywhere_and_verify(tmp_path, cli):
    section = {
        "players": [2, 4],
        "accuracy": ["1/4", 1],
        "bullets": [2, "unlimited", [0, 1], "3,3,2,1"],
        "worth": ["lone", [1, "2/3"]],
    }
    results = gamesweep.run({"shootout": section}, tmp_path, workers=1, progress=False)
    assert results.row_counts == {"shootout_points": 6 * 20, "shootout_seats": 6 * (8 + 64)}
    for table in results.tables:
        assert_five_readers_agree(results, table)
    assert results.sql("select distinct worth from shootout_seats order by 1")[0].to_pylist() == [
        "1,2/3",
        "lone",
    ]
    assert cli("verify", tmp_path).code == 0


def test_the_rows_hold_the_known_fight_of_four():
    _, rows = rows_of({"x1": "1/4", "x2": "1/2", "x3": "3/4", "x4": 1})
    (point,), seats = rows["shootout_points"].to_pylist(), rows["shootout_seats"].to_pydict()
    assert (point["status"], point["several"], point["x4"], point["x5"]) == ("pure", False, 1, None)
    assert point["turns"] == pytest.approx(6.36616587, abs=5e-9)
    assert (seats["target"], seats["rank"], seats["fire"]) == ([4, 1, 4, 3], [1, 2, 3, 4], [1] * 4)
    assert seats["win"] == pytest.approx([25853 / 116480, 117 / 280, 405 / 1456, 21 / 256])


@pytest.mark.slow
def test_an_unsolved_point_has_nulls_and_passes_the_checks():
    partition, rows = rows_of(NO_EQUILIBRIUM)
    point, seat = rows["shootout_points"].to_pylist()[1], rows["shootout_seats"].to_pylist()[5]
    assert [point[name] for name in ("status", "regret", "turns", "several", "settled")] == [
        "unsolved",
        *[None] * 4,
    ]
    assert list(seat.values()) == [1, 1, 0.7, 1, *[None] * 7]
    assert failures(partition, rows) == []


def test_a_point_that_is_too_large_to_settle_is_marked_and_passes_the_checks(monkeypatch):
    monkeypatch.setattr(counts, "MOST_INTEGER_STEPS_TO_SETTLE", 0)
    monkeypatch.setattr(counts, "MOST_FRACTION_STEPS_TO_VERIFY", 0)
    x = {"x1": 0.9, "x2": 0.3, "x3": 0.1, "x4": [0.3, 0.5]}
    partition, rows = rows_of({**x, "bullets": 150})
    assert rows["shootout_points"]["settled"].to_pylist() == [False, True]
    assert failures(partition, rows) == []


def test_no_estimate_decides_the_parts_the_rows_or_the_checks(monkeypatch):
    def outcome():
        (sample,) = shootout.plan({"players": 9, "sample": {"points": 2**16}})
        partition, rows = rows_of({"x1": 0.9, "x2": 0.3, "x3": 0.1, "x4": 0.3, "bullets": 150})
        return sample.parts, rows, list(partition.check(0, rows))

    before = outcome()
    assert before[0] == 22
    for name in "compiled", "exact":
        monkeypatch.setattr(cost, name, lambda *given: cost.Cost(1000, 10**9))
    assert outcome() == before


def test_own_points_keep_their_labels_in_both_tables():
    points = [{"x1": "1/3", "x2": "2/3", "x3": 1, "name": "classic"}]
    _, rows = rows_of({"points": points})
    assert rows["shootout_points"]["name"].to_pylist() == ["classic"]
    assert rows["shootout_seats"]["name"].to_pylist() == ["classic"] * 3


@pytest.mark.parametrize("seatings", ["rising", "falling", [2, 1, 4, 3], ["rising", "2,4,1,3"]])
def test_a_filter_keeps_exactly_its_seatings_and_the_estimate_counts_them(seatings):
    partition, rows = rows_of({"players": 4, "accuracy": QUARTERS, "seatings": seatings})
    grid = enumerate(product([Fraction(n, 4) for n in range(5)], repeat=4))
    wanted = [number for number, x in grid if ranks(x) in partition.seatings.kept]
    assert rows["shootout_points"]["point"].to_pylist() == wanted
    assert partition.estimate().rows == 5 * len(wanted) > 0


def test_a_block_that_the_filter_empties_is_written_and_checked():
    partition, rows = rows_of({"players": 8, "sample": {"points": 4}, "seatings": "rising"})
    assert [table.num_rows for table in rows.values()] == [0, 0]
    assert failures(partition, rows) == []


def test_a_partition_s_settings_plan_that_very_partition():
    section = {
        "players": [3, 4],
        "accuracy": QUARTERS,
        "bullets": ["unlimited", [3, 2, 1], 2],
        "worth": ["share", [1, "1/3"], [2]],
        "behaviour": ["best", "best,random,air,next"],
        "seatings": "rising",
    }
    for partition in shootout.plan(section):
        assert shootout.plan(partition.settings) == [partition]


def test_axes_of_rules_are_read_as_people_write_them():
    assert keys({"players": 3, "bullets": {"from": 1, "to": 3}}, "bullets") == [
        ("1",),
        ("2",),
        ("3",),
    ]
    assert keys({"players": 3, "worth": [1, 0.25]}, "worth") == [("1,1/4",)]
    assert keys({"players": 3, "bullets": [2, [2, 2, 2]]}, "bullets") == [("2",)]
    by_seat = {"players": [2, 3], "behaviour": ["best,next", "best,air,air"]}
    assert keys(by_seat, "players", "behaviour") == [(2, "best,next"), (3, "best,air,air")]
    with pytest.warns(UserWarning, match="left out"):
        both = keys({"players": 3, "air": ["allowed", "forbidden"], "behaviour": "air"}, "air")
    assert both == [("allowed",)]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({}, "players is missing"),
        ({"players": 17}, "the most is 16"),
        ({"players": 3, "bullets": [3, 3, 2]}, "second pair of brackets"),
        ({"players": 3, "bullets": [[3, 2]]}, "a value has 2 items"),
        ({"players": [3, 4], "bullets": [[3, 2, 1]]}, "no value for 4 players"),
        ({"players": 3, "worth": [0.5, 1]}, "shootout.worth: .* never rise"),
        ({"players": 3, "behaviour": "air", "air": "forbidden"}, "is not possible"),
        ({"players": 3, "seatings": [1, 1, 2]}, "each once"),
        ({"players": 3, "seatings": "falling"}, "no point of 3 players is seated so"),
        ({"players": 3, "bullets": {"from": 1, "to": 9999}, "worth": ["lone", "share"]}, "shorten"),
    ],
)
def test_a_bad_section_names_its_cause(section, message):
    with pytest.raises(InputError, match=message):
        shootout.plan({"accuracy": 0.5, **section})


@pytest.mark.parametrize(
    "section",
    [
        {"players": 16, "accuracy": {"from": 0, "to": 1, "step": "1e-30"}},
        {"players": 16, "accuracy": 0.5, "firing": "random", "bullets": 10_000},
    ],
)
def test_a_sweep_that_cannot_fit_is_refused_with_its_estimate(section, tmp_path):
    with pytest.raises(InputError, match="force"):
        gamesweep.run({"shootout": section}, tmp_path, progress=False)


@pytest.mark.parametrize(
    ("table", "column", "value", "failure"),
    [
        ("shootout_points", "x2", 0.5, "the points are the config's"),
        ("shootout_points", "regret", 1e-6, "every play is certified, or unsolved"),
        ("shootout_points", "turns", 3.0, "a sample solved again exactly"),
        ("shootout_points", "settled", False, "a sample solved again exactly"),
        ("shootout_seats", "rank", 2, "the points are the config's"),
        ("shootout_seats", "win", 0.9, "chances sum as they should"),
        ("shootout_seats", "payoff", 0.3, "payoffs fit the chances"),
        ("shootout_seats", "fire", 1.0, "seats hold where holding gains"),
        ("shootout_seats", "air_gain", 0.01, "a sample solved again exactly"),
        ("shootout_seats", "air_best", "never", "verdicts fit the gains"),
        ("shootout_seats", "air_best", None, "verdicts fit the gains"),
        ("shootout_seats", "air_best", "depends", "a sample solved again exactly"),
        ("shootout_points", "several", True, "a sample solved again exactly"),
    ],
)
def test_the_checks_find_a_wrong_value(table, column, value, failure):
    partition, rows = rows_of({"x1": "1/3", "x2": "2/3", "x3": 1})
    assert failures(partition, rows) == []
    held = rows[table]
    wrong = pa.array([value, *held[column].to_pylist()[1:]], held[column].type)
    rows[table] = held.set_column(held.schema.get_field_index(column), column, wrong)
    assert failure in failures(partition, rows)


def test_each_added_rule_is_an_axis_and_a_key():
    section = {
        "players": [3, 4],
        "air": ["allowed", ["allowed", "forbidden", "allowed"]],
        "lives": {"from": 1, "to": 2},
        "cover": {"from": 0, "to": 0.5, "step": 0.5},
        "teams": ["none", [2, 1, 1, 2]],
        "discount": [1, "9/10"],
    }
    found = keys(section, "players", "air", "lives", "cover", "teams", "discount")
    assert len(set(found)) == len(found) == 2 * 2 * 2 * 2 * 2
    assert (3, "allowed,forbidden,allowed", "2", "0.5", "none", "0.9") in found
    assert (4, "allowed", "1", "0", "1,2,2,1", "1") in found
    assert keys({"players": 4, "teams": [1, 1, 2, 2]}, "teams") == [("1,1,2,2",)]
    for partition in shootout.plan({"accuracy": 0.5, **section}):
        assert shootout.plan(partition.settings) == [partition]


def test_a_flat_list_that_looks_like_one_value_for_each_seat_is_not_taken_silently():
    with pytest.raises(InputError, match=r"shootout\.lives: .* second pair of brackets"):
        keys({"players": 3, "lives": [2, 1, 1]})
    with pytest.warns(UserWarning, match="second pair of brackets"):
        found = keys({"players": 3, "air": ["allowed", "forbidden", "allowed"]}, "air")
    assert found == [("allowed",), ("forbidden",)]


def test_rules_of_the_engine_and_of_the_kernels_share_a_run_and_verify(tmp_path, cli):
    section = {"x1": "1/3", "x2": "2/3", "x3": [0, 1], "cover": [0, [0, 0, "1/2"]]}
    results = gamesweep.run({"shootout": section}, tmp_path, workers=1, progress=False)
    assert results.sql(
        "select cover, win1, settled from shootout where x3 = 1 order by cover"
    ).to_pylist() == [
        {"cover": "0", "win1": pytest.approx(25 / 63), "settled": True},
        {"cover": "0,0,0.5", "win1": pytest.approx(16 / 63), "settled": None},
    ]
    assert cli("verify", tmp_path).code == 0


@pytest.mark.parametrize(
    ("rules", "column", "value", "failure"),
    [
        ({"firing": "simultaneous"}, "win", 0.99, "chances sum as they should"),
        ({"teams": [1, 2, 2]}, "win", 0.9, "chances sum as they should"),
        ({"teams": [1, 2, 2]}, "payoff", 0.0, "payoffs fit the chances"),
        ({"discount": 0.9}, "payoff", 0.5, "payoffs fit the chances"),
        ({"discount": 0.9}, "payoff", 0.2, "a sample solved again in floats"),
        ({"cover": 0.1}, "fire", 1.0, "seats hold where holding gains"),
        ({"firing": "lot"}, "air_gain", 0.01, "a sample solved again in floats"),
    ],
)
def test_the_checks_find_a_wrong_value_under_the_engine_s_rules(rules, column, value, failure):
    partition, rows = rows_of({"x1": "1/3", "x2": "2/3", "x3": 1, **rules})
    assert failures(partition, rows) == []
    held = rows["shootout_seats"]
    wrong = pa.array([value, *held[column].to_pylist()[1:]], held[column].type)
    rows["shootout_seats"] = held.set_column(held.schema.get_field_index(column), column, wrong)
    assert failure in failures(partition, rows)


@pytest.mark.parametrize("seed", range(30))
def test_rows_under_any_combination_of_rules_equal_single_answers_and_obey_the_laws(seed):
    x, rules = any_rules(seed)
    points = [{f"x{seat}": a for seat, a in enumerate(each, 1)} for each in (x, x[::-1])]
    section = {name: [value] for name, value in rules.items()}
    partition, rows = rows_of({"points": points, **section})
    assert [check.failure for check in partition.check(0, rows) if check.failure] == []


def test_an_accuracy_too_small_for_the_engine_is_unsolved_and_not_taken_for_0():
    partition, rows = rows_of({"x1": [0, "1e-400"], "x2": 0, "lives": 2})
    assert rows["shootout_points"]["status"].to_pylist() == ["pure", "unsolved"]
    assert failures(partition, rows) == []
