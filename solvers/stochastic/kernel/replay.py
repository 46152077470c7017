"""Replay the recorded arithmetic of a game's rules for other values of its parameters."""

import numpy as np

from gamesweep.solvers.jit import interpretable, kernel
from gamesweep.solvers.stochastic.tape import (
    ADD,
    DIVIDE,
    EQUAL,
    IRREGULAR,
    LESS,
    MULTIPLY,
    POWER,
    SMALLEST,
    SUBTRACT,
)


@interpretable
@kernel
def replay(
    instructions: np.ndarray,
    registers: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    numbers: np.ndarray,
    departures: np.ndarray,
) -> None:
    """Run recorded arithmetic on each row of `inputs`, and write the results to `numbers`.

    An instruction has an operation, two registers to read, and the register to write or, for a
    comparison, the result that it had. `departures` gets the first instruction that comes out
    differently, or -1 if the point takes the same way through the rules.
    """
    for point in range(len(inputs)):
        for k in range(inputs.shape[1]):
            registers[k] = inputs[point, k]
        departures[point] = -1
        for k in range(len(instructions)):
            operation, result = instructions[k, 0], instructions[k, 3]
            a, b = registers[instructions[k, 1]], registers[instructions[k, 2]]
            if operation >= EQUAL:
                holds = a == b if operation == EQUAL else a < b if operation == LESS else a <= b
                departs = holds != result
            else:
                if operation == MULTIPLY:
                    value = a * b
                elif operation == ADD:
                    value = a + b
                elif operation == SUBTRACT:
                    value = a - b
                elif operation == DIVIDE:
                    value = a / b
                else:
                    value = a**b if operation == POWER else abs(a)
                regular = SMALLEST <= abs(value) < np.inf
                if abs(value) < SMALLEST:
                    regular = a == 0 or b == 0 or not MULTIPLY <= operation <= POWER
                departs = regular == (result == IRREGULAR)
                if result != IRREGULAR:
                    registers[result] = value
            if departs:
                departures[point] = k
                break
        if departures[point] < 0:
            for k in range(len(outputs)):
                numbers[point, k] = registers[outputs[k]]
