"""Each operation on lanes, in both precisions, against NumPy."""

import numba
import numpy as np
import pytest

from gamesweep.solvers import lanes
from gamesweep.solvers.lanes import allocate, anywhere, grid, is_negative, lane_numbers, load, where

PRECISIONS = pytest.mark.parametrize("precision", [np.float32, np.float64])


@numba.njit(error_model="numpy")
def operate(given, flat, out):
    a, b, row = grid(given)[0][0], grid(given)[1][1], grid(out)[0]
    row[0], row[1], row[2], row[3], row[4] = a + b, a - 2, 3 * b, a / b, -a
    row[5], row[6] = lanes.larger(a, b), lanes.smaller(a, b)
    row[7], row[8] = where(a < b, a, 7), where((a <= b) & ~(a == b), 1, b)
    row[9], row[10] = where(is_negative(a), 1, 0), where(a > 0.5, b, lanes.zero_like(a))
    row[11], row[12], row[13] = lane_numbers(flat), load(flat, 3), 5
    lanes.prefetch(flat, 10**9)
    return anywhere(a > 100), anywhere(a > 1000), b[7]


@PRECISIONS
def test_every_operation_is_that_of_numpy_in_each_lane(precision):
    given, out = allocate(2, 2, precision=precision), allocate(1, 14, precision=precision)
    given[:] = np.random.default_rng(0).normal(size=given.shape)
    a, b, flat = given[0, 0], given[1, 1], np.arange(40, dtype=precision)
    a[:3], b[:3], a[-1] = (np.nan, 1, -0.0), (1, 1, np.nan), 101
    assert operate(given, flat, out) == (True, False, b[7])
    expected = [
        *(a + b, a - 2, 3 * b, a / b, -a, np.where(a > b, a, b), np.where(a < b, a, b)),
        *(np.where(a < b, a, 7), np.where(a < b, 1, b), np.signbit(a), np.where(a > 0.5, b, 0)),
        *(flat[: len(a)], flat[3 : 3 + len(a)], np.full(len(a), 5)),
    ]
    np.testing.assert_array_equal(out[0], expected)


@PRECISIONS
def test_memory_is_zeroed_and_aligned_to_its_lanes(precision):
    for shape in [(1,), (3, 5), (2, 1, 7)]:
        memory = allocate(*shape, precision=precision)
        assert memory.shape == (*shape, 64 // memory.itemsize)
        assert (memory.ctypes.data % 64, memory.any()) == (0, False)


def test_lanes_of_two_precisions_do_not_mix():
    add = numba.njit(lambda a, b: (load(a, 0) + load(b, 0))[0])
    with pytest.raises(numba.TypingError):
        add(np.zeros(16), np.zeros(16, np.float32))


def test_python_cannot_call_an_operation():
    with pytest.raises(TypeError, match="only inside a kernel"):
        where(True, 1, 0)
