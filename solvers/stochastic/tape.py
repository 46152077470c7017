"""Record what a game's rules compute from their parameters, so that it can be repeated.

The rules run once, on `Traced` numbers. These behave as the floats of one point do, and write each
operation on a `Tape`. A comparison is written with its result: the tape holds for exactly those
points at which every comparison comes out the same. Any other use of a number, such as `math.exp`
or putting it in a state, ends the recording, and the rules are then run for each of its values.

So does an *irregular* result: an overflow, an underflow, a division by zero or a complex number.
Python and NumPy may raise an error there, which the rules may catch.
"""

import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, ABSOLUTE, EQUAL, LESS, AT_MOST = range(9)
IRREGULAR = -1
"""Stands in an instruction in place of the register of its result."""
SMALLEST = 1e-307
"""A product, quotient or power below this has underflowed, unless an operand is 0."""
ALL_PARAMETERS = -1

_OPERATIONS: dict[int, Callable[[float, float], Any]] = {
    ADD: operator.add,
    SUBTRACT: operator.sub,
    MULTIPLY: operator.mul,
    DIVIDE: operator.truediv,
    POWER: operator.pow,
    ABSOLUTE: lambda a, _: abs(a),
    EQUAL: operator.eq,
    LESS: operator.lt,
    AT_MOST: operator.le,
}
_CONSTANT_TYPES = {bool, int, float, Fraction, np.bool_, np.int64, np.float64}


class RecordingEnded(BaseException):
    """Stops a game's rules once they have done something that cannot be recorded.

    The rules may catch it, so only `Tape.needed` tells whether it was raised.
    """


class Tape:
    """A record of the arithmetic that a game's rules have done on its parameters.

    The first registers hold the parameters. An operation that is repeated is recorded once.
    """

    def __init__(self, inputs: list[float]) -> None:
        self.registers: list[Any] = list(inputs)
        self.instructions: list[tuple[int, int, int, int]] = []
        self.needed = 0
        """A bit mask of the parameters that the rules need as plain numbers."""
        self.is_open = True
        """Once it is closed, any `Traced` numbers that the rules kept act as their values."""
        self._constants: dict[tuple[type, Any, float], Traced] = {}
        self._results: dict[tuple[int, int, int], Any] = {}

    def end(self, needed: int) -> None:
        """Stop recording, because the rules need the parameters in this bit mask as numbers."""
        if self.is_open:
            self.needed, self.is_open = needed or ALL_PARAMETERS, False
            raise RecordingEnded

    def operand(self, number: Any, user: int = ALL_PARAMETERS) -> "Traced":
        """Return a number as a `Traced` one. The parameters in the bit mask `user` meet it."""
        if type(number) is Traced and number._tape is self:
            return number
        if type(number := _untraced(number)) not in _CONSTANT_TYPES:
            self.end(user)
        key = type(number), number, math.copysign(1, number)
        if (constant := self._constants.get(key)) is None:
            constant = self._constants[key] = self._store(number, 0)
        return constant

    def apply(self, operation: int, a: "Traced", b: "Traced") -> Any:
        key = operation, a._register, b._register
        if (result := self._results.get(key)) is None:
            one, other = self.registers[a._register], self.registers[b._register]
            if operation < EQUAL and not _is_regular(operation, float(one), float(other)):
                self.instructions.append((*key, IRREGULAR))
                self.end(a._parameters | b._parameters)
            result = _OPERATIONS[operation](one, other)
            if operation >= EQUAL:
                self.instructions.append((*key, int(result)))
            else:
                result = self._store(result, a._parameters | b._parameters)
                self.instructions.append((*key, result._register))
            self._results[key] = result
        return result

    def _store(self, value: Any, parameters: int) -> "Traced":
        self.registers.append(value)
        return Traced(self, len(self.registers) - 1, parameters)


def _is_regular(operation: int, a: float, b: float) -> bool:
    """Return whether an operation is regular. `kernel/replay.py` must judge it in the same way."""
    try:
        result = _OPERATIONS[operation](a, b)
    except ArithmeticError:
        return False
    underflows = MULTIPLY <= operation <= POWER and abs(result) < SMALLEST and a != 0 and b != 0
    return type(result) is float and math.isfinite(result) and not underflows


def _untraced(number: Any) -> Any:
    return number._tape.registers[number._register] if type(number) is Traced else number


def _recorded(operation: int, reflected: bool = False) -> Callable[["Traced", Any], Any]:
    def method(self: "Traced", other: Any = 0) -> Any:
        tape = self._tape
        if not tape.is_open:
            a, b = (other, _untraced(self)) if reflected else (_untraced(self), other)
            return _OPERATIONS[operation](a, b)
        if operation >= EQUAL and type(other) is not Traced:
            if not isinstance(other, numbers.Number | np.generic | np.ndarray):
                return NotImplemented
            if isinstance(other, int | Fraction) and float(other) != other:
                tape.end(self._parameters)  # Python compares with 1/3 exactly.
        other = tape.operand(other, self._parameters)
        return tape.apply(operation, *((other, self) if reflected else (self, other)))

    return method


def _unrecorded(function: Any) -> Any:
    def method(self: "Traced", *arguments: Any) -> Any:
        self._tape.end(self._parameters)
        return function(_untraced(self), *arguments)

    return method


class Traced:
    """A stand-in for a float that records the arithmetic and comparisons done with it."""

    __slots__ = ("_parameters", "_register", "_tape")
    __array_ufunc__ = None

    def __init__(self, tape: Tape, register: int, parameters: int) -> None:
        self._tape, self._register, self._parameters = tape, register, parameters

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Pass `isinstance(x, float)`. A subclass of float would let C code read it unrecorded."""
        return type(_untraced(self))

    __add__, __radd__ = _recorded(ADD), _recorded(ADD, True)
    __sub__, __rsub__ = _recorded(SUBTRACT), _recorded(SUBTRACT, True)
    __mul__, __rmul__ = _recorded(MULTIPLY), _recorded(MULTIPLY, True)
    __truediv__, __rtruediv__ = _recorded(DIVIDE), _recorded(DIVIDE, True)
    __pow__, __rpow__ = _recorded(POWER), _recorded(POWER, True)
    __lt__, __gt__ = _recorded(LESS), _recorded(LESS, True)
    __le__, __ge__ = _recorded(AT_MOST), _recorded(AT_MOST, True)
    __eq__, __abs__ = _recorded(EQUAL), _recorded(ABSOLUTE)

    def __ne__(self, other: Any) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else equal ^ True  # NumPy's booleans stay NumPy's.

    def __bool__(self) -> bool:
        return not self == 0  # noqa: SIM201

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> "Traced":
        return self

    __float__, __int__, __round__ = map(_unrecorded, (float, int, round))
    __floor__, __ceil__, __trunc__ = map(_unrecorded, (math.floor, math.ceil, math.trunc))
    __floordiv__, __mod__, __divmod__ = map(_unrecorded, (operator.floordiv, operator.mod, divmod))
    __rfloordiv__, __rmod__ = _unrecorded(lambda b, a: a // b), _unrecorded(lambda b, a: a % b)
    __rdivmod__ = _unrecorded(lambda b, a: divmod(a, b))
    __hash__, __repr__, __format__, __getattr__ = map(_unrecorded, (hash, repr, format, getattr))
    __reduce_ex__ = _unrecorded(lambda value, _: (float, (value,)))
