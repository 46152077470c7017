import numpy as np
import pyarrow as pa
import pytest

from gamesweep.pipeline.sweeps.bidding import plan
from gamesweep.pipeline.sweeps.bidding.rows import rows_of
from gamesweep.solvers.bidding import compiled


def solved(**section):
    [partition] = plan(section)
    return partition, rows_of(compiled.solve(partition.problem(0)), partition.ranges)


def failures(partition, rows):
    return {(check.table, check.name) for check in partition.check(0, rows) if check.failure}


def altered(rows, table, column, change):
    values = change(rows[table][column].to_numpy().copy())
    at = rows[table].schema.get_field_index(column)
    return {**rows, table: rows[table].set_column(at, column, pa.array(values))}


def nudge(values):
    values[1] += 1 if values.dtype.kind == "i" else 1e-6
    return values


@pytest.fixture(scope="module")
def small():
    return solved(cards=4, lead=[0, 1], depth=1)


@pytest.mark.parametrize(
    "section",
    [
        {"cards": 1},
        {"cards": 4, "ordering": "all", "ties": "carry", "depth": 3, "lead": 1},
        {"cards": 4, "objective": "points", "lead": [0, 10**9], "depth": 1},
        {"prizes": [0, 0, 0]},
        {"cards": 5, "ordering": "ascending", "lead": [0, 1], "depth": 1, "tolerance": 1e-3},
        {"prizes": [1, -(10**9), 7, 10**9], "objective": "points", "depth": 2},
        {"cards": 7, "objective": "points", "ordering": "descending", "depth": 1},
    ],
)
def test_true_rows_pass_and_every_table_is_checked(section):
    partition, rows = solved(**section)
    checks = list(partition.check(0, rows))
    assert [check for check in checks if check.failure] == []
    assert {check.table for check in checks} == set(rows) == {t.name for t in partition.tables}
    assert any("exact" in check.name for check in checks) == (partition.cards <= 5)


@pytest.mark.parametrize(
    ("table", "column", "law"),
    [
        ("bidding_games", "lead", "a row for each"),
        ("bidding_games", "value", "mean of their openings"),
        ("bidding_games", "error_bound", "error bounds"),
        ("bidding_openings", "probability", "sum to 1"),
        ("bidding_openings", "rival_probability", "sum to 1"),
        ("bidding_openings", "bid_value", "bids' values"),
        ("bidding_openings", "probability_min", "ranges"),
        ("bidding_payoffs", "rival_bid", "a row for each"),
        ("bidding_payoffs", "payoff", "exact solver"),
        ("bidding_positions", "current_lead", "a row for each"),
        ("bidding_positions", "value", "guarantee"),
        ("bidding_positions", "probability", "sum to 1"),
        ("bidding_position_payoffs", "payoff", "exact solver"),
    ],
)
def test_one_altered_number_is_caught(small, table, column, law):
    partition, rows = small
    assert any(law in name for _, name in failures(partition, altered(rows, table, column, nudge)))


def test_a_mix_that_is_not_optimal_is_caught(small):
    partition, rows = small
    even = altered(rows, "bidding_openings", "probability", lambda p: np.full_like(p, 0.25))
    assert ("bidding_openings", "strategies guarantee their values") in failures(partition, even)


def test_nan_and_missing_rows_are_caught(small):
    partition, rows = small
    assert failures(partition, altered(rows, "bidding_games", "value", lambda v: v * np.nan))
    assert failures(partition, {**rows, "bidding_payoffs": rows["bidding_payoffs"][1:]})


def test_many_head_starts_are_sampled_for_the_exact_solver_and_the_check_says_so():
    partition, rows = solved(cards=4, lead={"from": -500, "to": 499}, ranges=False)
    name = "agrees with the exact solver in a sample of 32 of its 1,000 games"
    assert not failures(partition, rows)
    shifted = altered(rows, "bidding_payoffs", "payoff", lambda payoffs: payoffs + 1e-6)
    assert ("bidding_payoffs", name) in failures(partition, shifted)
