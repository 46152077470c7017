"""Solve a game in floats at many points: by the kernel, and by `large/` where the kernel stops.

Both work on the kernel's tables, one component after the other. Long work runs in a thread, so that
the caller's thread can show progress and take Ctrl-C while compiled code is running.
"""

import contextvars
import itertools
import threading
from collections.abc import Iterable
from concurrent import futures

import numpy as np

from gamesweep.solvers import compiling
from gamesweep.solvers.progress import Progress
from gamesweep.solvers.stochastic.compiled import Room, blank_answers, new_signals
from gamesweep.solvers.stochastic.graph import Graph
from gamesweep.solvers.stochastic.kernel.arrays import (
    AS_ENDLESS,
    COMPONENT,
    DEVIATED,
    DIFFERENT,
    EVALUATE,
    FOUND,
    LOGIT,
    MIXED,
    POINT,
    PURE,
    SEARCH,
    SEVERAL,
    STOP,
    UNIQUE,
    UNKNOWN,
    UNSOLVED,
    Answers,
    Wanted,
)

_MOST_NUMBERS_WITHOUT_THREAD = 1000


def run(
    graph: Graph,
    points: np.ndarray,
    wanted: Wanted,
    method: int,
    given: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Answers:
    """Solve a game for each row of numbers in `points`. All floats of an unsolved point are NaN.

    `given` is the strategy to evaluate or, for the other methods, a guess.
    """
    job = _Job(graph, points, wanted, method, given, new_signals())
    # `compiling.only_compiled` holds for the caller's thread alone.
    if points.size <= _MOST_NUMBERS_WITHOUT_THREAD or not compiling.may_interpret():
        return job.solve()
    future: futures.Future[Answers] = futures.Future()

    def work() -> None:
        try:
            future.set_result(job.solve())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    try:
        while not futures.wait([future], timeout=0.2).done:
            if progress:
                progress.show(job.describe())
        return future.result()
    finally:
        job.room.signals[STOP] = True
        futures.wait([future], timeout=0.5)


class _Job:
    def __init__(
        self,
        graph: Graph,
        points: np.ndarray,
        wanted: Wanted,
        method: int,
        given: np.ndarray | None,
        signals: np.ndarray,
        parent: "_Job | None" = None,
    ) -> None:
        """A job with a `parent` looks briefly for a second equilibrium, from the guess `given`."""
        self.graph, self.points, self.wanted, self.method = graph, points, wanted, method
        self.room = Room(graph, method, signals, not parent, not parent and method != EVALUATE)
        self.answers = blank_answers(len(points), graph.players, wanted)
        self._parent, self._line = parent, ""
        self._second_guesses: dict[int, np.ndarray] = {}
        if given is not None:
            (self.room.tables.strategy if method == EVALUATE else self.room.tables.guess)[:] = given

    def solve(self) -> Answers:
        signals, answers, count = self.room.signals, self.answers, len(self.points)
        signals[[POINT, COMPONENT]] = 0
        with np.errstate(all="ignore"):  # A method that fails shows it by what it returns.
            while (point := signals[POINT]) < count:
                # The tables hold one point, so the kernel must stop at each that is followed here.
                end = count if self.room.plan.follows else point + 1
                if not self.room.resume(self.points[:end], self.wanted, answers):
                    self._take_over(*signals[[POINT, COMPONENT]].tolist())
                elif not (self.room.plan.follows or self._parent):
                    self._follow(point)
            for point, guess in self._second_guesses.items():
                self._compare(point, guess)
        if self.graph.players <= 2 and (answers.several == UNKNOWN).any():
            answers.several[self._has_a_value() & (answers.status != UNSOLVED)] = UNIQUE
        if self.graph.has_rewards:
            for table in answers.values, answers.action_values:
                table[table < -AS_ENDLESS] = -np.inf
            answers.regret[answers.regret > AS_ENDLESS] = np.inf
        return answers

    def describe(self) -> str:
        if self._line:
            return self._line
        done = self.graph.first_state[
            min(self.room.signals[COMPONENT], len(self.room.plan.least_discount))
        ]
        return f"Solving: {done / len(self.graph.in_loop):.0%} of the states"

    def _has_a_value(self) -> np.ndarray:
        """Return at which points one player plays alone, or two play a zero-sum game."""
        numbers = self.graph.split(self.points)
        found = numbers.discount[:, 0] == numbers.discount[:, -1]
        for paid in (numbers.payoff, numbers.reward) * (self.graph.players - 1):
            found &= (paid[..., 0] == -paid[..., 1]).all(axis=1)
        return found

    def _take_over(self, point: int, component: int) -> None:
        """Solve the component at which the kernel has stopped, and move `signals` past it."""
        from gamesweep.solvers.stochastic.large.loop import Loop
        from gamesweep.solvers.stochastic.large.replies import certify
        from gamesweep.solvers.stochastic.large.search import Candidate, Search

        room, tables, answers = self.room, self.room.tables, self.answers
        first, last = self.graph.first_state[component : component + 2].tolist()

        def report(line: str) -> None:
            if room.signals[STOP]:
                raise KeyboardInterrupt
            if line:
                (self._parent or self)._line = f"Solving a loop of {last - first:,} states: {line}"

        found = room.signals[FOUND]
        loop = Loop(self.graph, room.numbers, first, last, tables.values, report)
        report("best replies")
        search = Search(loop, room.signals, faithful=self.method == LOGIT)
        guess, own = tables.guess[loop.actions], tables.strategy[loop.actions].copy()
        candidates: Iterable[Candidate] = [(own, found == PURE)] if found in (PURE, MIXED) else []
        if self.method == EVALUATE:
            candidates = [(own, True)]
        else:
            brief = self._parent is not None
            more = search.candidates(guess if guess[0] >= 0 else None, found == UNSOLVED, brief)
            candidates = itertools.chain(candidates, more)
        for strategy, is_pure in candidates:
            if strategy is not None:
                verdict = certify(loop, strategy, tables.best)
                mixes = not is_pure and (strategy % 1).any()
                if verdict.certified or self.method == EVALUATE:
                    break
        else:
            answers.status[point], answers.several[point] = UNSOLVED, UNKNOWN
            answers.regret[point] = answers.endings[point] = np.nan
            self._second_guesses.pop(point, None)
            room.signals[[POINT, COMPONENT]], self._line = (point + 1, 0), ""
            return
        tables.values[first:last], tables.best[first:last] = verdict.values, verdict.best
        tables.strategy[loop.actions], room.signals[DEVIATED] = verdict.strategy, True
        tables.action_values[loop.actions] = verdict.action_values
        answers.status[point] = max(answers.status[point], MIXED if mixes else PURE)
        answers.regret[point] = max(answers.regret[point], verdict.regret)
        tables.has_one[component] = search.has_one_value()
        if not tables.has_one[component]:
            answers.several[point] = UNKNOWN
            if room.plan.compares and found < 0:
                guess = self._second_guesses[point] = np.full(self.graph.action_count, np.nan)
                guess[: loop.actions.start] = tables.strategy[: loop.actions.start]
                start = self.wanted.states[0] - first
                guess[loop.actions] = search.deviation(verdict, min(start, loop.states - 1))
        room.signals[[POINT, COMPONENT]], self._line = (point, component + 1), ""

    def _follow(self, point: int) -> None:
        from gamesweep.solvers.stochastic.walk import Walk

        graph, answers, start = self.graph, self.answers, self.wanted.states[0]
        walk = Walk(graph, self.room.numbers.chance, self.room.tables.reported, start)
        endings = walk.endings()
        answers.endings[point] = np.bincount(self.wanted.ending, endings)
        answers.endless[point] = endings[~graph.ended].sum()
        answers.steps[point] = walk.visits()[~graph.ended].sum()

    def _compare(self, point: int, guess: np.ndarray) -> None:
        """Solve a point again from a guess, to see whether it has an equilibrium that differs."""
        if self.answers.several[point] == UNKNOWN:
            start = self.wanted._replace(states=self.wanted.states[:1])
            point_only = self.points[point : point + 1]
            job = _Job(self.graph, point_only, start, SEARCH, guess, self.room.signals, self)
            change = abs(job.solve().values[0, 0] - self.answers.values[point, 0])
            sizes = job.room.tables.values[start.states[0], self.graph.players :]
            self.answers.several[point] = SEVERAL if (change > DIFFERENT * sizes).any() else UNKNOWN
