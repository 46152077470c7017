import functools
import re

import pytest

from solvers.bidding import Position, exploitability, optimal_policy, solve
from solvers.errors import InputError


def uniform(position, prize):
    return [1 / len(position.mine)] * len(position.mine)


@pytest.mark.parametrize("cards", range(1, 6))
@pytest.mark.parametrize("ordering", ["shuffled", "descending"])
def test_the_best_reply_to_random_bids_wins_by_the_known_margin(cards, ordering):
    """Bidding each prize's own value gains (N² - 1) / 6."""
    margin = exploitability(uniform, cards, objective="points", ordering=ordering)
    assert margin == pytest.approx((cards**2 - 1) / 6, abs=1e-12)


def test_bidding_each_prize_is_beaten_by_bidding_one_more():
    """The rival gives up the 4 and takes the 1, 2 and 3."""
    assert exploitability(lambda position, prize: prize, 4, objective="points") == 2
    assert exploitability(lambda position, prize: {prize: 1}, 4) == 1


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    "game",
    [
        {"cards": 4},
        {"cards": 4, "ties": "carry", "lead": -2},
        {"prizes": [3, -1, 3, 7], "ordering": "face-up", "objective": "points", "lead": 5},
        {"mine": [1, 3, 5], "theirs": [2, 3, 4], "prizes": [1, 1, 4], "pot": 2, "ties": "carry"},
    ],
)
def test_the_optimal_policy_cannot_be_exploited(game, exact):
    assert exploitability(optimal_policy(exact=exact, **game), **game) < 1e-9
    assert exploitability(uniform, **game) > 0.01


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


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "return a bid"),
        ("abc", "return a bid"),
        ([0.5, 0.5], "return a bid"),
        (7, "only cards of the hand"),
        ({1: 2, 2: -1}, "negative"),
        ({1: 0.5}, "sum to 1"),
        ({1: float("nan")}, "sum to 1"),
    ],
)
def test_a_policy_that_gives_no_mix_is_refused(answer, cause):
    with pytest.raises(InputError, match=f"for the hand 1,2,3 .*{cause}"):
        exploitability(lambda position, prize: answer, 3)


def test_a_best_reply_that_would_never_be_found_is_refused():
    with pytest.raises(InputError, match="hours"):
        exploitability(uniform, 13)


def nash_conv(policy, objective, ordering):
    """OpenSpiel's own measure of what both players could gain, in its own Goofspiel."""
    import pyspiel
    from open_spiel.python import policy as policies
    from open_spiel.python.algorithms import exploitability as measures

    rules = {
        "num_cards": 4,
        "points_order": "random" if ordering == "shuffled" else ordering,
        "returns_type": "win_loss" if objective == "win" else "point_difference",
    }
    game = pyspiel.load_game_as_turn_based("goofspiel", rules)

    @functools.cache
    def mix(seen, player):
        def numbers(label):
            words = r"\d+" if label == "Points" else r"\d"
            return [int(word) for word in re.findall(words, re.search(f"{label}:(.*)", seen)[1])]

        [prize], points = numbers("Current point card"), numbers("Points")
        prizes = sorted(
            [prize, *numbers("Remaining Point Cards")], reverse=ordering == "descending"
        )
        hands = numbers(f"P{player} hand"), numbers(f"P{1 - player} hand")
        return policy(Position(*hands, prizes, points[player] - points[1 - player]), prize)

    class Ours(policies.Policy):
        def action_probabilities(self, state, player_id=None):
            player = state.current_player()
            return {bid - 1: p for bid, p in mix(state.observation_string(player), player).items()}

    return measures.nash_conv(game, Ours(game, [0, 1]))


@pytest.mark.parametrize("ordering", ["shuffled", "ascending", "descending"])
@pytest.mark.parametrize("objective", ["win", "points"])
def test_openspiel_finds_no_better_reply_to_our_policy(objective, ordering):
    policy = optimal_policy(4, objective=objective, ordering=ordering, exact=False)
    assert nash_conv(policy, objective, ordering) < 1e-8


@pytest.mark.parametrize("objective", ["win", "points"])
def test_openspiel_and_we_agree_on_how_far_random_bids_fall_short(objective):
    """Its NashConv adds up both players' gains, and its points are half our margin."""
    theirs = nash_conv(
        lambda at, _: dict.fromkeys(at.mine, 1 / len(at.mine)), objective, "ascending"
    )
    ours = exploitability(uniform, 4, objective=objective, ordering="ascending")
    assert theirs > 1
    assert theirs == pytest.approx(ours * (2 if objective == "win" else 1))
