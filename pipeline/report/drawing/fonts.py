"""Draw text in the user's Matplotlib fonts, and find other fonts for characters that they lack."""

import functools
import unicodedata

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def cover(figure: Figure) -> None:
    """Give each text of a figure fallback fonts for what its own cannot draw, such as Chinese."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            own = _characters(font_manager.findfont(text.get_fontproperties()))
            lacking = {letter for letter in text.get_text() if letter.isprintable()} - own
            if fallbacks := sorted(set(filter(None, map(_family_with, lacking)))):
                text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *fallbacks])))


def width(text: str) -> int:
    """Return a text's width in Latin letters. A Chinese character is as wide as two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


@functools.cache
def _family_with(letter: str) -> str | None:
    plain = [f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)]
    names = {font.name for font in plain if not font.name.startswith("Last Resort")}
    for name in sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name)):
        if letter in _characters(font_manager.findfont(font_manager.FontProperties(family=[name]))):
            return name
    return None


@functools.lru_cache(maxsize=32)
def _characters(font: str) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(font).get_charmap()))
