"""`exploitability` and `sampled_cost`, against known margins and a plain walk through the rules."""

import functools
import random
import time

import numpy as np
import pytest
from scipy import special

from gamesweep.solvers.bidding import Position, exploitability, optimal_policy, sampled_cost, solve
from gamesweep.solvers.bidding.estimates import limits
from gamesweep.solvers.bidding.game import read_game
from gamesweep.solvers.bidding.strategies import user
from gamesweep.solvers.errors import InputError, TooLargeError

GAMES = [
    {"cards": 4},
    {"cards": 4, "ties": "carry", "lead": -2},
    {"prizes": [3, -1, 3, 0], "ties": "carry"},
    {"prizes": [3, -1, 3, 7], "ordering": "face-up", "objective": "points", "lead": 5},
    {"mine": [1, 3, 5], "theirs": [2, 3, 9], "prizes": [1, 1, 4], "pot": 2, "ties": "carry"},
    {"cards": 3, "lead": 50},
    {"cards": 1},
]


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
    ("answer", "cause"),
    [
        (None, "return a bid"),
        ("abc", "return a bid"),
        ([0.5, 0.5], "return a bid"),
        ({"A": 1}, "as a number"),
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


@functools.cache
def whimsical(position, prize):
    """It depends on all of the position, and leaves out some bids."""
    chance = random.Random(repr((position, prize)))
    weights = {bid: chance.random() for bid in chance.choices(position.mine, k=2)}
    return {bid: weight / sum(weights.values()) for bid, weight in weights.items()}


def uniform_rows(positions):
    return positions.mine / positions.mine.sum(axis=1, keepdims=True)


def walk(policy, game, against):
    """My payoff, if the rival's part in each round is `against(earnings, position, prize)`."""

    @functools.cache
    def value(position):
        if not position.prizes:
            return game.rules.payoff(position.lead)
        return np.mean([earned(position, prize) for prize in game.rules.upcards(position.prizes)])

    def earned(position, prize):
        mix = policy(position, prize).items()
        earnings = [
            sum(
                weight * value(position.after(prize, bid, reply, game.rules)) for bid, weight in mix
            )
            for reply in position.theirs
        ]
        return against(earnings, position, prize)

    return value(game.start)


@pytest.mark.parametrize("held_bytes", [0, 10**6], ids=["asked twice", "asked once"])
@pytest.mark.parametrize("game", GAMES)
def test_the_best_reply_is_that_of_a_plain_walk(game, held_bytes, monkeypatch):
    monkeypatch.setattr(limits, "MOST_MIX_BYTES", held_bytes)
    guaranteed = walk(whimsical, read_game(**game), lambda earnings, *_: min(earnings))
    expected = float(solve(**game).value) - guaranteed
    assert exploitability(whimsical, **game) == pytest.approx(expected, abs=1e-12)


def test_a_policy_is_asked_only_where_it_can_be_and_seldom_twice():
    asked = []

    def the_prize(position, prize):
        asked.append((position, prize))
        assert position.mine == position.prizes
        return prize

    assert exploitability(the_prize, 7, objective="points") == 7 * 4 / 2
    assert len(set(asked)) > 0.9 * len(asked)


def test_bidding_the_prize_with_13_cards_loses_65_and_is_not_refused():
    """N (N - 3) / 2, to a rival who bids one more."""
    game = {"cards": 13, "objective": "points", "ordering": "descending"}
    assert exploitability(lambda positions: positions.prize, batch=True, **game) == 65


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
def test_a_masked_softmax_of_any_float_type_is_a_policy(kind):
    def network(positions):
        return special.softmax(np.where(positions.mine, 0.0, -np.inf), axis=1).astype(kind)

    def one_at_a_time(position, prize):
        return (np.isin(range(1, 5), position.mine) / len(position.mine)).astype(kind)

    assert exploitability(network, 6, objective="points", batch=True) == pytest.approx(35 / 6)
    assert exploitability(one_at_a_time, 4, objective="points") == pytest.approx(15 / 6)


def test_a_batch_holds_the_positions_that_single_calls_get():
    def in_batches(positions):
        rows = np.zeros(positions.mine.shape)
        for row, (*held, prize, lead, pot) in enumerate(zip(*positions, strict=True)):
            cards = (tuple((each.nonzero()[0] + 1).tolist()) for each in held)
            for bid, weight in whimsical(Position(*cards, int(lead), int(pot)), int(prize)).items():
                rows[row, bid - 1] = weight
        return np.ma.masked_array(rows + ~positions.mine, ~positions.mine)

    game = {"cards": 4, "ties": "carry", "lead": 1}
    assert exploitability(in_batches, batch=True, **game) == exploitability(whimsical, **game)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda positions: np.full(positions.mine.shape, 1 / 3), "mask the others"),
        (lambda positions: positions.mine * 1.0, "sum to 1"),
        (lambda positions: positions.prize - 1, "only cards of the hand"),
        (lambda positions: positions.mine[:, :2], "a row of 3 probabilities"),
        (lambda positions: "high", "a bid for each position"),
    ],
)
def test_a_batch_of_what_is_no_mix_is_refused(policy, cause):
    with pytest.raises(InputError, match=cause):
        exploitability(policy, 3, batch=True)


@pytest.mark.parametrize("noticed", ["at once", "on the way back"])
def test_a_policy_that_draws_its_bids_is_refused(monkeypatch, noticed):
    if noticed == "on the way back":
        monkeypatch.setattr(limits, "MOST_MIX_BYTES", 0)
        monkeypatch.setattr(user, "_REPEATS_PER_ROUND", 0)
    chance = random.Random(0)
    with pytest.raises(InputError, match="asked again"):
        exploitability(lambda position, prize: chance.choice(position.mine), 5)


@pytest.mark.parametrize(("policy", "batch"), [(uniform, True), (uniform_rows, False)])
def test_a_policy_of_the_other_form_is_told_so(policy, batch):
    with pytest.raises(InputError, match=f"give batch={not batch}"):
        exploitability(policy, 3, batch=batch)


@pytest.mark.parametrize(("solved", "played"), [("points", "win"), ("win", "points")])
def test_the_optimum_of_one_objective_is_measured_by_the_other(solved, played):
    optimal = optimal_policy(4, objective=solved, exact=False)
    one_by_one = exploitability(lambda *asked: optimal(*asked), 4, objective=played)
    assert exploitability(optimal, 4, objective=played) == pytest.approx(one_by_one)
    assert one_by_one > 0.01


def test_a_policy_that_is_slow_to_start_is_not_refused_for_that(monkeypatch):
    monkeypatch.setattr(limits, "_QUICK_ROUND", 0)
    pauses = [0.5]

    def network(positions):
        time.sleep(pauses.pop() if pauses else 0)
        return uniform_rows(positions)

    assert exploitability(network, 6, objective="points", batch=True) == pytest.approx(35 / 6)


def test_the_refusal_goes_by_the_reach_and_names_the_other_measure():
    with pytest.raises(TooLargeError, match="sampled_cost"):
        exploitability(uniform_rows, 12, batch=True)


@pytest.mark.parametrize("game", GAMES[:5])
def test_the_sampled_cost_brackets_the_loss_against_the_optimum(game):
    optimal = optimal_policy(exact=False, **game)

    def optimal_mix(earnings, position, prize):
        return np.dot(earnings, optimal.upcard(position, prize).rival_strategy)

    loss = float(solve(**game).value) - walk(whimsical, read_game(**game), optimal_mix)
    found = sampled_cost(whimsical, optimal, games=3000)
    assert found.low <= loss <= found.high
    assert found.high - found.low < 0.25 * loss + 1e-6
    assert loss <= exploitability(whimsical, **game) + 1e-9
    assert "not exploitability" in repr(found)


def test_the_optimum_costs_nothing_and_a_seed_repeats_the_games():
    optimal = optimal_policy(6)
    assert sampled_cost(optimal, optimal, games=200).high < 1e-8
    first, again, other = (
        sampled_cost(uniform_rows, optimal, games=200, seed=seed, batch=True) for seed in (1, 1, 2)
    )
    assert first == again != other
