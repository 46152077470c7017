"""A duopoly after Pakes and McGuire: two firms invest in quality, which wins them customers.

Run `python duopoly.py 50` for 50 levels of quality, which make 2,500 states.
"""

import math
import sys
from typing import NamedTuple

from gamesweep import stochastic

MARKET = 5


class Qualities(NamedTuple):
    first: int
    second: int


class Duopoly:
    """A unit of investment has a `cost`, and `decay` is the chance that a quality slips a level."""

    players, start, discount = 2, Qualities(0, 0), 0.925

    def __init__(self, cost=1.0, decay=0.1, levels=18):
        self.cost, self.decay, self.levels = cost, decay, levels

    def actions(self, qualities):
        return [(0, 1, 2, 3), (0, 1, 2, 3)]

    def rewards(self, qualities, investments):
        """Customers choose a firm, or neither, by a logit model."""
        pulls = [math.exp(quality - 2) for quality in qualities]
        sales = [MARKET * pull / (1 + sum(pulls)) for pull in pulls]
        return [sales[firm] - self.cost * investments[firm] for firm in (0, 1)]

    def outcomes(self, qualities, investments):
        for chance, first in self.next_quality(qualities.first, investments[0]):
            for other_chance, second in self.next_quality(qualities.second, investments[1]):
                yield chance * other_chance, Qualities(first, second)

    def next_quality(self, quality, investment):
        breakthrough = investment / (investment + 1)
        rises, falls = breakthrough * (1 - self.decay), (1 - breakthrough) * self.decay
        yield rises, min(quality + 1, self.levels - 1)
        yield falls, max(quality - 1, 0)
        yield breakthrough * self.decay + (1 - breakthrough) * (1 - self.decay), quality

    def payoffs(self, qualities):
        return 0, 0


if __name__ == "__main__":
    solution = stochastic.solve(Duopoly(levels=int(sys.argv[1]) if sys.argv[1:] else 18))
    print(solution)
    print("Most of the time is spent in", max(solution.long_run, key=solution.long_run.get))
