"""Store the bidding game's values for one set of prizes as bytes, for checkpoints and kept games.

The bytes describe themselves and need no game to read. docs/kept-games.md gives the layout, which
kept games hold. So a change to it needs a new `LAYOUT`, and the old one must still be read.
"""

import hashlib
import itertools
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from gamesweep.solvers.bidding.compiled.patterns import GROUPS, codes_from
from gamesweep.solvers.bidding.compiled.states import state_space
from gamesweep.solvers.bidding.compiled.values import SolvedSet
from gamesweep.solvers.bidding.game.budget import budget, stored_unit
from gamesweep.solvers.bidding.game.problem import Prizes, Problem
from gamesweep.solvers.jit import helper, kernel

LAYOUT = 1

_LABELS, _MARKS, _COUNTS, _VALUES, _BOUNDS = _SECTIONS = range(5)
_LOST, _OPEN, _WON, _ABSENT = range(4)
_CELLS_PER_COUNT = 256
HEADER = np.dtype(
    [
        ("layout", "<i8"),
        ("error", "<f8"),
        ("unit", "<f8"),  # a power of two that no payoff exceeds
        ("value_bytes", "<i8"),
        ("solved_bytes", "<i8"),  # of the floats that it was solved in
        ("shapes", "<i8", (len(GROUPS), 3)),  # rows, columns of values, columns of bounds
        ("starts", "<i8", (len(GROUPS), len(_SECTIONS))),  # in bytes, each a multiple of 8
        ("sizes", "<i8", (len(GROUPS), len(_SECTIONS))),
    ]
)


def describe(problem: Problem, prizes: Prizes) -> str:
    """Return JSON that identifies a checkpoint: the game, the prizes left and the table layout."""
    layout = hashlib.sha256()
    for group, codes in enumerate(codes_from(problem)[len(prizes)]):
        for labels in (codes, *state_space(problem).states(prizes, group)):
            layout.update(repr(labels.shape).encode())
            layout.update(labels.tobytes())
    game = {**asdict(problem.rules), "mine": problem.mine, "theirs": problem.theirs}
    game |= {"deck": sorted(problem.decks[0]), "pot": problem.pot, "tolerance": problem.tolerance}
    return json.dumps({"game": game, "prizes": prizes, "layout": layout.hexdigest()[:16]})


def pack(problem: Problem, prizes: Prizes, solved: SolvedSet) -> np.ndarray:
    """Pack the values for one set of prizes into as few bytes as the game's tolerance allows.

    The rounding that this causes is added to the stored error bound.
    """
    unit, width = stored_unit(problem), budget(problem, len(prizes)).stored_bytes
    shapes, sections = [], []
    for group, table in enumerate(solved.tables):
        labels = _labels(problem, prizes, group) if len(table) else np.empty((0, 3), "<i8")
        shapes.append((len(table), len(labels), table.shape[1] - len(labels)))
        sections += [labels, *_pack_table(np.ascontiguousarray(table), len(labels), unit, width)]
    sizes = [section.nbytes for section in sections]
    *starts, end = itertools.accumulate((s + -s % 8 for s in sizes), initial=HEADER.itemsize)
    packed = np.zeros(end, np.uint8)
    for start, section in zip(starts, sections, strict=True):
        packed[start : start + section.nbytes] = section.reshape(-1).view(np.uint8)
    error, places = (
        solved.error + unit / 256**width,
        np.reshape([starts, sizes], (2, len(GROUPS), -1)),
    )
    fields = LAYOUT, error, unit, width, solved.tables[0].itemsize, shapes, *places
    packed[: HEADER.itemsize].view(HEADER)[0] = fields
    return packed


def header_of(packed: np.ndarray) -> Any:
    return packed[: HEADER.itemsize].view(HEADER)[0]


def unpack(packed: np.ndarray) -> SolvedSet:
    _, error, unit, width, itemsize, shapes, starts, sizes = header_of(packed).item()
    number, tables = np.dtype(f"f{itemsize}").type, []
    for group, (rows, columns, bound_columns) in enumerate(shapes.tolist()):
        places = zip(starts[group], sizes[group], strict=True)
        _, marks, _, values, bounds = (packed[start : start + size] for start, size in places)
        steps = np.append(_from_low_bytes(values, len(values) // width).astype(number), number(0))
        table = np.empty((rows, columns + bound_columns), number)
        _fill(table, columns, unit, 256.0**width / 2, marks.copy(), steps)
        table[:, columns:] = _from_low_bytes(bounds, rows * bound_columns).reshape(
            rows, bound_columns
        )
        tables.append(table)
    return SolvedSet(tables, error)


def _labels(problem: Problem, prizes: Prizes, group: int) -> np.ndarray:
    """Return the pot, lowest lead and highest lead that each column of a value table stands for."""
    lowest, highest, _ = state_space(problem).states(prizes, group)
    return np.stack([lowest.real, lowest.imag, highest.imag], axis=1).astype("<i8")


def _pack_table(table: np.ndarray, columns: int, unit: int, width: int) -> list[np.ndarray]:
    cells, bounds = len(table) * columns, table[:, columns:].ravel()
    marks, counts = (
        np.zeros(-(-cells // 4), np.uint8),
        np.empty(-(-cells // _CELLS_PER_COUNT), "<i8"),
    )
    steps = np.empty(cells, table.dtype)
    count = _mark(table, columns, unit, 256.0**width / 2, marks, counts, steps)
    bound_bytes = np.min_scalar_type(-1 - int(np.abs(bounds).max(initial=0))).itemsize
    return [marks, counts, _low_bytes(steps[:count], width), _low_bytes(bounds, bound_bytes)]


@kernel
def _mark(
    table: np.ndarray,
    columns: int,
    unit: float,
    most: float,
    marks: np.ndarray,
    counts: np.ndarray,
    steps: np.ndarray,
) -> int:
    """Compress a table: a value that is a sure loss, a sure win or unreachable needs only 2 bits.

    Every value gets such a mark. The other values are also rounded to whole multiples of
    `unit / most` and appended to `steps`. Returns how many those are.
    """
    cell = count = 0
    for row in range(len(table)):
        for column in range(columns):
            if cell % _CELLS_PER_COUNT == 0:
                counts[cell // _CELLS_PER_COUNT] = count
            step = np.rint(table[row, column] * (most / unit))
            mark = _ABSENT if np.isnan(step) else _LOST + (step > -most) + (step >= most)
            marks[cell >> 2] |= mark << 2 * (cell & 3)
            steps[count] = step
            cell, count = cell + 1, count + (mark == _OPEN)
    return count


@kernel
def _fill(
    table: np.ndarray, columns: int, unit: float, most: float, marks: np.ndarray, steps: np.ndarray
) -> None:
    """Rebuild a table of values from the 2-bit marks and whole numbers that `_mark` wrote.

    To avoid a branch it reads from `steps` for every cell, so `steps` needs one extra entry.
    """
    weights = np.array([0, unit / most, 0, 0], table.dtype)
    settled = np.array([-unit, 0, unit, np.nan], table.dtype)
    cell = count = 0
    for row in range(len(table)):
        for column in range(columns):
            mark = marks[cell >> 2] >> 2 * (cell & 3) & 3
            table[row, column] = settled[mark] + weights[mark] * steps[count]
            cell, count = cell + 1, count + (mark == _OPEN)


@helper
def find_column(header: Any, words: np.ndarray, group: int, pot: int, lead: int) -> int:
    """Return the column for a pot and a lead in a packed table of values, or -1 if it has none.

    `words` are the packed bytes, viewed as int64.
    """
    first, low, high = header.starts[group, _LABELS] // 8, 0, header.shapes[group, 1]
    while low < high:
        middle = (low + high) // 2
        label = first + 3 * middle
        if words[label] == pot and words[label + 1] <= lead <= words[label + 2]:
            return middle
        if words[label] < pot or (words[label] == pot and words[label + 2] < lead):
            low = middle + 1
        else:
            high = middle
    return -1


@helper
def read_cell(header: Any, words: np.ndarray, packed: np.ndarray, group: int, cell: int) -> float:
    """Read one position's value from a packed table. Return NaN if the position cannot arise."""
    marks, word, shift = header.starts[group, _MARKS] // 8, cell >> 5, 2 * (cell & 31)
    mark = words[marks + word] >> shift & 3
    if mark != _OPEN:
        return np.nan if mark == _ABSENT else (mark - _OPEN) * header.unit
    block = cell // _CELLS_PER_COUNT
    before = words[header.starts[group, _COUNTS] // 8 + block]
    for earlier in range(block * _CELLS_PER_COUNT >> 5, word):
        before += _count_open(words[marks + earlier])
    before += _count_open(words[marks + word] & (1 << shift) - 1)
    start, step = header.starts[group, _VALUES] + before * header.value_bytes, 0
    for byte in range(header.value_bytes):
        step |= np.int64(packed[start + byte]) << 8 * (8 - header.value_bytes + byte)
    return step * header.unit * 2.0**-63


@helper
def _count_open(marks: int) -> int:
    """Count how many of the 32 two-bit marks in a 64-bit word equal `_OPEN` (a stored value)."""
    pairs = marks & ~(marks >> 1) & 0x5555_5555_5555_5555
    fours = (pairs + (pairs >> 2)) & 0x3333_3333_3333_3333
    return ((fours + (fours >> 4)) & 0x0F0F_0F0F_0F0F_0F0F) * 0x0101_0101_0101_0101 >> 56


def _low_bytes(whole: np.ndarray, width: int) -> np.ndarray:
    size = 1 << (width - 1).bit_length()
    return np.ascontiguousarray(
        whole.astype(f"<i{size}").view(np.uint8).reshape(-1, size)[:, :width]
    )


def _from_low_bytes(stored: np.ndarray, count: int) -> np.ndarray:
    """Decode `count` signed little-endian integers of equal width from an array of bytes.

    Each is read together with the bytes before it, which a shift then drops.
    """
    width = len(stored) // count if count else 1
    size = 1 << (width - 1).bit_length()
    padded = np.concatenate([np.zeros(size, np.uint8), stored], axis=None)
    return np.ndarray(count, f"<i{size}", padded[width:], 0, (width,)) >> 8 * (size - width)
