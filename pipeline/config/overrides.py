"""Apply a command-line override, such as `--set truel.air=forbidden`, to a config."""

import json
import re
from pathlib import Path
from typing import Any

from gamesweep.pipeline.config.toml import parse_toml
from gamesweep.pipeline.config.values import AXES, CALL, POINTS, plain_data, plain_key
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, quoted, refuse_thousands

# A quoted string, or a run of anything but TOML's punctuation with the `=` that may follow it.
_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|([^\s\[\]{},="'][^\[\]{},="']*)(=?)""")
_INSTEAD_OF = {"step": "count", "count": "step"}


def apply_override(config: dict[str, Any], override: str) -> None:
    """Apply one `--set key=value` override to a config, in place.

    `truel.x3=unset` removes a key, and `bidding=false` a whole section.

    If a game has several sections, `truel.x3=1` changes them all and `truel.2.x3=1` the second.
    """
    dotted, equals, text = override.partition("=")
    typed, text = dotted.split("."), text.strip()
    path = [plain_key(part) for part in typed]
    if not (equals and all(path) and text):
        raise InputError(
            f"--set {quoted(override)}: write section.key=value, as in truel.air=forbidden, "
            "or truel.air=unset to remove a key"
        )
    if AXES in path[1:-1]:
        name = path.index(AXES, 1) + 1
        path[name] = typed[name].strip()
    game, *keys = path
    if not (keys and isinstance(sections := config.get(game), list)):
        return _set(config, path, text, override)
    if keys[0].isdecimal():
        number, *keys = keys
        if not (keys and 1 <= int(number) <= len(sections)):
            raise InputError(
                f"--set {quoted(override)}: write {game}.N.key=value, "
                f"where N is from 1 to {len(sections)}"
            )
        sections = [sections[int(number) - 1]]
    elif text.lower() == "unset":
        sections = [s for s in sections if isinstance(s, dict) and keys[0] in s] or sections
    for section in sections:
        _set({game: section}, [game, *keys], text, override)


def _set(table: dict[str, Any], path: list[str], text: str, override: str) -> None:
    *parents, key = path
    for parent in parents:
        if not isinstance(inner := table.get(parent, {}), dict):
            raise InputError(
                f"--set {quoted(override)}: {quoted(parent)} has no keys here, so set it whole"
            )
        if parent in path[1:] and AXES in parents:
            inner = dict(inner)  # A function's axes are still the caller's own objects.
        table[parent] = inner
        table = inner
    names_a_file = path[1:] in ([POINTS], [CALL]) and text[0] not in "[{"
    commas_separate = path[0] not in ("cluster", "name") and not names_a_file
    value = named(f"--set {'.'.join(path)}", _value, text, commas_separate)
    if text.lower() == "unset" or (not parents and value is False and key in table):
        if key not in table:
            raise InputError(
                f"--set {quoted(override)}: the config has no such key. The keys there are "
                f"{', '.join(table) or 'none'}"
            )
        del table[key]
        return
    if parents[-1:] != [AXES]:
        table.pop(_INSTEAD_OF.get(key, key), None)
    if names_a_file:
        # A `Path` starts from the working folder, while text would start from the config's.
        table[key] = Path(str(value))
    else:
        table[key] = value if AXES in path else plain_data(value, len(path))


def _value(text: str, commas_separate: bool) -> Any:
    """Parse a TOML value. Words and fractions need no quotes, since shells strip them."""
    if commas_separate:
        refuse_thousands(text)
    if text[0] not in "[{":
        # Leave a lone 0,5 as text, so that the number parser reports it as ambiguous.
        if commas_separate and "," in text and not re.fullmatch(r"-?\d+,\d+%?|\"[^\"]*\"", text):
            return _value(f"[{text}]", commas_separate)
        return _scalar(text)
    try:
        return _toml_value(_TOKEN.sub(_quote_if_bare, text))
    except InputError:
        raise InputError(
            f"cannot read {quoted(text)}: write a list as [0.5, 1] "
            "and a range as {from=0, to=1, step=0.1}"
        ) from None


def _scalar(text: str) -> Any:
    try:
        return text if "#" in text else _toml_value(text)
    except InputError:
        return text


def _quote_if_bare(token: re.Match[str]) -> str:
    in_quotes, bare, names_a_key = token.groups()
    if in_quotes or names_a_key:
        return token[0]
    value = _scalar(bare.strip())
    return bare if isinstance(value, int | float) else json.dumps(bare.strip(), ensure_ascii=False)


def _toml_value(text: str) -> Any:
    return parse_toml("value = " + re.sub(r"[\r\n]", " ", text), "--set")["value"]
