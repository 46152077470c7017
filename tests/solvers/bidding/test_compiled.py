"""The parts of the compiled solver, each against a count or a rule that is plain to see."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from gamesweep.solvers.bidding import compiled
from gamesweep.solvers.bidding.compiled import kernel
from gamesweep.solvers.bidding.compiled.patterns import (
    MAYBE_TIED,
    UNTIED,
    codes_from,
    hands,
    locate,
    patterns_of,
)
from gamesweep.solvers.bidding.compiled.states import state_space
from gamesweep.solvers.bidding.estimates import cost
from gamesweep.solvers.bidding.estimates.reach import next_positions
from gamesweep.solvers.bidding.game.problem import Band, Problem
from gamesweep.solvers.bidding.game.rules import Objective, Position, Rules, Ties
from gamesweep.solvers.errors import InputError


def opening(cards, objective=Objective.WIN, ties=Ties.DISCARD, **more):
    hand = tuple(range(1, cards + 1))
    return Problem(Rules(objective, ties), hand, hand, (hand,), **more)


def from_hands(mine, theirs):
    return Problem(Rules(), mine, theirs, (mine,))


def spelling(mine, theirs):
    return tuple((card in mine, card in theirs) for card in sorted({*mine, *theirs}))


@pytest.mark.parametrize("start", [((1, 2, 3, 4, 5, 6),) * 2, ((1, 3, 4, 8, 9), (2, 3, 5, 6, 9))])
def test_the_patterns_are_those_of_all_pairs_of_hands_less_their_mirrors(start):
    for left, layer in enumerate(codes_from(from_hands(*start))):
        pairs = list(itertools.product(*(itertools.combinations(hand, left) for hand in start)))
        distinct = {min(spelling(*pair), spelling(*pair[::-1])) for pair in pairs}
        assert sum(len(codes) for codes in layer) == len(distinct)
        for mine, theirs in pairs:
            group, pattern, side = locate(layer, mine, theirs)
            assert spelling(*hands(int(layer[group][pattern]))[::side]) == spelling(mine, theirs)
            assert (group == UNTIED) == ({*mine, *theirs} == {*start[0], *start[1]})


def test_neighbouring_cards_of_one_player_are_one_bid():
    top = patterns_of(from_hands((2, 5, 9), (5, 6, 7)), 3, UNTIED)
    assert sorted([top.rows[0], top.columns[0]]) == [2, 3]


def test_thirteen_cards_for_points_have_168_million_positions():
    layers = cost.layer_costs(opening(13, Objective.POINTS))
    assert sum(layer.size for layer in layers) / 8 == pytest.approx(168e6, rel=0.01)


def test_hands_too_varied_for_a_code_are_refused():
    with pytest.raises(InputError, match="at most 30 different cards"):
        codes_from(from_hands(tuple(range(16)), tuple(range(16, 32))))


def test_leads_that_the_last_prize_cannot_tell_apart_are_one_state():
    states = state_space(opening(9)).states((9,), MAYBE_TIED)
    assert states.lowest.imag.tolist() == [-36, -9, -8, 0, 1, 9, 10]
    assert states.highest.imag.tolist() == [-10, -9, -1, 0, 8, 9, 36]


def test_a_lead_that_cannot_arise_has_no_value():
    values = compiled.solve(opening(4, depth=1))
    assert values.value(Position((1, 2, 3), (1, 2, 4), (1, 2, 4), lead=3)) == pytest.approx(4 / 9)
    with pytest.raises(KeyError, match="cannot arise"):
        values.value(Position((1, 2, 3), (1, 2, 4), (1, 2, 4), lead=0))


@pytest.mark.parametrize("ties", Ties)
def test_the_window_ends_just_where_the_game_is_decided(ties):
    values = compiled.solve(opening(6, ties=ties, depth=6))
    decided = 0
    for prizes, solved in values.solved.items():
        for group, table in enumerate(solved.tables):
            if len(table):
                states = values.space.states(prizes, group)
                worth, bounds = np.split(table, [len(states.lowest)], axis=1)
                floors = 2 * states.pots.searchsorted(states.lowest.real)
                assert np.array_equal(worth == 1, states.lowest.imag + bounds[:, floors] > 0)
                assert np.array_equal(worth == -1, states.lowest.imag + bounds[:, floors + 1] < 0)
                decided += (abs(worth) == 1).sum()
    assert decided > 1000


@pytest.mark.parametrize("objective", Objective)
def test_values_that_the_kernel_cannot_prove_are_solved_again(monkeypatch, objective):
    problem = opening(7, objective, Ties.CARRY, leads=(2,))
    expected = compiled.solve(problem).opening_payoffs()
    monkeypatch.setattr(kernel, "DOUBLES", kernel.DOUBLES._replace(unit=1.0))
    solved, solve_many = [], kernel.solve_many
    monkeypatch.setattr(
        kernel, "solve_many", lambda games: solved.append(len(games)) or solve_many(games)
    )
    assert compiled.solve(problem).opening_payoffs() == pytest.approx(expected, abs=1e-10)
    assert sum(solved) > 10_000


def test_the_errors_of_the_values_that_the_kernel_accepts_enter_the_bound(monkeypatch):
    assert compiled.solve(opening(5)).error_bound < 1e-12
    monkeypatch.setattr(kernel, "DOUBLES", kernel.DOUBLES._replace(unit=1e-12))
    monkeypatch.setattr(kernel, "solve_many", lambda games: pytest.fail("a value was rejected"))
    assert compiled.solve(opening(5)).error_bound > 1e-11


@pytest.mark.parametrize(
    "start",
    [((1, 2, 3, 4, 5),) * 2, ((1, 3, 4, 8, 9), (2, 3, 5, 6, 9)), ((1, 2, 3, 4), (3, 5, 6, 7))],
)
def test_play_from_a_position_that_has_a_value_leads_only_to_others(start):
    deck = (1, 2, 2, 3, 7)[: len(start[0])]
    values = compiled.solve(Problem(Rules(), *start, (deck,), leads=(2,), depth=5))
    positions = [Position(*start, deck, 2)]
    for _ in deck:
        positions = next_positions(positions, Rules())
        assert all(-1 <= values.value(position) <= 1 for position in positions)


def test_a_lead_that_the_hands_rule_out_has_no_value():
    """I bid 2 against 3, and so did not take the 1."""
    values = compiled.solve(opening(6, depth=1))
    position = Position((1, 3, 4, 5, 6), (1, 2, 4, 5, 6), (2, 3, 4, 5, 6), lead=-1)
    assert -1 < values.value(position) < 1
    with pytest.raises(KeyError, match="cannot arise with these hands"):
        values.value(replace(position, lead=1))


def test_bands_of_rows_make_up_the_whole_table():
    problem = opening(7)
    below, sets = compiled.solve_layers(problem, 4), problem.prize_sets(5)[:2]
    bands = [compiled.solve_sets(problem, sets, below, Band(number, 3)) for number in range(3)]
    for prizes, whole in compiled.solve_sets(problem, sets, below).items():
        stacked = compiled.stack([band[prizes] for band in bands])
        for table, expected in zip(stacked.tables, whole.tables, strict=True):
            np.testing.assert_allclose(table, expected, atol=1e-14)


@pytest.mark.parametrize("tolerance", [None, 1e-6, 1e-3, 10])
@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("objective", Objective)
def test_packing_moves_no_value_by_more_than_it_adds_to_the_error(objective, ties, tolerance):
    problem = opening(6, objective, ties, depth=6, tolerance=tolerance)
    for prizes, solved in compiled.solve(problem).solved.items():
        again = compiled.unpack(compiled.pack(problem, prizes, solved))
        for table, expected in zip(again.tables, solved.tables, strict=True):
            assert table.dtype == expected.dtype
            lost = (again.error - solved.error) * (1 + 1e-3)  # The difference itself is rounded.
            np.testing.assert_allclose(table.astype(float), expected, rtol=0, atol=lost)


@pytest.mark.parametrize(("tolerance", "share"), [(None, 1 / 2), (1e-3, 1 / 5)])
def test_a_packed_layer_takes_a_share_of_its_doubles(tolerance, share):
    problem = opening(9, tolerance=tolerance)
    layer = compiled.solve_layers(problem, 5)
    packed = sum(compiled.pack(problem, *each).nbytes for each in layer.items())
    assert packed < share * sum(8 * table.size for each in layer.values() for table in each.tables)


@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("objective", Objective)
def test_the_estimate_of_the_layers_sizes_is_within_a_factor_of_two(objective, ties):
    problem = opening(8, objective, ties, depth=8)
    solved = compiled.solve(problem).solved.values()
    measured = sum(table.nbytes for each in solved for table in each.tables)
    assert 0.5 < sum(layer.size for layer in cost.layer_costs(problem)) / measured < 2


def test_many_head_starts_take_no_more_memory_than_is_estimated():
    hand, deck = tuple(range(1, 9)), tuple(2**power for power in range(7, -1, -1))
    rules = Rules(ties=Ties.CARRY, face_up=True)
    problem = Problem(rules, hand, hand, (deck,), tuple(range(-5000, 5000)))
    compiled.solve(opening(3))
    tracemalloc.start()
    values = compiled.solve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cost.estimate(problem).memory < 200e6
    payoffs = values.opening_payoffs()
    for lead in (-5000, -256, -100, 3, 300, 4999):
        alone = compiled.solve(replace(problem, leads=(lead,))).opening_payoffs()
        assert payoffs[0, lead + 5000] == pytest.approx(alone[0, 0], abs=1e-9)
