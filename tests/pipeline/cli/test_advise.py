import re
from collections import Counter

import pytest
from typer.testing import CliRunner

from gamesweep.pipeline.cli.main import app
from gamesweep.solvers.bidding import solve

GAME = "--prizes 5,1,K --objective points"
RECORD = "prize,mine,theirs\n5,1,2\nK,3,3\n1,2,1\n"


def advise(arguments, *answers):
    typed = "".join(f"{answer}\n" for answer in answers)
    done = CliRunner().invoke(app, f"advise {arguments}", input=typed, catch_exceptions=False)
    assert done.exit_code == 0
    return re.sub(" +", " ", done.stdout)


def review(shown):
    return re.sub(" +", " ", shown[shown.index("round ") :])


def test_each_players_blunder_is_charged_to_its_bid():
    """The 2 belongs on the prize of 5. Whoever keeps it for the 1 loses 5 - 1."""
    game = "--ordering 5,1 --prizes 1,5 --objective points"
    mine, theirs = advise(game, 5, "A 2", "", ""), advise(game, "", "2,1", 1, "1 2")
    assert "Bid 2. It is drawn from this mix, which is worth 0.0000:\n 2: 100.0%" in mine
    assert "Your lead is -5. The rival is ahead in value: -4.0000" in mine
    assert " 1 5 1 4.0000 2 0.0000 -5 -4.0000" in mine
    assert "You lose by 4." in mine
    assert "your bids cost 0.0000 of expected payoff, and the rival's 4.0000" in theirs


def test_the_advice_is_drawn_from_the_mix_that_it_shows():
    assert "1: 18.6% 2: 12.5% 3: 68.9%\n" in advise("--cards 4", 2)
    games = [advise(f"--ordering 2,1,3 --lead 1 --seed {seed}", 2) for seed in range(60)]
    [opening] = solve(ordering=[2, 1, 3], lead=1).upcards
    assert opening.strategy != opening.rival_strategy
    bids = Counter(re.search(r"Bid (\d)", game)[1] for game in games)
    assert [bids[bid] / 60 for bid in "123"] == pytest.approx(opening.strategy, abs=0.15)


def test_undo_takes_back_a_prize_or_a_round_and_draws_nothing_anew():
    straight = advise(GAME, 5, "1 2", "k", "3 3", 1, "2 1")
    winding = advise(GAME, "undo", 1, "undo", 5, "3 1", "UNDO", 5, "1 2", "K", "3 3", "a", "2 a")
    assert review(winding) == review(straight)
    assert "nothing to undo" in winding
    assert len(set(re.findall(r"Bid \d", advise("--cards 4", *[2, "undo"] * 30)))) == 1


def test_an_error_offers_only_what_is_left_and_costs_nothing():
    shown = advise(GAME, 5, "1 2", 5, "x", 13, "1 1", "2 2", "2", "3 3", "quit")
    assert shown.count("cannot be turned up next: choose from 1,13") == 2
    assert "1 is not in your hand: choose from 2,3" in shown
    assert "2 is not in the rival's hand: choose from 1,3" in shown
    assert "The game is not finished. Your lead is -5." in shown


@pytest.mark.parametrize(
    "content",
    [
        RECORD.encode(),
        RECORD.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        RECORD.replace(",", "\t").encode("utf-16"),
        'Our game, café\r\r"5", "A", "2"  # ouch\r k\xa03 3\r\r1 2 a'.encode("cp1252"),
        b"A game with Bob\nGame 1\nprize p1 p2\n5 1 2\nK 3 3\n1 2 1",
        b"Round,Prize,My bid,Opponent's bid\n1,5,1,2\n2,K,3,3\n3,1,2,1",
    ],
)
def test_a_record_as_people_save_it_is_reviewed_like_the_game_itself(cli, tmp_path, content):
    (tmp_path / "game.txt").write_bytes(content)
    outcome = cli("advise", *GAME.split(), "--record", tmp_path / "game.txt")
    assert review(outcome.out) == review(advise(GAME, 5, "1 2", "k", "3 3", 1, "2 1"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5 1 2\n\n1 1 3", "line 3 of the record: 1 is not in your hand: choose from 2,3"),
        ("5 1", "line 1 of the record: give three cards"),
        (RECORD + "5 1 2", "line 5 of the record: the game is over"),
        ("mine,theirs,prize\n1,2,5", "another order"),
        ("prize,rival,me\n5,1,2", "another order"),
        ("prize, opponent's bid, my bid\n5,1,2", "another order"),
        ("round prize Bob me\n1 5 1 2", "another order"),
        ("5 l z\nK 3 3", "line 1 of the record: l is not in your hand"),
        ("\n", "holds no round"),
    ],
)
def test_a_faulty_record_is_refused_by_its_line(cli, tmp_path, text, cause):
    (tmp_path / "game.txt").write_text(text)
    outcome = cli("advise", *GAME.split(), "--record", tmp_path / "game.txt")
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
