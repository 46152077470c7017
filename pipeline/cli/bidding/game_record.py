"""Read the written record of a bidding game: an optional title and header, then its rounds."""

import re
import warnings
from typing import Any

from gamesweep.solvers.errors import InputError

_CARD = re.compile(r"[ajqk]|-?\d+")
_COLUMN = re.compile(r"\b(?:(prize|upcard)|(me|my|mine|you|yours?)\b|(the[im]|rival|opp))")
"""Matches a column heading in a game's record: group 1 the prize, 2 my bid, 3 the rival's."""


def read_record(text: str, cards: int) -> dict[int, list[str]]:
    """Return the words of each round (the prize and the bids) of a game of `cards`, by its line.

    Titles, headers, comments and a first column of round numbers are dropped.
    """
    lines = text.split("\n")
    left = sum(bool(words_of(line.partition("#")[0])) for line in lines)
    rounds: dict[int, list[str]] = {}
    is_numbered = False
    for number, whole in enumerate(lines, 1):
        line, _, comment = whole.lower().partition("#")
        place, words = f"line {number} of the record", words_of(line)
        if not rounds and re.search("prize|upcard", comment):
            _check_headings(comment, place)
        if not words:
            continue
        left -= 1
        is_header = not rounds and _check_headings(line, place)
        if is_header or (not rounds and _is_title(words, is_whole_game_below=left >= cards)):
            is_numbered = len(words) > 3 and words[0] in ("round", "turn")
            if not is_header:
                warnings.warn(f"Skipped {place} as a title: {whole.strip()}", stacklevel=1)
        elif is_numbered and re.findall(r"[1-9]\d*", words[0]) != [str(len(rounds) + 1)]:
            raise InputError(f"{place} should be round {len(rounds) + 1}: put the rounds in order")
        else:
            rounds[number] = words[is_numbered:]
    if not rounds:
        raise InputError("the record holds no round: give each a line, such as: K 10 Q")
    return rounds


def words_of(text: str) -> list[str]:
    return re.findall(r"""[^\s,;:|"']+""", text)


def _is_title(words: list[str], is_whole_game_below: bool) -> bool:
    """Return whether a line before the first round is surely not a round with a typo.

    Three words may be a round in another notation, unless every round of the game still follows.
    """
    if words[0].isdigit() or 2 * sum(bool(_CARD.fullmatch(word)) for word in words) > len(words):
        return False
    return len(words) != 3 or is_whole_game_below


def _check_headings(line: str, place: str) -> bool:
    """Return whether a line of a bidding game's record holds the column headings.

    Raise `InputError` if they are not in the order prize, my bid, the rival's bid.
    """
    text = re.sub(r"""^\W*(round|turn)|['\u2019]s|\b(bid|card)s?\b""", "", line.replace("_", " "))
    cells = re.split(r"[,;|\t]" if re.search(r"[,;|\t]", text) else r"\s", text)
    found: list[Any] = [_COLUMN.search(cell) for cell in cells if re.search(r"\w", cell)]
    if len(named := list(filter(None, found))) == 3:
        found = named
    if len(found) == 3 and any(m and m.lastindex != at for at, m in enumerate(found, 1)):
        raise InputError(f"{place} names the columns in another order than prize, you, rival")
    return len(found) == 3 and bool(named)
