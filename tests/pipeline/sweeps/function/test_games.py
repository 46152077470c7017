"""`gamesweep.sweep` of a game class."""

import pytest

import gamesweep
from gamesweep.pipeline.errors import RunError
from tests.support.processes import ROOT


class Quitting:
    """Flesch, Thuijsman and Vrieze's game, which has an equilibrium only with a discount."""

    players, start = 3, ()

    def __init__(self, discount):
        self.discount = discount

    def actions(self, quitters):
        return None if quitters else [("stay", "quit")] * 3

    def outcomes(self, quitters, chosen):
        return [(1, tuple(player for player in range(3) if chosen[player] == "quit"))]

    def payoffs(self, quitters):
        pays = {(1, 0, 0): 1, (0, 0, 1): 3, (1, 1, 0): 1, (0, 1, 1): 1}
        seen = [tuple((own + k) % 3 in quitters for k in range(3)) for own in range(3)]
        return [pays.get(each, 0) for each in seen]


def test_a_game_in_a_file_gets_a_row_for_each_point(tmp_path):
    call, axes = f"{ROOT / 'examples/duel.py'}:Duel", {"a": [0, 0.3, 1], "b": [0, 0.5]}
    results = gamesweep.sweep(call, axes, tmp_path, workers=1, progress=False)
    never, *rows = results.sql("select * from results order by a, b").to_pylist()
    assert (never["status"], never["payoff1"], never["steps"]) == ("pure", 0, None)
    assert len(rows) == 5
    for row in rows:
        a, b = row["a"], row["b"]
        first = a / (a + b - a * b)
        assert (row["payoff1"], row["payoff2"]) == pytest.approx((first, 1 - first), abs=1e-14)
        assert (row["opening1"], row["opening_chance1"], row["opening_state1"]) == ("fire", 1, "0")
    assert (rows[0]["opening2"], rows[0]["opening_state2"]) == ("fire", "1")


def test_an_unsolved_point_has_nulls(tmp_path):
    results = gamesweep.sweep(Quitting, {"discount": [0.9, 1]}, tmp_path, workers=1, progress=False)
    solved, unsolved = results.sql("select * from results order by discount").to_pylist()
    assert solved["status"] == "mixed"
    assert 0.5 <= solved["opening_chance1"] < 1
    assert {name for name, value in unsolved.items() if value is not None} == {"discount", "status"}


def test_the_axes_are_checked_against_the_class(tmp_path):
    with pytest.raises(gamesweep.InputError, match="Did you mean discount"):
        gamesweep.sweep(Quitting, {"discont": [0.9]}, tmp_path)


def test_a_class_with_a_misspelt_method_is_still_read_as_a_game(tmp_path):
    class Misspelt:
        players, start = 3, Quitting.start
        actions, outcome, payoffs = Quitting.actions, Quitting.outcomes, Quitting.payoffs

        def __init__(self, a):
            pass

    with pytest.raises(RunError, match="Misspelt is not a game, since it lacks outcomes"):
        gamesweep.sweep(Misspelt, {"a": [0.5]}, out=tmp_path, progress=False)


class Count:
    """One player counts to `goal`, or to 2 if there is none, and may stop on the way."""

    players, start = 1, 0

    def __init__(self, goal, prize=1.0):
        self.goal, self.prize = 2 if goal is None else goal, prize

    def actions(self, count):
        if self.goal > 100:
            return [range(10**8)]
        return [("stop", "count")] if count in range(self.goal) else None

    def outcomes(self, count, chosen):
        return [(1, "stopped")] if chosen == ("stop",) else [(0.5, count + 1), (0.5, "fell")]

    def payoffs(self, count):
        return [self.prize * (count == self.goal)]


def swept(folder, axes, **options):
    results = gamesweep.sweep(Count, axes, folder, workers=1, progress=False, **options)
    return results.sql("select * from results order by all").to_pylist()


def test_none_reaches_the_class_and_a_point_that_is_too_large_gets_a_status(tmp_path):
    rows = swept(tmp_path, [{"goal": goal, "prize": 1.0} for goal in (3, 1000, None)])
    found = [(row["goal"], row["status"], row["payoff1"]) for row in rows]
    assert found == [(3, "pure", 1 / 8), (1000, "too_large", None), (None, "pure", 1 / 4)]


def test_a_measure_joins_its_rows_to_the_points_row_and_may_fail_at_a_point(tmp_path):
    def measure(solution):
        return solution.table() if solution.payoffs[0] < 1 else 1 / 0

    rows = swept(
        tmp_path, {"goal": [2, 1000], "prize": [2.0, 8.0]}, measure=measure, errors="record"
    )
    found = [(row["payoff1"], row["state"], row["action"], row["action_value"]) for row in rows]
    assert sorted(found[:4]) == [
        (0.5, 0, "count", 0.5),
        (0.5, 0, "stop", 0),
        (0.5, 1, "count", 1),
        (0.5, 1, "stop", 0),
    ]
    assert "ZeroDivisionError" in rows[4]["error"]
    assert [row["status"] for row in rows[5:]] == ["too_large"] * 2


@pytest.mark.parametrize(
    ("options", "opening", "chance"),
    [({"select": "logit"}, "fight", 0.8), ({"guess": {"on": ["quit", "fight"]}}, "quit", 1)],
)
def test_a_sweep_takes_the_choice_of_equilibrium(tmp_path, options, opening, chance):
    call = f"{ROOT / 'tests/solvers/stochastic/textbook.py'}:Attrition"
    results = gamesweep.sweep(call, {"prize": [4.0]}, tmp_path, progress=False, **options)
    (row,) = results.sql("select * from results").to_pylist()
    assert (row["opening1"], row["opening_chance1"]) == (opening, pytest.approx(chance))
    assert row["several"]
