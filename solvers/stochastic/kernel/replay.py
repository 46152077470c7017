"""Replay the recorded arithmetic of a game's rules for other values of its parameters."""

import numpy as np

from gamesweep.solvers.jit import kernel
from gamesweep.solvers.stochastic.tape import (
    ABSOLUTE,
    ADD,
    DIVIDE,
    EQUAL,
    LESS,
    MULTIPLY,
    POWER,
    SUBTRACT,
)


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
    comparison, the result that it had. `departures` gets the first comparison that comes out
    differently, or -1 if the point takes the same way through the rules.
    """
    for point in range(len(inputs)):
        for k in range(inputs.shape[1]):
            registers[k] = inputs[point, k]
        departures[point] = -1
        for k in range(len(instructions)):
            operation, result = instructions[k, 0], instructions[k, 3]
            a, b = registers[instructions[k, 1]], registers[instructions[k, 2]]
            if operation == MULTIPLY:
                registers[result] = a * b
            elif operation == ADD:
                registers[result] = a + b
            elif operation == SUBTRACT:
                registers[result] = a - b
            elif operation == DIVIDE:
                registers[result] = a / b
            elif operation == POWER:
                registers[result] = a**b
            elif operation == ABSOLUTE:
                registers[result] = abs(a)
            elif (
                a == b if operation == EQUAL else a < b if operation == LESS else a <= b
            ) != result:
                departures[point] = k
                break
        if departures[point] < 0:
            for k in range(len(outputs)):
                numbers[point, k] = registers[outputs[k]]
