"""A game's task graph gives the values of a solve in one piece, however it is stopped."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from gamesweep.pipeline.errors import ForeignCheckpointError
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints
from gamesweep.pipeline.store.directory import Directory
from gamesweep.pipeline.sweeps.bidding import graph, outline, rows
from gamesweep.pipeline.sweeps.bidding.output import Output, output_of
from gamesweep.pipeline.sweeps.bidding.tasks import checkpoint_name
from gamesweep.solvers.bidding import compiled
from gamesweep.solvers.bidding.compiled.states import StateSpace
from gamesweep.solvers.bidding.estimates import rates
from gamesweep.solvers.bidding.game.problem import WHOLE, Problem
from gamesweep.solvers.bidding.game.rules import Rules

HAND = tuple(range(1, 8))
PROBLEM = Problem(Rules(), HAND, HAND, (HAND,), leads=(0, 3), depth=1)
NO_OUTPUT = Output(0, 0, 0, 0, 0)


class Bench:
    """A workspace that keeps what is handed to `finish`."""

    def __init__(self, folder):
        self.checkpoints = StoredCheckpoints(Directory(folder), "checkpoints", "bidding")
        self.values = None


def finish(bench, values, *later):
    bench.values, bench.later = values, later


def perform(bench, problem=PROBLEM, output=NO_OUTPUT):
    """Run the stages, giving each task only what it says that it needs. Yields those that solve."""
    results = {}
    for stage in graph.stages(problem, bench, finish, output):
        before, results = results, {}
        for task in stage:
            if task.run:
                run = pickle.loads(pickle.dumps(task.run))
                results[task.name] = run(bench, *(before[name] for name in task.needs))
                if not task.name.endswith("read back"):
                    yield task


@pytest.fixture(autouse=True)
def short_tasks(monkeypatch):
    monkeypatch.setattr(graph, "ONE_TASK_STEPS", 0)
    monkeypatch.setattr(graph, "_CHEAP_END", 4e6)
    monkeypatch.setattr(outline, "_SHORTEST_TASK", 4e6)


@pytest.fixture
def checkpointed(monkeypatch):
    monkeypatch.setattr(graph, "CHECKPOINT_STEPS", 0)


def assert_solved(bench, problem=PROBLEM):
    whole = compiled.solve(problem)
    difference = bench.values.opening_payoffs() - whole.opening_payoffs()
    assert np.abs(difference).max() < 1e-12
    assert 0 < bench.values.error_bound <= 2 * whole.error_bound


def test_layers_are_handed_on_as_results(tmp_path):
    bench = Bench(tmp_path)
    tasks = list(perform(bench))
    estimate = graph.estimate(PROBLEM, NO_OUTPUT)
    assert len(tasks) == estimate.tasks > 8
    assert sum(task.core_seconds for task in tasks) == pytest.approx(estimate.core_seconds)
    assert not bench.checkpoints.names()
    assert_solved(bench)


@pytest.mark.usefixtures("checkpointed")
def test_a_game_stopped_after_any_task_goes_on_with_the_next(tmp_path):
    unbroken = Bench(tmp_path / "unbroken")
    names = [task.name for task in perform(unbroken)]
    assert len(names) > 8
    bench = Bench(tmp_path / "broken")
    for name in names:
        assert next(perform(bench)).name == name
        assert len({name.split("-")[0] for name in bench.checkpoints.names()}) <= 2
    assert_solved(bench)
    assert np.array_equal(bench.values.opening_payoffs(), unbroken.values.opening_payoffs())
    assert bench.values.error_bound == unbroken.values.error_bound


@pytest.mark.usefixtures("checkpointed")
def test_a_lost_checkpoint_is_computed_again(tmp_path):
    bench = Bench(tmp_path)
    list(itertools.takewhile(lambda task: not task.name.startswith("5 cards"), perform(bench)))
    bench.checkpoints.remove(["layer4-prizes-1_2_4_7"])
    list(perform(bench))
    assert_solved(bench)


@pytest.mark.usefixtures("checkpointed")
@pytest.mark.parametrize("stop", [1, -1], ids=["within a layer", "at the end of a layer"])
def test_checkpoints_torn_by_a_power_cut_cost_only_their_own_blocks(tmp_path, monkeypatch, stop):
    unbroken, bench = Bench(tmp_path / "unbroken"), Bench(tmp_path / "cut")
    names = [task.name for task in perform(unbroken)]
    last = [name for name in names if name.startswith("4 cards")][stop]
    next(task for task in perform(bench) if task.name == last)
    saved = sorted((tmp_path / "cut/checkpoints").glob("layer4-*"))
    (tmp_path / "cut/checkpoints/layer4-prizes-1_2_3_4.npy").write_bytes(b"")
    solved, solve_sets = [], compiled.solve_sets

    def count(problem, sets, *more):
        solved.extend(sets)
        return solve_sets(problem, sets, *more)

    monkeypatch.setattr(compiled, "solve_sets", count)
    list(perform(bench))
    again = {checkpoint_name(prizes, WHOLE) for prizes in solved} & {file.stem for file in saved}
    assert min(map(len, solved)) == 4
    assert "layer4-prizes-1_2_3_4" in again
    assert len(again) <= len(saved) / 2
    assert np.array_equal(bench.values.opening_payoffs(), unbroken.values.opening_payoffs())


def stop_in_layer_five(bench):
    next(task for task in perform(bench) if task.name.startswith("5 cards"))


@pytest.mark.usefixtures("checkpointed")
def test_a_game_resumes_rightly_after_its_prize_sets_are_reordered(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    stop_in_layer_five(bench)
    prize_sets = Problem.prize_sets
    monkeypatch.setattr(Problem, "prize_sets", lambda *given: prize_sets(*given)[::-1])
    assert not any(task.name.startswith("4 cards") for task in perform(bench))
    monkeypatch.undo()
    assert_solved(bench)


@pytest.mark.usefixtures("checkpointed")
def test_checkpoints_with_other_columns_are_refused_though_no_source_changed(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    stop_in_layer_five(bench)
    states = StateSpace.states
    monkeypatch.setattr(StateSpace, "states", lambda space, left, _: states(space, left, 1))
    with pytest.raises(ForeignCheckpointError):
        list(perform(bench))


@pytest.mark.parametrize("steps", [0, 6e10], ids=["through checkpoints", "through Dask"])
def test_one_face_up_game_is_spread_by_its_rows(tmp_path, monkeypatch, steps):
    monkeypatch.setattr(graph, "CHECKPOINT_STEPS", steps)
    hand = tuple(range(1, 10))
    problem, bench = Problem(Rules(face_up=True), hand, hand, (hand[::-1],), (1,)), Bench(tmp_path)
    names = [task.name for task in perform(bench, problem)]
    assert sum(name.startswith("6 cards") for name in names) > 1
    assert_solved(bench, problem)


def test_later_positions_are_built_by_many_tasks_even_after_a_kept_layer_is_lost(tmp_path):
    hand, bench, output = HAND[:5], Bench(tmp_path), Output(0, 0, 4, 0, later_games=87_500)
    problem = replace(PROBLEM, mine=hand, theirs=hand, decks=(hand,), depth=2)
    next(task for task in perform(bench, problem, output) if task.name.startswith("later"))
    bench.checkpoints.remove(["layer2-prizes-1_4"])
    list(perform(bench, problem, output))
    assert len(bench.later) == 7
    found = rows.rows_of(bench.values, False, *bench.later)
    for name, table in rows.rows_of(compiled.solve(problem), False).items():
        for column in table.column_names:
            if column in ("value", "payoff"):
                np.testing.assert_allclose(found[name][column], table[column], atol=1e-13)
            elif table[column].type != "double":
                assert found[name][column] == table[column]


@pytest.mark.parametrize("slowdown", [1e-3, 1, 1e3])
def test_no_estimate_decides_which_layers_are_rounded_into_checkpoints(slowdown, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr(rates, "SECONDS", {u: slowdown * s for u, s in rates.SECONDS.items()})
    monkeypatch.setattr(rates, "SECONDS_PER_LATER_GAME", slowdown * 4e-5)
    found = []
    for cards, depth in (9, 1), (9, 2), (11, 0), (13, 0):
        hand = tuple(range(1, cards + 1))
        problem = Problem(Rules(), hand, hand, (hand,), depth=depth)
        cut = graph.outline_of(problem, output_of(problem, 1, False).later_games)
        found.append((cut.checkpointed, cut.split, sum(map(cut.tasks_in, cut.split))))
    assert found == [
        (False, range(2, 8), 15),
        (True, range(2, 10), 18),
        (True, range(2, 10), 277),
        (True, range(2, 13), 1209),
    ]


def test_a_task_gets_prize_sets_that_share_what_they_read():
    hand = tuple(range(1, 14))
    problem = Problem(Rules(), hand, hand, (hand,))
    groups, listed = outline.group_by_reads(problem, 8, 99), problem.prize_sets(8)
    assert sorted(itertools.chain(*groups)) == listed
    in_order = [listed[start : start + 13] for start in range(0, len(listed), 13)]
    reads = [sum(len(problem.sets_needed(each)) for each in way) for way in (groups, in_order)]
    assert reads[0] < 0.9 * reads[1]
