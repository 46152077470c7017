"""Let the engine solve one stage of a fight, which finds mixed equilibria and even draws."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from gamesweep.solvers import stochastic
from gamesweep.solvers.rounded import RoundedPoints
from gamesweep.solvers.shootout import game
from gamesweep.solvers.shootout.game import Action, Chance, Position, Shootout, Turn
from gamesweep.solvers.shootout.general import solve_batch
from gamesweep.solvers.shootout.rules import Indifferent, Rules, Tiebreak
from gamesweep.solvers.shootout.verdicts.layout import Stage
from gamesweep.solvers.shootout.verdicts.plays import Candidates


def engine_plays(
    rules: Rules,
    indifferent: Indifferent,
    stage: Stage,
    points: RoundedPoints,
    later: np.ndarray,
    with_aims: bool,
) -> Candidates:
    """Solve a stage at each point. `later` has the payoffs by exit of the stage, seat and point."""
    rules = replace(rules, tiebreak=Tiebreak.RANDOM, indifferent=indifferent)
    solver = _solver(rules, stage.positions, stage.exits)
    solved, play = solve_batch(solver, points, rules, later=later.reshape(-1, len(points)).T)
    values = [np.mean([*map(play.values, game.turns(rules, p))], axis=0) for p in stage.positions]
    gains = np.zeros((rules.players, len(points)))
    aims = np.zeros((len(stage.agents) * with_aims, rules.players + 1, len(points)))
    for agent in stage.agents:
        if agent.is_opening:
            gains[agent.seat - 1] += play.air_gain(agent.turn, agent.seat)
    for aim, agent in zip(aims, stage.agents, strict=False):
        for target, chance in play.aims(agent.turn)[agent.seat].items():
            aim[target] = chance
    found = np.flatnonzero(~np.isnan(solved.regret))
    return Candidates(found, np.array(values)[..., found], gains[:, found], aims[..., found])


@lru_cache(256)
def _solver(
    rules: Rules, positions: tuple[Position, ...], exits: tuple[Position, ...]
) -> "stochastic.BatchSolver":
    turns = [turn for position in positions + exits for turn in game.turns(rules, position)]
    return stochastic.BatchSolver(partial(_StageGame, rules, turns[0], exits), turns)


class _StageGame:
    """A fight that ends on leaving one stage, and then pays what the later stages are worth."""

    def __init__(
        self,
        rules: Rules,
        start: Turn,
        exits: Sequence[Position],
        accuracies: Sequence[Chance],
        ranks: Sequence[Chance],
        later: Sequence[Chance],
    ) -> None:
        self._fight = fight = Shootout(accuracies, ranks, rules)
        self.players, self.discount, self.start = fight.players, fight.discount, start
        self.outcomes, self.preference = fight.outcomes, fight.preference
        seats = rules.players
        self._later = {then: later[at * seats :][:seats] for at, then in enumerate(exits)}

    def actions(self, turn: Turn) -> list[list[Action]] | None:
        return None if turn.position in self._later else self._fight.actions(turn)

    def payoffs(self, turn: Turn) -> Sequence[Chance]:
        return self._later.get(turn.position) or self._fight.payoffs(turn)
