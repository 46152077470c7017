"""Parse the numbers, enum values and booleans that users type. Numbers become exact fractions."""

import difflib
import numbers
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from math import isclose
from typing import Any, TypeVar

from gamesweep.solvers.errors import InputError

E = TypeVar("E", bound=StrEnum)
T = TypeVar("T")

# Exact arithmetic on anything longer or larger than this could run for hours.
_LONGEST = 1000
_LARGEST_EXPONENT = 400

_DECIMAL = re.compile(r"[+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e(?P<exponent>[+-]?\d+))?", re.ASCII)
_LOOKALIKES = str.maketrans({"\N{MINUS SIGN}": "-", "\N{FRACTION SLASH}": "/"})
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?![\d./])")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def parse_number(value: object) -> Fraction:
    """Read `0.3`, `"1/3"` or `"30%"`. A float means the decimal that it prints as."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        number = Fraction(int(value.numerator), int(value.denominator))
        if max(abs(number.numerator), number.denominator) > 10 ** (_LONGEST + _LARGEST_EXPONENT):
            raise InputError("a number has too many digits: round it")
        return number
    if not isinstance(value, str | numbers.Real | Decimal) or isinstance(value, bool):
        raise _not_a_number(value)
    text = str(value).translate(_LOOKALIKES).strip().lower()
    if len(text) > _LONGEST:
        raise InputError(f"{quoted(value)} is too long for a number: round it")
    if text.endswith("%"):
        return _ratio(text[:-1], value) / 100
    return _ratio(text, value)


def parse_chance(value: object) -> Fraction:
    """Parse a probability, which is a number from 0 to 1."""
    chance = parse_number(value)
    if 0 <= chance <= 1:
        return chance
    hint = "give one from 0 to 1"
    if 1 < chance <= 100 and "%" not in str(value):
        hint += f', or "{spell(chance)}%" for a percentage, and write decimals with a point'
    raise InputError(f"{quoted(value)} is not a chance: {hint}")


def parse_whole(value: object, least: int | None = None, most: int | None = None) -> int:
    """Read a whole number, within bounds where they are given."""
    number = parse_number(value)
    if number.denominator != 1:
        raise InputError(f"{quoted(value)} is not a whole number")
    if least is not None and number < least:
        raise InputError(f"{quoted(value)} is too small: the least is {least}")
    if most is not None and number > most:
        raise InputError(f"{quoted(value)} is too large: the most is {most:,}")
    return int(number)


def parse_word(value: object, words: type[E]) -> E:
    """Parse an enum member, in any letter case. An alias is spelled as its member name."""
    members = words.__members__.items()
    spellings = {word if name == word.name else name.lower(): word for name, word in members}
    for spelling, word in spellings.items():
        if isinstance(value, str) and _plain(value) == _plain(spelling):
            return word
    raise unknown("value", value, spellings)


def parse_switch(value: object) -> bool:
    """Read `true` or `false`, or `yes`, `no`, `on` or `off`."""
    if isinstance(value, str | bool) and _plain(str(value)) in _SWITCHES:
        return _SWITCHES[_plain(str(value))]
    raise unknown("value", value, ["true", "false"])


def refuse_thousands(text: str) -> None:
    """Refuse a list whose commas look like separators of thousands: `1,000,2,000`, `1,500, 20`.

    A list such as `5,100,200`, whose commas could be read either way, is accepted as a list.
    """
    spaced = re.search(r",\s+[-+]?\d", text) and not re.search(r"\d,\d", _THOUSANDS.sub("0", text))
    for number in _THOUSANDS.findall(text):
        if spaced or ",0" in number:
            raise InputError(
                f"{quoted(text)} is ambiguous, since a comma may separate values or thousands: "
                f"write {number.replace(',', '')} for one number, or a space after every comma"
            )


def warn_of_rounded_fractions(values: Iterable[object], stacklevel: int) -> None:
    """Warn if a float such as `1/3` was probably meant as an exact fraction."""
    meant = {
        fraction: value
        for value in values
        if isinstance(value, float)
        for fraction in [Fraction(value).limit_denominator(1000)]
        if isclose(fraction, value, rel_tol=1e-15) and fraction != parse_number(value)
    }
    if meant:
        fraction, value = next(iter(meant.items()))
        warnings.warn(
            f"The float {value} is taken as an exact decimal. For {fraction} exactly, "
            f'write "{fraction}" in quotes, or Fraction({fraction.numerator}, '
            f"{fraction.denominator}).",
            stacklevel=stacklevel + 1,
        )


def named(name: str, parse: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Call a parser, and begin its error with the name of what was being read."""
    try:
        return parse(*arguments, **options)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def unknown(kind: str, value: object, choices: Iterable[str]) -> InputError:
    """Return the error for an unknown key, value or name, which lists the valid choices."""
    right = {_plain(choice): str(choice) for choice in choices}
    near = difflib.get_close_matches(_plain(quoted(value).strip("'")), right, n=1, cutoff=0.5)
    guess = f"did you mean '{right[near[0]]}'? Choose" if near else "choose"
    return InputError(f"unknown {kind} {quoted(value)}: {guess} from {', '.join(right.values())}")


def spell(number: Fraction) -> str:
    """Format a fraction so that it parses back exactly: as a decimal, or else as a ratio."""
    if number.denominator > 1 and abs(number) < 1e15 and Fraction(repr(float(number))) == number:
        return repr(float(number))
    return str(number)


def readable(value: Fraction | float, longest_denominator: int = 10**5) -> str:
    """Format a number as a decimal, followed by its fraction if that is short enough to read."""
    if not isinstance(value, Fraction):
        return f"{value:z.6f}"
    if value.denominator == 1:
        return str(value)
    decimal = f"{float(value):.6f}"
    if abs(value) < Fraction(1, 1000):
        decimal = f"{Decimal(value.numerator) / value.denominator:.5e}"
    return f"{decimal} ({value})" if value.denominator < longest_denominator else decimal


def quoted(value: object) -> str:
    """Format a user's value for an error message: shortened, and on one line."""
    try:
        text = repr(str(value)) if isinstance(value, str) else " ".join(str(value).split())
    except (ValueError, RecursionError):
        return "a huge value"
    return text if len(text) <= 50 else f"{text[:40]}...{text[-5:]}"


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().lower().replace("_", "-").replace(" ", "-")


def _ratio(text: str, value: object) -> Fraction:
    above, slash, below = text.partition("/")
    numerator, denominator = _decimal(above, value), _decimal(below, value) if slash else 1
    if denominator == 0:
        raise InputError(f"{quoted(value)} divides by zero")
    return numerator / denominator


def _decimal(text: str, value: object) -> Fraction:
    match = _DECIMAL.fullmatch(text.strip())
    if not match:
        raise _not_a_number(value)
    if abs(int(match["exponent"] or 0)) > _LARGEST_EXPONENT:
        raise InputError(f"{quoted(value)} is out of range: exponents go to ±{_LARGEST_EXPONENT}")
    return Fraction(Decimal(match[0]))


def _not_a_number(value: object) -> InputError:
    if isinstance(value, str) and re.search(r"\d,\d", value):
        return InputError(
            f"{quoted(value)} has a comma, which may be a decimal comma or a separator: "
            "write a decimal with a point, as in 0.5, and a list in brackets, as in [4, 5]"
        )
    return InputError(f'{quoted(value)} is not a number: write one such as 4, 0.3, "1/3" or "30%"')
