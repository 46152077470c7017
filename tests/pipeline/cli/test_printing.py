from fractions import Fraction

import pytest

from gamesweep.pipeline.cli.printing import bound, print_table
from gamesweep.solvers.numbers import readable


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(-3), "-3"),
        (Fraction(-142, 457), "-0.310722 (-142/457)"),
        (Fraction(-1, 10**9), "-1.00000e-9"),
        (-1e-17, "0.000000"),
    ],
)
def test_only_rounding_noise_is_shown_as_zero(value, text):
    assert readable(value) == text


def test_an_error_bound_is_rounded_up():
    assert [bound(error) for error in (1.4e-12, 3e-12, 9.1e-14)] == ["2e-12", "3e-12", "1e-13"]


def test_a_table_breaks_no_number_on_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10")
    print_table(["who", "wins"], [["weakest", "0.396825 (25/63)"], ["nobody", 0]], align="<>")
    assert capsys.readouterr().out.splitlines() == [
        "who                  wins",
        "-------  ----------------",
        "weakest  0.396825 (25/63)",
        "nobody                  0",
    ]
