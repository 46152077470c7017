"""Load or compile the kernels of a local run's games, before its first task."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from gamesweep.pipeline.functions.subprocesses import call_in_subprocess, stop_subprocesses
from gamesweep.pipeline.plan import Partition
from gamesweep.solvers import compiling


def warm_up(partitions: Sequence[Partition], cores: int, say: Callable[[str], None]) -> None:
    """Prepare the partitions' kernels. Several games are compiled side by side."""
    cold: dict[str, list[Partition]] = {}
    for partition in (each for each in partitions if not each.is_small):
        try:
            with compiling.only_compiled(may_compile=False):
                partition.warm_up()
        except compiling.NotCompiledError:
            cold.setdefault(partition.tables[0].name.partition("_")[0], []).append(partition)
    if not cold:
        return
    say(compiling.MESSAGE)
    first, *others = cold.values()
    with ThreadPoolExecutor(max(1, cores - 1)) as threads:
        try:
            # Numba compiles in one thread at a time, so the other games need processes. This one
            # then helps with them from the far end.
            for game in others if cores > 1 else ():
                threads.submit(call_in_subprocess, _compile, pickle.dumps(game))
            _compile(pickle.dumps([*first, *reversed([*chain(*others)])]))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            stop_subprocesses()


def _compile(pickled: bytes) -> None:
    with compiling.only_compiled(may_compile=True):
        for partition in pickle.loads(pickled):
            partition.warm_up()
