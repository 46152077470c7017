import json
import subprocess
import sys

import pytest

CLASSIC = "1/3", "2/3", "1"


def lines(outcome):
    assert outcome.code == 0, outcome.err
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def test_json_holds_exact_strings_and_the_policy(cli):
    answer = json.loads(cli("shootout", *CLASSIC, "--bullets", 3, "--policy", "--json").out)
    assert (answer["status"], answer["regret"]) == ("pure", "0")
    assert answer["wins"] == answer["payoffs"] == ["31/81", "88/243", "2/9"]
    first = {"alive": [1, 2, 3], "seat": 1, "bullets": [3, 3, 3], "aim": {"0": "1"}}
    assert answer["policy"][0] == first | {"value": "31/81", "payoffs": answer["payoffs"]}


def test_compiled_json_holds_floats_and_no_policy_unless_asked(cli):
    answer = json.loads(cli("shootout", "1/4", "1/2", "3/4", 1, "--compiled", "--json").out)
    assert answer["turns"] == pytest.approx(6.36616587, abs=5e-9)
    assert [opening["target"] for opening in answer["openings"]] == [4, 1, 4, 3]
    assert "policy" not in answer


def test_the_table_shows_each_target_s_payoff_and_marks_the_chosen(cli):
    shown = lines(cli("shootout", *CLASSIC, "--simulate", 100, "--policy"))
    assert "1 0.396825 * - 0.264550 0.312169" in shown
    assert "100 fights, shot by shot, with seed 0" in shown
    assert "1 3 unlimited 3 seat 1 1.000000" in shown


def test_x_lists_the_intervals_and_says_what_can_be_missed(cli):
    shown = lines(cli("shootout", "x", 0.7, 0.9, 0.6))
    assert "0.000000000 0.480818112 the air seat 3 seat 2 seat 1" in shown
    assert "narrower than 1/4,096 can be missed" in shown[-1]
    mixing = "\n".join(lines(cli("shootout", "x", 0.7, 0.4, 0.6, 0.5)))
    assert "0.303628104 seat 3 seat 4 or the air seat 1 seat 5 or the air seat 3" in mixing
    answer = json.loads(cli("shootout", 0.5, "x", "1/3", 1, "--alive", "2,3,4", "--json").out)
    assert (answer["seat"], answer["step"]) == (2, 1 / 4096)
    assert answer["intervals"][1] == {
        "from": 0.25,
        "to": 1 / 3,
        "targets": [None, 0, 4, 3],
        "fire": [None, 0, 1, 1],
        "settled": True,
        "air_best": [None, "always", "never", "never"],
    }


def test_a_verdict_that_depends_comes_with_two_equilibria_and_the_tie_between_them(cli):
    question = "shootout", 0.3, 0.4, 1, "--bullets", 1, "--worth", "share", "--why", 1
    shown = lines(cli(*question))
    assert "1 depends 0.06 -0.09 to 0.06" in shown
    assert "A seat 2 0.500000 0.440000 0.060000" in shown
    assert "B seat 1 0.000000 0.090000 -0.090000" in shown
    answer = json.loads(cli(*question, "--json").out)
    assert [own["air_best"] for own in answer["openings"]] == ["depends", "never", "never"]
    dissent = answer["why"]["dissent"]
    (move,) = dissent["witnesses"][1]["moves"]
    assert (dissent["is_tie"], move["seat"], move["bullets"]) == (True, 3, [0, 0, 1])
    assert "the air [depends]" in cli("shootout", "x", *question[2:-2]).out


def test_two_equilibria_may_part_without_a_tie_and_keep_the_seats_numbers(cli):
    flags = "--worth", "survive", "--alive", "1,2,4", "--why", 2, "--json"
    dissent = json.loads(cli("shootout", 0.3, 0.5, 0.7, 0.6, *flags).out)["why"]["dissent"]
    aims = [{move["seat"]: move["aim"] for move in own["moves"]} for own in dissent["witnesses"]]
    assert aims == [{2: {"0": 1}, 4: {"0": 1}}, {2: {"4": 1}, 4: {"2": 1}}]
    assert not dissent["is_tie"]


def test_why_shows_who_is_hit_next_after_each_choice(cli):
    shown = lines(cli("shootout", *CLASSIC, "--why", 1))
    assert "If it holds, its payoff is 0.396825:" in shown
    assert "seat 1 hits seat 3 0.333333 0.142857" in shown
    assert "So seat 1 holds, which gains it 0.0846561." in shown


@pytest.mark.parametrize(
    ("flags", "conclusion"),
    [
        ("--alive 1,2", "no other choice"),
        ("--behaviour next", "follows the script 'next'"),
        ("--worth 0", "equal, so the tie rules decide"),
        ("--worth 0 --compiled", "agree to twelve digits"),
        ("--air forbidden", "If it fires at seat 2"),
    ],
)
def test_why_does_not_claim_a_gain_that_is_not_the_reason(cli, flags, conclusion):
    assert conclusion in cli("shootout", *CLASSIC, "--why", 1, *flags.split()).out


def test_a_later_position_keeps_the_seats_numbers(cli):
    question = "shootout", "1/3", 0.5, "2/3", 1, "--alive", "1,3,4", "--why", 1, "--policy"
    answer = json.loads(cli(*question, "--simulate", 50, "--json").out)
    assert answer["wins"] == ["25/63", "0", "8/21", "2/9"]
    assert [opening and opening["target"] for opening in answer["openings"]] == [0, None, 4, 3]
    assert answer["why"]["choices"][0]["outcomes"][0]["hits"] == [{"shooter": 3, "victim": 4}]
    assert [answer["policy"][1][key] for key in ("alive", "seat", "value")] == [
        [1, 3, 4],
        3,
        "8/21",
    ]
    assert answer["simulation"]["wins"][1] == 0
    assert "2 0.5 fallen 0 0 0" in lines(cli(*question))


def test_a_mixer_s_chances_are_shown(cli):
    shown = "\n".join(lines(cli("shootout", 0.2, 0.7, 0.4, 0.6, 0.5)))
    assert "the air (0.9169), seat 4 (0.08314)" in shown
    assert "no pure equilibrium" in shown


def test_scripted_play_is_not_called_an_equilibrium(cli):
    shown = "\n".join(lines(cli("shootout", *CLASSIC, "--behaviour", "random")))
    assert "if nobody has been hit" in shown
    assert "Every seat follows a script" in shown
    assert "Regret" not in shown
    shown = "\n".join(lines(cli("shootout", *CLASSIC, "--behaviour", "best,next,random")))
    assert "only the seats that choose. Scripted seats: 2 3." in shown


def test_an_answer_that_rounding_chose_says_so(cli, monkeypatch):
    question = "shootout", 0.9, 0.3, 0.1, 0.3, "--bullets", 150, "--compiled"
    assert json.loads(cli(*question, "--json").out)["settled"] is True
    assert "Not settled" not in cli(*question).out
    monkeypatch.setattr("gamesweep.solvers.shootout.counts.MOST_INTEGER_STEPS_TO_SETTLE", 0)
    assert json.loads(cli(*question, "--json").out)["settled"] is False
    assert "Not settled" in cli(*question).out
    assert "too large to solve exactly" in cli(*question[:4], "1e-400", *question[5:]).out


def test_a_fight_too_long_for_a_float_is_answered(cli):
    x = ["1e-400"] * 3
    assert lines(cli("shootout", *x))[-1] == "The expected number of turns is over 1e308."
    assert json.loads(cli("shootout", *x, "--compiled", "--json").out)["turns"] == "inf"


@pytest.mark.slow
def test_an_unsolved_point_says_so_and_has_nulls(cli):
    x = 0.7, 0.7, 0.7, 0.8, 0.9
    assert lines(cli("shootout", *x))[-1].startswith("Unsolved")
    answer = json.loads(cli("shootout", *x, "--json", "--policy", "--simulate", 5, "--why", 1).out)
    assert answer.pop("status") == "unsolved"
    assert set(answer.values()) == {None}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["0.5"], "2 to 16 accuracies"),
        (["x", "x", 1], "exactly one accuracy"),
        (["x", 0.5, 1, "--why", 1], "give a number in place of x"),
        (["x", 0.5, 1, "--exact"], "give a number in place of x"),
        (["x", 0.5, 1, "--alive", "2,3"], "has fallen"),
        (["x", 0.5, 0.7, 1, "--firing", "random", "--bullets", 30], "--force"),
        ([*CLASSIC, "--why", 0], "--why"),
        ([*CLASSIC, "--seed", 1], "add --simulate"),
        ([*CLASSIC, "--simulate", 0], "the number of fights"),
        ([*[0.5] * 16, "--exact"], "use floats (--compiled), or start it anyway with --force"),
        ([*[0.5] * 16, "--bullets", 30, "--policy"], "GB"),
    ],
)
def test_bad_input_is_refused(cli, arguments, message):
    outcome = cli("shootout", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_an_exact_answer_waits_for_no_compiler():
    script = (
        "import sys, gamesweep; gamesweep.shootout.solve([0.2, 0.7, 0.4, 0.6, 0.5]);"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_added_rules_are_flags_and_show_in_the_heading_and_the_policy(cli):
    flags = "--firing", "reshuffled", "--lives", "2,1,1", "--discount", "9/10", "--policy"
    shown = lines(cli("shootout", *CLASSIC, *flags))
    assert shown[0].endswith("tiebreak strongest, lives 2,1,1, discount 0.9")
    assert "alive bullets lives waiting seat aim value" in shown
    assert "1 3 unlimited 1 0 1 nobody 3 seat 1 0.900000" in shown
    first = json.loads(cli("shootout", *CLASSIC, *flags, "--json").out)["policy"][0]
    assert list(first) == [
        "alive",
        "seat",
        "bullets",
        "aim",
        "lives",
        "waiting",
        "value",
        "payoffs",
    ]


def test_only_a_fallen_seat_may_have_no_lives_left(cli):
    later = "shootout", *CLASSIC, "--alive", "1,3", "--json", "--lives"
    # Seat 1 needs one hit, and gets two shots.
    assert json.loads(cli(*later, "2,0,1").out)["wins"] == ["5/9", "0", "4/9"]
    assert "lives: '0' is too small" in cli(*later, "0,1,1").err


def test_deciding_near_ties_is_announced_if_it_is_slow(cli, monkeypatch):
    tied = "shootout", 0.9, 0.3, 0.1, 0.3, "--compiled", "--bullets", 30
    assert not cli(*tied).err
    monkeypatch.setattr("gamesweep.solvers.shootout.cost._SECONDS_PER_INTEGER_STEP", 1)
    assert "Deciding near ties exactly: roughly" in cli(*tied).err
    assert not cli("shootout", 0.3, 0.5, 0.8, "--compiled", "--bullets", 2).err
