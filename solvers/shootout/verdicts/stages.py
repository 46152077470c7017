"""Judge fights with loops or volleys under the engine's rules, by trying every pure equilibrium.

A *stage* is a volley, or a loop: the turns that repeat until somebody is hit. The stages are solved
from the last, for many *trials* at once. A trial is one fight with one equilibrium of the stages so
far. Where a stage has several equilibria, the trial splits.

Where it has no pure one, or a seat has equally good victims, the engine solves the stage too, which
adds a mixed equilibrium. As in the engine, payoffs that agree to 12 digits count as equal.
"""

from collections.abc import Hashable

import numpy as np

from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import counts, game
from gamesweep.solvers.shootout.evidence import NOTHING, Evidence
from gamesweep.solvers.shootout.game import Position
from gamesweep.solvers.shootout.general import TIE
from gamesweep.solvers.shootout.positions import opening_turns
from gamesweep.solvers.shootout.rules import MOST_REGRET, Indifferent, Rules
from gamesweep.solvers.shootout.solution import Aim, AimAt
from gamesweep.solvers.shootout.verdicts.layout import Agent, Layout, Stage, lay_out
from gamesweep.solvers.shootout.verdicts.mixed import engine_plays
from gamesweep.solvers.shootout.verdicts.plays import Candidates, PurePlays
from gamesweep.solvers.shootout.verdicts.scripts import priorities

_NUMBERS_PER_CHUNK = 2**19
_TRIALS_IF_CUT_SHORT = 8


def evidence(points: RoundedPoints, rules: Rules) -> Evidence:
    out = Evidence.empty(len(points), rules.players)
    if layout := lay_out(rules):
        size = 1 + _NUMBERS_PER_CHUNK // layout.numbers_per_trial
        for start in range(0, len(points), size):
            chunk = np.arange(start, min(start + size, len(points)))
            out.put(chunk, _Trials(layout, points.take(chunk)).evidence())
    return out


def witness(point: RoundedPoints, rules: Rules, number: int) -> AimAt:
    """Return the equilibrium of one fight that has this number in its `Evidence`."""
    layout = lay_out(rules)
    assert layout, "a fight that is too large has no witness"
    trials = _Trials(layout, point, keeps_aims=True)

    def aim_at(position: Position, seat: int) -> Aim:
        turn = next(turn for turn in game.turns(rules, position) if seat in turn.shooters)
        chances = trials.columns[turn, seat][:, number].tolist()
        return {target: chance for target, chance in enumerate(chances) if chance}

    return aim_at


class _Trials:
    """The trials of some fights. Each array in `columns` has them as its last axis, by fight."""

    def __init__(self, layout: Layout, points: RoundedPoints, keeps_aims: bool = False) -> None:
        self.layout, self.rules, self.keeps_aims = layout, layout.rules, keeps_aims
        self.points, self.x, self.priorities = points, points.x, priorities(points, self.rules)
        self.cut_short = np.zeros(len(points), bool)
        self.columns: dict[Hashable, np.ndarray] = {
            "point": np.arange(len(points)),
            "values": np.repeat(layout.worths[..., None], len(points), axis=2),
            # Sums over a seat's opening turns: of its gain from holding, and of the gain's size.
            "gains": np.zeros((2, self.rules.players, len(points))),
        }
        for stage in layout.stages:
            if len(self.columns["point"]):
                self._solve(stage)

    def evidence(self) -> Evidence:
        out = Evidence.empty(len(self.points), self.rules.players)
        point, (total, size) = self.columns["point"], self.columns["gains"]
        if not len(point):
            return out
        orders = max(map(len, opening_turns(self.rules).values()), default=1)
        gains = np.where(abs(total) > TIE * size, total / orders, 0.0)
        solved, first = np.unique(point, return_index=True)
        for seat, own in enumerate(gains):
            for end, key in enumerate((own, -own)):
                extreme = np.lexsort((key, point))[first]
                out.found[solved, seat, end] = own[extreme]
                out.witnesses[solved, seat, end] = extreme - first
        out.bounds[~self.cut_short] = out.found[~self.cut_short]
        payoffs = self.columns["values"][self.layout.starts].mean(axis=0)
        most, least = (each.reduceat(payoffs, first, axis=1) for each in (np.maximum, np.minimum))
        out.several[solved] = np.where((most - least > MOST_REGRET).any(axis=0), 1, NOTHING)
        return out

    def _keep(self, trials: np.ndarray) -> np.ndarray:
        """Continue with these trials, in ascending order and with repeats, up to the limit.

        Return the mask of those that were within it.
        """
        point = self.columns["point"][trials]
        place, most = (
            np.arange(len(point)) - np.searchsorted(point, point),
            counts.trials(self.rules),
        )
        self.cut_short[point[place >= most]] = True
        # A fight that is cut short can only give witnesses, so a spread-out few trials will do.
        stride = np.bincount(point)[point] // _TRIALS_IF_CUT_SHORT + 1
        fits = ~self.cut_short[point] | (place % stride == 0)
        if not np.array_equal(trials[fits], np.arange(len(self.columns["point"]))):
            self.columns = {name: each[..., trials[fits]] for name, each in self.columns.items()}
        return fits

    def _solve(self, stage: Stage) -> None:
        count = len(self.columns["point"])
        self.columns |= {"parent": np.arange(count), "tied": np.zeros(count, bool)}
        for agent in stage.agents:
            for action in agent.actions if agent.chooses else ():
                if len(action) > 1:
                    self._split_by_victim(agent, action)
        found = self._candidates(stage)
        trials, values, gains, aims = (
            np.concatenate(each, -1) for each in zip(*found, strict=True)
        )
        kept = _distinct(self.columns["parent"][trials], values, gains)
        kept = kept[self._keep(trials[kept])]
        self.columns["values"][stage.numbers] = values[..., kept]
        self.columns["gains"] += gains[:, kept], abs(gains[:, kept])
        for agent, aim in zip(stage.agents, aims, strict=False):
            self.columns[agent.turn, agent.seat] = aim[:, kept]

    def _candidates(self, stage: Stage) -> list[Candidates]:
        point, values, tied = (self.columns[name] for name in ("point", "values", "tied"))
        aims = list(map(self._aims, stage.agents))
        pure = PurePlays(self.layout, stage, self.x[:, point], aims, values)
        tied[pure.trials[pure.has_tied_shots()]] = True
        found, has_none = [pure.candidates(self.keeps_aims)], np.ones_like(tied)
        has_none[pure.trials] = False
        for indifferent, asked in (Indifferent.HOLD, tied | has_none), (Indifferent.FIRE, tied):
            # Trials with one parent differ only in their victims, which the engine picks anew.
            _, firsts = np.unique(self.columns["parent"][asked], return_index=True)
            if len(trials := np.flatnonzero(asked)[firsts]):
                later = values[[self.layout.numbers[p] for p in stage.exits]][..., trials]
                points = self.points.take(point[trials])
                own = engine_plays(self.rules, indifferent, stage, points, later, self.keeps_aims)
                found.append(own._replace(trials=trials[own.trials]))
        return found

    def _split_by_victim(self, agent: Agent, victims: tuple[int, ...]) -> None:
        """Give each trial one best victim among those that a shot harms equally often."""
        numbers = [self.layout.after(agent.turn, (victim,)) for victim in victims]
        stakes, point = self.columns["values"][numbers, agent.seat - 1], self.columns["point"]
        is_best = stakes >= stakes.max(axis=0) * (1 - TIE)
        harm = self.x[agent.seat - 1, point] * (
            game.exposure(self.rules, agent.seat, victims[0]) > 0
        )
        is_best &= (harm > 0) | (is_best.cumsum(axis=0) == 1)
        self.columns["tied"] |= is_best.sum(axis=0) > 1
        trials, picks = np.nonzero(is_best.T)
        fits = self._keep(trials)
        self.columns[agent, victims] = np.array(victims)[picks[fits]]

    def _aims(self, agent: Agent) -> np.ndarray:
        """Return the chance of each target, by action, target and trial."""
        point = self.columns["point"]
        aims = np.zeros((len(agent.actions), self.rules.players + 1, len(point)))
        for aim, action in zip(aims, agent.actions, strict=True):
            if agent.chooses:
                aim[self.columns.pop((agent, action), action[0]), np.arange(len(point))] = 1
            else:
                own = self.priorities[point, agent.seat - 1].T[
                    [(t or agent.seat) - 1 for t in action]
                ]
                is_drawn = own == own.min(axis=0)
                aim[list(action)] = is_drawn / is_drawn.sum(axis=0)
        return aims


def _distinct(parents: np.ndarray, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Order the candidates by parent, and leave out those whose results repeat a sibling's."""
    results = np.vstack([*values, gains])
    blend = sum(row * (index + 2) ** 0.5 for index, row in enumerate(results))
    order = np.lexsort([np.asarray(blend), parents])
    twins = np.flatnonzero(np.diff(parents[order]) == 0)
    one, other = results[:, order[twins]], results[:, order[twins + 1]]
    return np.delete(order, 1 + twins[np.isclose(one, other, rtol=TIE, atol=0).all(axis=0)])
