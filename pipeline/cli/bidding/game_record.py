"""Read the written record of a bidding game: an optional title and header, then its rounds."""

import re
import warnings
from pathlib import Path
from typing import Any

from gamesweep.solvers.errors import InputError

_CARD = re.compile(
    r"([ajqkt]|-?\d+)[cdhs\u2660-\u2667]?|"
    r"ace|one|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king"
)
_TITLE_WORDS = frozenset(
    {"game", "match", "goofspiel", "gops", "record", "session", "table", "day", "week", "vs", "vs."}
)
_COLUMN = re.compile(r"\b(?:(prize|upcard)|(me|my|mine|you|yours?)\b|(the[im]|rival|opp))")
"""Matches a column heading in a game's record: group 1 the prize, 2 my bid, 3 the rival's."""


def read_record(path: Path) -> dict[int, list[str]]:
    """Read a bidding game's record, and return each round's words (prize and bids) by line number.

    Titles, headers, comments and a first column of round numbers are dropped.
    """
    from gamesweep.pipeline.config.toml import read_text

    rounds: dict[int, list[str]] = {}
    is_numbered = False
    for number, whole in enumerate(read_text(path, "record", "text").split("\n"), 1):
        line, _, comment = whole.lower().partition("#")
        place, words = f"line {number} of {path}", words_of(line)
        if not rounds and re.search("prize|upcard", comment):
            _check_headings(comment, place)
        if words and (rounds or _is_round(words)):
            expected = str(len(rounds) + 1)
            if is_numbered and re.findall(r"[1-9]\d*", words[0]) != [expected]:
                raise InputError(f"{place} should be round {expected}: put the rounds in order")
            rounds[number] = words[is_numbered:]
        elif words:
            is_numbered = len(words) > 3 and words[0] in ("round", "turn")
            if not _check_headings(line, place):
                warnings.warn(f"Skipped {place} as a title: {whole.strip()}", stacklevel=1)
    if not rounds:
        raise InputError(f"{path} holds no round: give each a line, such as: K 10 Q")
    return rounds


def words_of(text: str) -> list[str]:
    return re.findall(r"""[^\s,;:|"']+""", text)


def _is_round(words: list[str]) -> bool:
    """Guess whether a line of a bidding game's record gives a prize and two bids, and is no title.

    A line with a typo counts, so that the typo is reported.
    """
    cards = [word for word in words if _CARD.fullmatch(word)]
    if words[0].isdigit() or 2 * len(cards) > len(words):
        return True
    # Three words with a number may be a round in another language, as in `cinq 5 as`.
    return len(words) == 3 and any(map(str.isdigit, cards)) and _TITLE_WORDS.isdisjoint(words)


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
