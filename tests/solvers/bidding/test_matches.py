"""Matches and best replies, against known results and a plain walk through the rules."""

import functools
import itertools
import pickle
import random
import time
from collections import Counter
from dataclasses import astuple

import numpy as np
import pytest

from gamesweep.solvers import progress
from gamesweep.solvers.bidding import (
    Position,
    best_reply,
    exploitability,
    match,
    optimal_policy,
    solve,
)
from gamesweep.solvers.bidding.batches.playouts import group_equal_rows
from gamesweep.solvers.bidding.game import read_game
from gamesweep.solvers.bidding.strategies import matches
from gamesweep.solvers.errors import InputError, TooLargeError
from tests.solvers.bidding.test_measures import GAMES as MEASURED
from tests.solvers.bidding.test_measures import uniform, uniform_rows, whimsical

GAMES = [
    *MEASURED,
    {"prizes": [-4, -1, 2, 3], "ties": "carry", "negative": "lowest", "lead": 1},
]


def cautious(position, prize):
    """It depends on the lead, so it shows whether the second seat's view is mirrored."""
    return (
        position.mine[0] if position.lead > 0 else {position.mine[-1]: 0.75, position.mine[0]: 0.25}
    )


def plain_match(first, second, game):
    """Return win, draw, loss and margin, by recursion over the rules."""

    def mix(policy, position, prize):
        answer = policy(position, prize) if len(position.mine) > 1 else position.mine[0]
        return answer.items() if isinstance(answer, dict) else [(answer, 1)]

    @functools.cache
    def result(now):
        if not now.prizes:
            return np.array([now.lead > 0, now.lead == 0, now.lead < 0, now.lead])
        mirrored = Position(now.theirs, now.mine, now.prizes, -now.lead, now.pot)
        upcards = game.rules.upcards(now.prizes)
        return sum(
            p * q / len(upcards) * result(now.after(prize, bid, reply, game.rules))
            for prize in upcards
            for bid, p in mix(first, now, prize)
            for reply, q in mix(second, mirrored, prize)
        )

    return result(game.start)


@pytest.mark.parametrize("game", GAMES)
def test_exact_and_sampled_matches_agree_with_a_plain_walk(game):
    expected = plain_match(whimsical, cautious, read_game(**game))
    exact = match(whimsical, cautious, **game)
    assert exact.exact
    assert astuple(exact) == pytest.approx((*expected, 0, 0, 0, 0, 0), abs=1e-11)
    sampled = match(whimsical, cautious, games=1500, **game)
    errors = sampled.win_error, sampled.draw_error, sampled.loss_error, sampled.error
    assert (abs(astuple(sampled)[:4] - expected) <= 4 * np.array(errors) + 2e-3).all()


def test_bidding_the_prize_beats_random_bids_by_28_with_13_cards():
    """Each prize p is won against p - 1 of the 13 random bids, and lost to 13 - p."""
    exact = match("prize", "random", 13, objective="points")
    assert (exact.margin, exact.error, round(exact.win, 3)) == (28, 0, 0.961)
    sampled = match("prize", "random", 13, games=20_000)
    assert abs(sampled.margin - 28) < 4 * sampled.error
    assert abs(sampled.win - exact.win) < 4 * sampled.win_error


@pytest.mark.parametrize(
    "game",
    [
        {"cards": 5},
        {"cards": 4, "ties": "carry"},
        {"prizes": [2, -2, 2, -7, 0], "negative": "lowest"},
    ],
)
def test_playing_only_one_order_of_the_prizes_changes_no_result(game):
    """A function that bids at random is not known to ignore the order, so all orders are played."""
    for name in ("prize", "prize+1", "random"):
        expected = astuple(match(name, uniform_rows, **game))
        assert astuple(match(name, "random", **game)) == pytest.approx(expected, abs=1e-11)


def test_the_built_in_strategies_bid_what_their_names_say():
    written_out = {
        "prize": lambda position, prize: prize,
        "prize+1": lambda position, prize: prize % 4 + 1,
        "highest": lambda position, prize: max(position.mine),
        "Lowest ": lambda position, prize: min(position.mine),
        "random": uniform,
    }
    for name, policy in written_out.items():
        expected = astuple(match(whimsical, policy, 4))
        assert astuple(match(whimsical, name, 4)) == pytest.approx(expected)
    boxed = {"prizes": [-9, 1, 5], "negative": "lowest"}
    by_size = match(lambda position, prize: {1: 1, 5: 2, -9: 3}[prize], whimsical, **boxed)
    assert match("prize", whimsical, **boxed) == by_size


def test_the_standard_error_is_the_spread_between_seeds():
    results = [
        match("highest", "random", 6, lead=10**9, games=400, seed=seed) for seed in range(60)
    ]
    spread = np.std([each.margin for each in results], ddof=1)
    assert spread == pytest.approx(results[0].error, rel=0.3)
    assert match("highest", "random", 6, lead=10**9, games=400, seed=0) == results[0] != results[1]


def test_a_count_of_work_chooses_the_method_and_the_clock_does_not(monkeypatch):
    clock = itertools.count(step=1000)
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(matches, "USUAL_GAMES", 100)
    assert match("highest", "random", 6).exact
    assert match("highest", "random", 13).games == 100
    with pytest.raises(TooLargeError, match="too many positions"):
        match(uniform_rows, "random", 30, exact=True)


def test_a_policy_that_draws_its_bids_is_sampled_and_never_taken_for_a_sure_one(monkeypatch):
    monkeypatch.setattr(matches, "USUAL_GAMES", 2000)
    chance = random.Random(0)

    def drawing(position, prize):
        return prize if len(position.mine) > 2 else chance.choice(position.mine)

    assert match(drawing, "prize", 4).games == 2000
    with pytest.raises(InputError, match="asked again"):
        match(drawing, "prize", 4, exact=True)


@pytest.mark.parametrize("game", GAMES[:5])
def test_two_optimal_players_get_the_value_of_the_game(game):
    result = match("optimal", "optimal", **game)
    payoff = result.margin if game.get("objective") == "points" else result.win - result.loss
    assert payoff == pytest.approx(float(solve(**game).value), abs=1e-8)


def test_a_solved_game_brings_its_rules_to_either_seat():
    optimal = optimal_policy(3, objective="points", lead=2)
    first, second = match(optimal, whimsical), match(whimsical, optimal)
    assert first.margin == -second.margin >= 2


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("prise", "random", 3), {}, "did you mean 'prize'"),
        (("prize", 7, 3), {}, "a policy is a function"),
        (("best-reply", "best-reply", 3), {}, "needs a strategy to reply to"),
        (("prize", "random"), {}, "number of cards"),
        (("prize", "random", 3), {"games": 1000, "exact": True}, "samples no games"),
        (("prize", "random", 3), {"games": 0}, "too small"),
        (("prize", "random", 3), {"tie": "carry"}, "did you mean 'ties'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        match(*arguments, **options)


@pytest.mark.parametrize("game", GAMES)
def test_the_best_reply_takes_the_whole_exploitability_in_a_match(game):
    reply, rules = best_reply(whimsical, **game), read_game(**game).rules
    win, _, loss, margin = expected = plain_match(whimsical, reply, read_game(**game))
    payoff = margin if rules.objective == "points" else win - loss
    assert reply.value == pytest.approx(-payoff, abs=1e-12)
    assert reply.exploitability == pytest.approx(float(solve(**game).value) - payoff, abs=1e-12)
    assert reply.exploitability == exploitability(whimsical, **game)
    for second in (pickle.loads(pickle.dumps(reply)), "best-reply"):
        assert astuple(match(whimsical, second, **game))[:4] == pytest.approx(expected, abs=1e-11)


def test_a_best_reply_can_meet_any_policy_and_be_looked_up_in_batches():
    reply = best_reply("prize", 5, objective="points")
    assert (
        match(reply, "prize").margin
        == match("best-reply", "prize", 5, objective="points").margin
        == 5
    )
    assert match(reply, "random") == match(reply.lookup, "random", 5)
    assert exploitability(reply) > 1
    never_reached = Position((1, 2), (1, 2), (4, 5), lead=0)
    assert reply(never_reached, 4) == {1: 0.5, 2: 0.5}
    with pytest.raises(InputError, match="cannot arise"):
        reply(Position((1, 9), (1, 2), (4, 5)), 4)
    with pytest.raises(InputError, match="another game"):
        match("prize", reply, 4)


@pytest.mark.parametrize("objective", ["win", "points"])
def test_the_worst_position_is_the_one_blunder_of_an_otherwise_optimal_policy(objective):
    optimal = optimal_policy(4, objective=objective)

    def flawed(position, prize):
        return 4 if (len(position.mine), prize) == (4, 1) else optimal(position, prize)

    reply = best_reply(flawed, 4, objective=objective)
    worst = reply.worst_positions()[0]
    assert (worst.position, worst.prize, worst.probability) == (optimal.start, 1, 0.25)
    assert worst.mix == {1: 0, 2: 0, 3: 0, 4: 1}
    assert worst.loss == pytest.approx(-min(optimal.upcard(optimal.start, 1).payoffs[3]))
    assert worst.weighted_loss == pytest.approx(reply.exploitability)


def test_each_listed_loss_is_that_of_the_exact_solver_and_the_list_is_sorted():
    game = {"cards": 4, "ties": "carry", "lead": -2}
    reply, exact = best_reply(whimsical, **game), optimal_policy(**game)
    worst = reply.worst_positions(1000, exact)
    for each in worst:
        upcard = exact.upcard(each.position, each.prize)
        column = np.array(upcard.payoffs)[:, each.position.theirs.index(each.reply)]
        assert each.loss == pytest.approx(upcard.value - column @ [*each.mix.values()])
    weighted = [round(each.weighted_loss, 12) for each in worst]
    assert weighted == sorted(weighted, reverse=True)
    assert sum(weighted) >= reply.exploitability - 1e-9 > 0.1
    assert reply.worst_positions(3) == worst[:3]


@pytest.mark.parametrize("call", [exploitability, best_reply, functools.partial(match, "prize")])
def test_only_a_long_call_shows_progress(call, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 10**9)
    call(uniform, 3)
    monkeypatch.setattr(progress, "_SILENT_SECONDS", 0)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_UPDATES", 0)
    call(uniform, 3, progress=False)
    assert capsys.readouterr() == ("", "")
    call(uniform, 3)
    out, err = capsys.readouterr()
    assert not out
    assert ": 0%" in err
    assert err.count(": 100%") == (3 if isinstance(call, functools.partial) else 6)


def test_rows_are_grouped_rightly_even_if_they_do_not_fit_into_one_integer():
    chance = np.random.default_rng(0)
    wide = chance.choice([-(2**40), 0, 2**40], (500, 3))
    hands = np.tile(chance.random((500, 2)) < 0.5, 30)
    firsts, groups = group_equal_rows([wide, hands])
    rows = [(*a, *b) for a, b in zip(wide.tolist(), hands.tolist(), strict=True)]
    assert [rows[first] for first in firsts[groups]] == rows
    assert len(firsts) == len(Counter(rows))
