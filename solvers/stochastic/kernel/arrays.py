"""The arrays that the functions of the compiled stochastic solver share.

States are numbered as in `Graph`. A *component*, a largest set of states that can all reach each
other, is the range `first` to `last` (exclusive), and play leaves it only for states below `first`.
A strategy has one chance for each action of the graph. A *joint action* is one action by every
player.

A table of values has two columns for each of the n players. Column i is the payoff of player i.
Column n + i is its *size*, the expected absolute payoff, against which rounding is measured.
"""

from typing import NamedTuple

import numpy as np

TIE = 1e-12
"""Two payoffs are equal if they differ by less than this share of their size."""

BEFORE_REPLY, BEFORE_TIES, WALKED = range(3)
"""The rows of `Replies.spare`, which hold copies of a strategy while changes are tried."""

DIFFERENT = 1e-8
"""Two equilibria pay differently if a payoff differs by over this share of its size."""

MOST_REGRET, MOST_RELATIVE_REGRET = 1e-9, 1e-11
"""The most that a deviation may gain, and its most as a share of a size that exceeds 100."""

ENDLESS_COST, AS_ENDLESS = 1e250, 1e150
"""Stands for the sum of costs that never stop. Any cost above `AS_ENDLESS` has a part of it."""

PURE, MIXED, UNSOLVED = range(3)

UNKNOWN, UNIQUE, SEVERAL = range(3)
"""Whether the game has equilibria with other payoffs."""

EVALUATE, SEARCH, LOGIT, HASTY = range(4)
"""The methods: take the strategy as given, look for pure equilibria first, follow the logit path to
its end, or search with long steps for any equilibrium."""

POINT, COMPONENT, FOUND, UNTESTED, DEVIATED, STOP = range(6)
"""The items of `Replies.signals`.

The first two tell where the solver is. `FOUND` is the status of the last component's strategy
before its certificate, or -1 if it was not searched. `UNTESTED` tells that a best reply left tied
actions untested, and `DEVIATED` that `Tables.best` may differ from `Tables.values`. Another thread
sets `STOP` to end the work.
"""


class Plan(NamedTuple):
    """The order in which a game's components are solved, and what is to be done with them."""

    first_state: np.ndarray
    in_loop: np.ndarray
    least_discount: np.ndarray
    """By component: with a lower discount it is too large for the kernel. Above 1 it always is."""
    method: int
    follows: bool
    """Whether to compute the endings and the steps."""
    compares: bool
    """Whether to look for equilibria with other payoffs."""


class Game(NamedTuple):
    """A game's states and transitions, with its chances and payoffs at one parameter point."""

    first_action: np.ndarray
    first_joint: np.ndarray
    first_outcome: np.ndarray
    chosen: np.ndarray
    target: np.ndarray
    chance: np.ndarray
    reward: np.ndarray
    """Each player's reward for each joint action. It has no rows if the game has no rewards."""
    payoff: np.ndarray
    preference: np.ndarray
    discount: np.ndarray
    """Each player's discount. The kernel solves a loop only if they are equal."""


class Chain(NamedTuple):
    """The Markov chain that a fixed strategy makes of states that can all reach each other.

    All arrays but `exits` count those states from 0.
    """

    exits: np.ndarray
    """For each joint action, the payoffs gained by leaving the states being solved.

    They are weighted by their chances and include the action's rewards. The last column is the
    chance of leaving. Discounting counts as leaving with nothing.
    """
    matrix: np.ndarray
    """The factors of the transition matrix, with the pivots on the diagonal."""
    values: np.ndarray
    offsets: np.ndarray
    """Each state's expected payoffs minus the last state's, then bounds on those differences.

    Where play rarely leaves a loop, these keep the digits that `values` lose.
    """
    closed: np.ndarray
    """Marks one state in each set of states that play never leaves."""


class Replies(NamedTuple):
    """Working arrays for finding a player's best reply, by action or by state."""

    gain: np.ndarray
    """What a player gains by taking the action once."""
    size: np.ndarray
    """The magnitude of the terms summed for `gain`, against which its rounding is judged."""
    spare: np.ndarray
    """Three rows that hold copies of a strategy, so that a trial change can be undone."""
    staying: np.ndarray
    by_state: np.ndarray
    signals: np.ndarray


class Equations(NamedTuple):
    """The conditions that mixing players be indifferent, and their derivatives.

    Interchangeable actions are played evenly and form a class, named by its first action. A player
    who mixes in a state has one reference class there. Each other class has one unknown, the log of
    its odds against the reference, and one equation, for its gain over the reference.
    """

    unknowns: np.ndarray
    """For each unknown log odds: the two actions compared, their state and their player."""
    row: np.ndarray
    """For each action, its row in the linear system `system`, or -1 if it has none."""
    column: np.ndarray
    """For each action, the index of the unknown log odds that sets its chance, or -1 for none."""
    system: np.ndarray
    gains: np.ndarray
    """By equation: an action's payoff gain, that gain's magnitude, and the action's chance."""
    arrivals: np.ndarray
    """By equation and state: the chance that its action leads there, then the expected visits."""
    effects: np.ndarray
    """The derivative of each player's gain from one visit to a state, by each unknown log odds."""
    solved: np.ndarray
    """The solutions of the linear system, one row for each of two right-hand sides."""


class Path(NamedTuple):
    """A point on the curve of logit equilibria, which leads from even mixing to best replies."""

    classes: np.ndarray
    """For each action, the first action that is interchangeable with it, or -1 if dominated."""
    support: np.ndarray
    """A copy of `classes`, with -1 also for actions left out of the equilibrium being refined."""
    by_action: np.ndarray
    """Three rows by action: its prior weight, its logit, and the logit's rate of change."""
    by_unknown: np.ndarray
    """The current point of the logit curve, its tangent and the next point, as three rows.

    Each has the unknown log odds, and then the precision (how sharply players favour better
    actions).
    """
    scale: np.ndarray
    """For each player, the largest magnitude of a payoff in the states being solved."""
    longest_step: float
    tolerance: float
    """A step ends once a correction is below this share of its length."""
    first_precision: float
    """From this precision on, the point is polished now and then, to see if the end is near."""


class Tables(NamedTuple):
    """The strategy and the expected payoffs in every state of a game, at one parameter point."""

    strategy: np.ndarray
    trial: np.ndarray
    """Working memory for a second strategy."""
    reported: np.ndarray
    """The first equilibrium, kept for a caller who follows its play. A second takes `strategy`."""
    guess: np.ndarray
    """The strategy from which a search starts. It is NaN in a component without one."""
    values: np.ndarray
    best: np.ndarray
    """Each player's expected payoff by state, if that player alone switches to a best reply."""
    action_values: np.ndarray
    reached: np.ndarray
    """By state: first the chance that play enters its loop there, later the expected visits."""
    has_one: np.ndarray
    """By component: whether it is known to have no other pure equilibrium that pays otherwise."""


class Wanted(NamedTuple):
    """The states, actions and endings whose results the solver keeps for each parameter point."""

    states: np.ndarray
    actions: np.ndarray
    ending: np.ndarray
    """For each state, the column of `Answers.endings` that gets the chance of ending there."""


class Answers(NamedTuple):
    """The results of solving a stochastic game, with a row for each parameter point."""

    status: np.ndarray
    several: np.ndarray
    regret: np.ndarray
    steps: np.ndarray
    endless: np.ndarray
    endings: np.ndarray
    values: np.ndarray
    strategy: np.ndarray
    action_values: np.ndarray


class Work(NamedTuple):
    """All the arrays of the kernel, for the functions that need several kinds of them."""

    plan: Plan
    game: Game
    chain: Chain
    replies: Replies
    equations: Equations
    path: Path
    tables: Tables
    wanted: Wanted
    answers: Answers
