"""Bots that use the earlier rounds, against a plain loop over every order of the prizes."""

import functools
import itertools
import random
from statistics import fmean

import pytest

from gamesweep import InputError, bidding


def plain_margin(make_first, make_second, cards):
    margins = []
    for order in itertools.permutations(deck := range(1, cards + 1)):
        bots, hands, lead = (make_first(), make_second()), [tuple(deck)] * 2, 0
        for at, prize in enumerate(order):
            left = tuple(sorted(order[at:]))
            seen = (
                bidding.Position(*hands, left, lead),
                bidding.Position(*hands[::-1], left, -lead),
            )
            bids = [bot(position, prize) for bot, position in zip(bots, seen, strict=True)]
            lead += prize * ((bids[0] > bids[1]) - (bids[0] < bids[1]))
            hands = [
                tuple(c for c in hand if c != bid) for hand, bid in zip(hands, bids, strict=True)
            ]
        margins.append(lead)
    return fmean(margins)


def nearest(position, card):
    return min(position.mine, key=lambda own: abs(own - card))


class Copycat:
    """It bids near the rival's last card, which it finds by comparing hands."""

    def __call__(self, position, prize):
        first = len(position.mine) == 5
        (last,) = [prize] if first else set(self.theirs) - set(position.theirs)
        self.theirs = position.theirs
        return nearest(position, last)


def grudge():
    """It changes its ways for good after one rare event."""
    angry = False

    def bot(position, prize):
        nonlocal angry
        angry = len(position.mine) < 5 and (angry or (position.prizes, prize) == ((1, 2, 4), 2))
        return position.mine[0] if angry else nearest(position, prize + 1)

    return bot


def the_prize():
    return lambda position, prize: prize


def copycat_by_history(position, prize, history):
    return nearest(position, history[-1][2] if history else prize)


@pytest.mark.parametrize(
    ("first", "second"),
    [(Copycat, the_prize), (the_prize, Copycat), (grudge, the_prize), (grudge, Copycat)],
)
def test_a_bot_that_remembers_gets_the_result_of_playing_game_by_game(first, second):
    result = bidding.match(first(), second(), 5, objective="points")
    assert result.exact
    assert result.margin == pytest.approx(plain_margin(first, second, 5), abs=1e-10)


def test_a_bot_that_meets_itself_keeps_two_memories():
    bot = Copycat()
    result = bidding.match(bot, bot, 5, lead=1, objective="points")
    assert (result.margin, result.win) == (1, 1)


def test_a_strategy_that_asks_for_the_history_gets_it_from_its_own_seat():
    wanted = pytest.approx(plain_margin(Copycat, the_prize, 5))
    assert bidding.match(copycat_by_history, "prize", 5).margin == wanted
    assert -bidding.match("prize", copycat_by_history, 5).margin == wanted

    def batched(positions, history):
        return positions.mine.argmax(axis=1) + 1 + 0 * history.sum(axis=(1, 2))

    assert bidding.match(batched, "prize", 4) == bidding.match("lowest", "prize", 4)
    reply = bidding.best_reply(copycat_by_history, 4, objective="points")
    assert bidding.match(copycat_by_history, reply).margin == pytest.approx(-reply.exploitability)


def test_a_bot_that_draws_a_plan_for_each_game_is_sampled_one_game_at_a_time():
    plan, chance = {}, random.Random(1)

    def moody(position, prize):
        if len(position.mine) == 4:
            plan["shift"] = chance.choice([0, 1])
        return (prize - 1 + plan["shift"]) % 4 + 1

    result = bidding.match(moody, "prize", 4, objective="points", games=2000)
    assert abs(result.margin - (0 + 2) / 2) < 4 * result.error


def test_a_best_reply_to_a_bot_with_notes_is_refused_but_a_cache_is_no_memory():
    with pytest.raises(InputError, match=r"remembers earlier rounds.*parameter history"):
        bidding.exploitability(Copycat(), 5)
    cached = functools.cache(the_prize())
    assert bidding.exploitability(cached, 4, objective="points") == 2
