"""Solve games with sgamesolver, which needs an environment of its own.

Usage: python stochastic_sgamesolver.py FILE

FILE is JSON: a list of games, each with its rewards and transitions by state, and its discount. The
last line printed is JSON too: the seconds and the strategies of each game that was solved, or null.
"""

import json
import os
import sys
import time
from pathlib import Path

# One core. Further threads would add their waiting to the CPU time.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np


def solve(rewards: list, transitions: list, discount: float) -> dict | None:
    import sgamesolver

    arrays = list(map(np.array, rewards)), list(map(np.array, transitions))
    began = time.process_time()
    homotopy = sgamesolver.homotopy.LogTracing(sgamesolver.SGame(*arrays, discount))
    homotopy.solver_setup()
    homotopy.solver.verbose = 0
    homotopy.solve()
    seconds, found = time.process_time() - began, homotopy.equilibrium
    return found and {"seconds": seconds, "strategies": found.strategies.tolist()}


if __name__ == "__main__":
    print(json.dumps([solve(**game) for game in json.loads(Path(sys.argv[1]).read_text())]))
