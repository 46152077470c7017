"""Record a game's rules at one parameter point, so that they can be replayed at others."""

import contextlib
import dis
import functools
import itertools
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.stochastic.graph import Explored, Graph, explore
from gamesweep.solvers.stochastic.kernel.arrays import Wanted
from gamesweep.solvers.stochastic.tape import ALL_PARAMETERS, RecordingEnded, Tape, Traced

_EVERYDAY_EXCEPTIONS = (StopIteration, GeneratorExit, LookupError, RecordingEnded)
"""No traced number causes these, so the rules raise them on plain floats too."""
_LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy"}
"""These ask for types all the time, but treat a traced number as a float, or raise an error."""


@dataclass(frozen=True)
class Program:
    """The recorded arithmetic that computes a game's chances and payoffs from its parameters.

    `kernel/replay.py` describes the arrays.
    """

    instructions: np.ndarray
    registers: np.ndarray
    outputs: np.ndarray

    @classmethod
    def of(cls, tape: Tape, outputs: Sequence[int] = ()) -> "Program":
        instructions = np.array(tape.instructions, np.int64).reshape(-1, 4)
        return cls(instructions, np.array(tape.registers, float), np.array(outputs, np.int64))

    @classmethod
    def constant(cls, inputs: np.ndarray, numbers: np.ndarray) -> "Program":
        """Return a program without instructions, whose output is `numbers` whatever its inputs."""
        outputs = len(inputs) + np.arange(len(numbers))
        return cls(np.empty((0, 4), np.int64), np.concatenate([inputs, numbers]), outputs)

    def run(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Compute the game's chances and payoffs for each row of parameter values.

        Also return, for each row, the first instruction that came out differently than when it was
        recorded, or -1. Only rows with -1 have valid numbers.
        """
        from gamesweep.solvers.stochastic.kernel.replay import replay

        numbers = np.empty((len(inputs), len(self.outputs)))
        departures = np.empty(len(inputs), np.int64)
        registers = self.registers.copy()
        with np.errstate(all="ignore"):  # For a kernel that is interpreted
            replay(self.instructions, registers, inputs, self.outputs, numbers, departures)
        return numbers, departures


@dataclass(frozen=True)
class Legend:
    """The state, action or ending that each column of the compiled solver's results stands for."""

    players: int
    states: dict[Hashable, int]
    actions: dict[Hashable, list[dict[Any, int]]]
    """The column of the results that belongs to each action, by state and player."""
    endings: list[Hashable]
    openings: dict[int, Hashable]
    """For each player who ever moves, the state of the opening move."""


class Layout(NamedTuple):
    """A game's state graph, and the states, actions and endings whose results are kept."""

    graph: Graph
    wanted: Wanted
    legend: Legend
    explored: Explored | None
    """The game's states and actions, if the results of all are kept."""
    guess: np.ndarray | None = None


def lay_out(
    explored: Explored,
    states: Sequence[Hashable],
    ending: Callable[[Any], Hashable] | None,
    keeps_all: bool,
) -> Layout:
    """Choose which results of a game the solver keeps, and give each a column.

    They are those of the start, of `states` and of each player's first move, and the chance of each
    label that `ending` gives to the final states. With `keeps_all`, those of every state follow.
    """
    graph, index = explored.graph, explored.index
    openings = _openings(explored)
    kept = list(dict.fromkeys([next(iter(index)), *states, *openings.values()]))
    actions: dict[Hashable, list[dict[Any, int]]] = {state: [] for state in kept}
    action_numbers: list[int] = []
    for state, player in itertools.product(kept, range(graph.players)):
        numbered = explored.actions(index[state], player)
        actions[state].append(dict(zip(numbered, itertools.count(len(action_numbers)))))
        action_numbers.extend(numbered.values())
    labels: dict[Hashable, int] = {}
    label_columns = np.zeros(len(index), np.int64)
    if ending is not None:
        for k in np.flatnonzero(graph.ended | graph.in_loop).tolist():
            label_columns[k] = labels.setdefault(ending(explored.states[k]), len(labels))
    wanted = Wanted(
        np.array([*map(index.get, kept), *range(len(index) * keeps_all)], np.int64),
        np.array([*action_numbers, *range(graph.action_count * keeps_all)], np.int64),
        label_columns,
    )
    columns = {state: column for column, state in enumerate(kept)}
    legend = Legend(graph.players, columns, actions, list(labels), openings)
    return Layout(graph, wanted, legend, explored if keeps_all else None)


def _openings(explored: Explored) -> dict[int, Hashable]:
    """Return for each player who ever moves the state of the opening move.

    It is the nearest to the start among the player's states that come after no other, apart from
    those in their own loop. In a truel, that is the player's first turn with all three standing.
    """
    graph, menus = explored.graph, explored.menus
    first_outcome = graph.first_outcome[graph.first_joint].tolist()
    # By each state that can be reached: the players who may have moved before play got there.
    earlier: dict[int, frozenset[int]] = {explored.start: frozenset()}
    for last, first in itertools.pairwise(graph.first_state[::-1].tolist()):
        component = range(first, last)
        if entries := [earlier[k] for k in component if k in earlier]:
            moved = frozenset().union(*entries)
            earlier.update(dict.fromkeys(component, moved))
            moved |= {one for k in component for one, own in enumerate(menus[k] or ()) if own}
            for target in set(graph.target[first_outcome[first] : first_outcome[last]].tolist()):
                if target < first:
                    earlier[target] = earlier.get(target, moved) | moved
    openings: dict[int, Hashable] = {}
    for state, k in explored.index.items():
        for player, own in enumerate(menus[k] or ()):
            if own and k in earlier and player not in earlier[k]:
                openings.setdefault(player, state)
    return openings


def trace(
    make_game: Callable[..., Any],
    point: dict[str, Any],
    inputs: np.ndarray,
    registers: dict[str, int | range],
    states: Sequence[Hashable],
    plain: Explored | None,
) -> tuple[Program, set[str]]:
    """Run a game's rules, recording their arithmetic on the parameters named in `registers`.

    Return the recorded program, and the parameters that must be plain numbers for the rules to get
    further. If there are none, the program gives the game's chances and payoffs. `plain` is the
    same game built from ordinary floats, to check the recording against, or None if too large.
    """
    tape, arguments = Tape(inputs.tolist()), dict(point)
    for bit, (name, own) in enumerate(registers.items()):
        if isinstance(own, range):
            arguments[name] = tuple(Traced(tape, register, 1 << bit) for register in own)
        else:
            arguments[name] = Traced(tape, own, 1 << bit)
    try:
        with _watched(tape):
            explored = explore(make_game(**arguments), states)
        outputs = [tape.operand(number)._register for number in explored.numbers.tolist()]
        program = Program.of(tape, outputs)
        if not tape.needed and plain and _agrees(program, inputs, explored, plain):
            return program, set()
    except TooLargeError:
        if plain is None and not tape.needed:
            return Program.of(tape), set()
    except (Exception, RecordingEnded):  # On plain floats, the rules raised nothing.
        pass
    finally:
        tape.is_open = False
    needed = {name for bit, name in enumerate(registers) if tape.needed >> bit & 1}
    return Program.of(tape), needed or set(registers)


@contextlib.contextmanager
def _watched(tape: Tape) -> Iterator[None]:
    """End the recording if the rules could tell a traced number from a float.

    They could by asking for its `type`, or by catching the error of a function that rejects it.
    Neither reaches the number's own methods, so this watches the rules as a debugger would.
    """

    def give_up() -> None:
        with contextlib.suppress(RecordingEnded):
            tape.end(ALL_PARAMETERS)

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and not issubclass(argument[0], _EVERYDAY_EXCEPTIONS):
            give_up()
        return on_event

    def on_call(frame: FrameType, *_: Any) -> Any:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith("gamesweep.solvers."):
            return None
        if _reads_types(frame.f_code) and module.partition(".")[0] not in _LIBRARIES:
            give_up()
        frame.f_trace_lines = False
        return on_event

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


@functools.lru_cache(10_000)
def _reads_types(code: CodeType) -> bool:
    """Return whether a function uses the built-in `type`, or `id`, which tells objects apart."""
    loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    return any(step.argval in ("type", "id") for step in loads)


def _agrees(program: Program, inputs: np.ndarray, traced: Explored, plain: Explored) -> bool:
    """Return whether the recorded rules give the same game as the rules run on ordinary floats."""
    numbers, departures = program.run(inputs[None])
    return bool(
        departures[0] < 0
        and (traced.states, traced.menus) == (plain.states, plain.menus)
        and np.array_equal(traced.graph.first_outcome, plain.graph.first_outcome)
        and np.array_equal(traced.graph.target, plain.graph.target)
        and np.allclose(numbers[0], plain.numbers.astype(float), rtol=1e-12, atol=1e-15)
    )
