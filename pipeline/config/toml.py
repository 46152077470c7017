"""Read TOML in the encodings that editors save, with errors that suggest the likely fix."""

import re
import tomllib
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

_LARGEST_FILE = 16 * 2**20

_ODD_SPACES = str.maketrans(
    dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}", " ")
    | dict.fromkeys("\N{ZERO WIDTH NO-BREAK SPACE}\N{ZERO WIDTH SPACE}", "")
)
_HINTS = {
    r"^\s*```": "remove the lines of backticks, which came with a copied example",
    r"[\u2018\u2019\u201c\u201d\u201e]": 'use straight quotes (") in place of curly ones',
    r"\d,0\d\d\b": "write thousands without a comma, as in 1000",
    r"=\s*-?\d+,\d": "write a decimal with a point, not a comma, and a list in [brackets]",
    r"\d\s*/\s*\d|\d\s*%": 'put a fraction or a percentage in quotes, as in "1/3" or "30%"',
    r"[=\[,]\s*-?\.\d": "write a digit before the point, as in 0.5",
    r"\b(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r";": "separate a list's values with commas, and start a comment with #",
    r"^\s*\w+\s*:": "write key = value",
    r"=\s*\[?\s*[A-Za-z]": 'put words in quotes, as in air = "allowed"',
}


def read_text(
    path: Path, what: str = "config", form: str = "TOML", largest: int = _LARGEST_FILE
) -> str:
    """Read a file in UTF-8, UTF-16, UTF-32 or Windows-1252, and end its lines with newlines."""
    from bs4.dammit import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        preset = " or a preset's name" if what == "config" else ""
        raise InputError(
            f"cannot read the {what} {path}: {cause}. Give a {form} file{preset}"
        ) from None
    if len(data) > largest:
        raise InputError(f"{path} is over {largest >> 20} MiB, too large to be a {what}")
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text: save the {what} as plain text, in {form}")
    return re.sub(r"\r+\n?", "\n", text).rstrip("\x1a")


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    text = text.translate(_ODD_SPACES)
    try:
        return tomllib.loads(text, parse_float=_float_or_text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{origin} is not valid TOML: {error}{_advice(text, error)}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{origin} holds a number too long or lists nested too deep") from None


class LongDecimal(str):
    """A number in a TOML file that is kept as text, because a double would change it."""


def _float_or_text(text: str) -> float | str:
    """Parse a TOML decimal as a float, or keep its text if a float would change it (1e-999)."""
    try:
        return float(text) if Decimal(repr(float(text))) == Decimal(text) else LongDecimal(text)
    except InvalidOperation:
        return text


def _advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    shown = f", in {quoted(line.strip())}"
    if re.search("overwrite|twice|Duplicate", str(error)):
        return f"{shown}: give each key and section once"
    unquoted = re.sub(r'"[^"]*"|#.*', '""', line[:500])
    hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, unquoted)), None)
    return f"{shown}: {hint}" if hint else shown
