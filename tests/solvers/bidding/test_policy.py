import numpy as np
import pytest

from gamesweep.solvers.bidding import Position, Positions, optimal_policy, solve
from gamesweep.solvers.bidding.exact import ExactValues
from gamesweep.solvers.bidding.optimal import sampling
from gamesweep.solvers.errors import InputError


@pytest.mark.parametrize(
    "position",
    [
        Position((1, 2, 3), (1, 2, 4), (1, 2, 4), lead=3),
        Position([3, 1, 2], [4, 2, 1], [4, 1, 2], lead=3),
        Position((1, 2, 3), (1, 2, 4), (1, 2, 4), lead=1),  # no play gives this lead
        Position((1, 3, 5), (2, 4, 6), (1, 2, 4), lead=3),  # nor these hands
        Position((1, 2, 3), (1, 2, 4), (4, 4, 9), lead=3),  # nor these prizes
        Position((1, 2, 3, 4, 5), (1, 2, 3, 4, 5), (1, 1, 1, 4, 4)),
    ],
)
def test_a_policy_answers_for_any_position(position):
    found = optimal_policy(4, exact=False).upcard(position, 4)
    truth = solve(upcard=4, **vars(position)).upcards[0]
    for row, true_row in zip(found.payoffs, truth.payoffs, strict=True):
        assert row == pytest.approx(true_row, abs=1e-12)


@pytest.mark.parametrize("ordering", ["shuffled", "face-up"])
def test_a_foreign_upcard_is_solved_afresh_though_the_prizes_after_it_are_known(ordering):
    policy = optimal_policy(prizes=[1, 2, 3, 4], ordering=ordering, exact=False)
    for lead in range(-3, 4):
        position = Position((1, 2, 4), (1, 3, 4), (9, 3, 4), lead)
        [truth] = solve(upcard=9, ordering=ordering, **vars(position)).upcards
        assert sum(policy.upcard(position, 9).payoffs, ()) == pytest.approx(sum(truth.payoffs, ()))


def test_a_policy_refuses_a_prize_that_is_not_there():
    policy = optimal_policy(3)
    with pytest.raises(InputError, match="cannot be turned up"):
        policy(policy.start, 4)


@pytest.mark.parametrize("tolerance", [None, 1e-3])
@pytest.mark.parametrize(
    "game",
    [
        {"cards": 4},
        {"cards": 4, "ties": "carry", "lead": -2, "objective": "points"},
        {"prizes": [3, -1, 3, 7], "ties": "carry"},
        {"prizes": [3, 100, 3, 7, 2], "ordering": "face-up", "lead": 5},
        {"mine": [1, 3, 5], "theirs": [2, 3, 9], "prizes": [1, 1, 4], "pot": 2, "ties": "carry"},
        {"cards": 1},
    ],
)
def test_a_batch_gets_the_exact_solvers_values_and_mixes_that_earn_them(game, tolerance):
    policy = optimal_policy(exact=False, tolerance=tolerance, **game)
    exact, start, bound = ExactValues(policy.rules), policy.start, policy.error_bound + 1e-9
    assert bound < (tolerance or 1e-8)
    cards = np.union1d(start.mine, start.theirs)
    positions, _ = policy.sample(150, explore=0.6)
    positions = Positions(*(each[::-1] for each in positions))
    for row, answer in zip(
        zip(*positions, strict=True), zip(*policy.lookup(positions), strict=True), strict=True
    ):
        mine, theirs, prizes, prize, lead, pot = row
        value, mix, rival_mix, bid_values = answer
        left = (
            start.prizes[-mine.sum() :]
            if policy.rules.face_up
            else np.sort(start.prizes)[prizes].tolist()
        )
        hands = tuple(cards[mine].tolist()), tuple(cards[theirs].tolist())
        payoffs = np.array(
            exact.payoffs(Position(*hands, tuple(left), int(lead), int(pot)), int(prize)), float
        )
        assert [mix[mine].sum(), rival_mix[theirs].sum()] == pytest.approx([1, 1])
        assert (mix[mine] @ payoffs).min() >= value - bound
        assert (payoffs @ rival_mix[theirs]).max() <= value + bound
        assert bid_values[mine] == pytest.approx(payoffs @ rival_mix[theirs], abs=bound)
        assert np.isnan(bid_values[~mine]).all()


def test_large_tables_are_read_cell_by_cell_as_they_are_solved():
    policy = optimal_policy(7, tolerance=1e-3)
    positions, answers = policy.sample(24, seed=3)
    for (*held, prize, lead, _), value in zip(
        zip(*positions, strict=True), answers.value, strict=True
    ):
        mine, theirs, prizes = (each.nonzero()[0] + 1 for each in held)
        afresh = solve(
            mine=mine, theirs=theirs, prizes=prizes, lead=lead, upcard=prize, exact=False
        )
        assert value == pytest.approx(afresh.value, abs=policy.error_bound)


def test_a_sample_is_seeded_and_follows_the_optimal_mixes_unless_it_explores():
    policy = optimal_policy(4)
    first, again, other = (policy.sample(3000, seed=seed, explore=0)[0] for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first.mine, other.mine)
    bids = (first.mine[0::3] & ~first.mine[1::3])[first.prize[0::3] == 2]
    assert bids.mean(axis=0) == pytest.approx([85 / 457, 57 / 457, 315 / 457, 0], abs=0.08)
    assert not bids[:, 3].any()


def rows_of(positions):
    return [tuple(np.hstack(row).tolist()) for row in zip(*positions, strict=True)]


@pytest.mark.parametrize(("distinct", "undecided"), [(True, False), (False, True), (True, True)])
def test_a_sample_can_be_distinct_and_undecided(distinct, undecided, monkeypatch):
    monkeypatch.setattr(sampling, "_GAMES_AT_ONCE", 500)
    policy = optimal_policy(6)
    positions, answers = policy.sample(4000, distinct=distinct, undecided=undecided)
    assert len(positions.mine) == 4000
    assert (len(set(rows_of(positions))) == 4000) == distinct
    assert (abs(answers.value).max() < 1 - 1e-9) == undecided
    assert answers.value == pytest.approx(policy.lookup(positions).value)


def test_a_sample_says_so_if_the_game_has_too_few_positions():
    """Three cards have 3 openings, and 3 * 9 positions with 2 upcards each in the second round."""
    with pytest.warns(UserWarning, match="has 57 positions, not 100"):
        positions, _ = optimal_policy(3).sample(100, distinct=True, explore=1)
    assert len(set(rows_of(positions))) == 57
    with pytest.raises(InputError, match="every position of this game is decided"):
        optimal_policy(3, lead=9).sample(10, undecided=True)


SOUND = Positions([[1, 1, 0]], [[1, 0, 1]], [[0, 1, 1]], prize=[3], lead=1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mine": [1, 1, 0]}, "mine has the shape"),
        ({"theirs": [[1, 0, 3]]}, "1 or True"),
        ({"theirs": [[1, 1, 1]]}, "row 0 .* the same number"),
        ({"prizes": [[0, 1, 1], [1]]}, "differ in length"),
        ({"prize": [1]}, "not among its prizes"),
        ({"prize": ["K"]}, "array of numbers"),
        ({"lead": 0.5}, "whole number"),
        ({"lead": [1, 1]}, "one number for each"),
        ({"lead": 4}, "row 0 .* cannot arise"),
        ({"pot": 1}, "no pot"),
    ],
)
def test_a_faulty_batch_is_refused_with_its_cause(change, cause):
    policy = optimal_policy(3)
    assert policy.lookup(SOUND).value.shape == (1,)
    with pytest.raises(InputError, match=cause):
        policy.lookup(SOUND._replace(**change))


def test_a_batch_must_keep_to_the_order_of_a_face_up_game():
    with pytest.raises(InputError, match="in the game's order, 1,2,3"):
        optimal_policy(3, ordering="ascending").lookup(SOUND)


def test_an_empty_batch_has_empty_answers():
    nothing = np.zeros((0, 3), bool)
    assert optimal_policy(3).lookup(Positions(nothing, nothing, nothing, [])).strategy.shape == (
        0,
        3,
    )
