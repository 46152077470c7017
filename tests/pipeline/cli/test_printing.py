from fractions import Fraction

import pytest

from pipeline.cli.printing import bound, number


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
    assert number(value) == text


def test_an_error_bound_is_rounded_up():
    assert [bound(error) for error in (1.4e-12, 3e-12, 9.1e-14)] == ["2e-12", "3e-12", "1e-13"]
