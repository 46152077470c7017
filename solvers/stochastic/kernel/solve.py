"""Find and certify an equilibrium of a stochastic game at each of many parameter points."""

import numpy as np

from gamesweep.solvers.jit import helper, interpretable, kernel, subroutine
from gamesweep.solvers.stochastic.kernel.actions import weigh_actions
from gamesweep.solvers.stochastic.kernel.arrays import (
    AS_ENDLESS,
    COMPONENT,
    DEVIATED,
    DIFFERENT,
    EVALUATE,
    FOUND,
    LOGIT,
    MIXED,
    MOST_REGRET,
    MOST_RELATIVE_REGRET,
    POINT,
    PURE,
    SEVERAL,
    STOP,
    UNIQUE,
    UNKNOWN,
    UNSOLVED,
    UNTESTED,
    Plan,
    Work,
)
from gamesweep.solvers.stochastic.kernel.chain import (
    action_range,
    collect_exits,
    copy,
    evaluate,
    has_one_discount,
)
from gamesweep.solvers.stochastic.kernel.logit import mix
from gamesweep.solvers.stochastic.kernel.newton import polish
from gamesweep.solvers.stochastic.kernel.others import find_other, is_unique
from gamesweep.solvers.stochastic.kernel.pure import search_loop, search_state, settle, start_from
from gamesweep.solvers.stochastic.kernel.reference import by_reference
from gamesweep.solvers.stochastic.kernel.replies import improve, is_equilibrium
from gamesweep.solvers.stochastic.kernel.results import follow, keep

_FEW_STRATEGIES, _LAST_RESORT_STRATEGIES = 1024.0, 100_000.0
"""How many pure strategies of a loop are tried one by one, before mixing and if that fails."""
_ROUNDING = 1e-14
"""When an equilibrium is certified, every gain above this share of the payoff is counted."""
_SPARE_OUTCOMES = 200


@interpretable
@kernel
def solve_points(points: np.ndarray, numbers: np.ndarray, work: Work) -> None:
    """Solve the game once for each row of `points`, which holds its chances and payoffs.

    Each row is copied to `numbers`, of which the arrays in `work.game` are views. Play starts from
    `wanted.states[0]`. The work begins at the point and component in `replies.signals`, and returns
    with them at the first component that it cannot solve.
    """
    _solve_points(points, numbers, by_reference(work))


@subroutine
def _solve_points(points: np.ndarray, numbers: np.ndarray, work: Work) -> None:
    """Solve each point, and then look for a second equilibrium.

    To find a second equilibrium, one component's is replaced by another, and the components before
    it are solved again. Those that play reaches are tried first, from the start on, until about as
    much has been solved again as the game has.
    """
    plan, game, answers = work.plan, work.game, work.answers
    signals, components = work.replies.signals, len(plan.first_state) - 1
    for point in range(signals[POINT], len(points)):
        begin = signals[COMPONENT]
        if begin == 0:
            copy(points[point], numbers, range(len(numbers)))
            answers.status[point], answers.regret[point], signals[DEVIATED] = PURE, 0.0, False
            answers.several[point] = UNIQUE if plan.compares else UNKNOWN
        replaced, turn, budget = -1, 0, len(game.target) + _SPARE_OUTCOMES
        while True:
            status = PURE
            for component in range(begin, components):
                signals[COMPONENT] = component
                method = EVALUATE if component == replaced else plan.method
                proves = answers.several[point] == UNIQUE
                status, regret, unique = _solve_component(work, component, method, proves)
                if status == UNSOLVED:
                    break
                if replaced < 0:
                    answers.status[point] = max(answers.status[point], status)
                    answers.regret[point] = max(answers.regret[point], regret)
                    answers.several[point] = UNIQUE if unique else UNKNOWN
            if status == UNSOLVED and replaced < 0:
                return
            if replaced < 0:
                keep(work, point)
                follow(work, point)
                copy(points[point], numbers, range(len(numbers) - len(game.discount), len(numbers)))
            elif status != UNSOLVED and _differs(work, point):
                answers.several[point] = SEVERAL
            is_open = plan.compares and answers.several[point] == UNKNOWN
            if status == UNSOLVED or not is_open or budget <= 0:
                break
            turn = _replace_one(work, turn) + 1
            if turn == 0:
                break
            begin = replaced = components - 1 - (turn - 1) % components
            budget -= (
                len(game.target) - game.first_outcome[game.first_joint[plan.first_state[begin]]]
            )
        signals[POINT], signals[COMPONENT] = point + 1, 0


@helper
def _differs(work: Work, point: int) -> bool:
    values, answers = work.tables.values[work.wanted.states[0]], work.answers
    players, differs = len(values) // 2, False
    for player in range(players):
        change = abs(values[player] - answers.values[point, 0, player])
        differs |= change > DIFFERENT * values[players + player]
    return differs


@helper
def _replace_one(work: Work, begin: int) -> int:
    """Give a component another equilibrium, and return the turn at which it came up, or -1.

    Each component has two turns, from the start on. It is tried at the first if play reaches it.
    """
    plan, game, tables = work.plan, work.game, work.tables
    components, one = len(plan.first_state) - 1, np.int64(1)
    for turn in range(begin, 2 * components):
        component = components - 1 - turn % components
        first, last = plan.first_state[component], plan.first_state[component + 1]
        if tables.has_one[component] or not _fits(plan, game.discount, component):
            continue
        is_reached = False
        for state in range(first, last):
            is_reached |= tables.reached[state] > 0
        if is_reached == (turn < components) and not work.replies.signals[STOP]:
            # The certificate and `follow` have overwritten the exits with up to one deviator.
            collect_exits(game, work.chain.exits, first, last, tables.values, tables.strategy, one)
            if find_other(work, first, last):
                copy(tables.trial, tables.strategy, action_range(game.first_action, first, last))
                return turn
    return -1


@helper
def _fits(plan: Plan, discount: np.ndarray, component: int) -> bool:
    is_alike = has_one_discount(discount) or not plan.in_loop[plan.first_state[component]]
    return is_alike and discount[0] >= plan.least_discount[component]


@helper
def _solve_component(
    work: Work, component: int, method: int, proves: bool
) -> tuple[int, float, bool]:
    """Return a component's status, its regret, and whether its values were proved unique."""
    plan, game, tables = work.plan, work.game, work.tables
    first, last = plan.first_state[component], plan.first_state[component + 1]
    players, signals, strategy = game.chosen.shape[1], work.replies.signals, tables.strategy
    signals[FOUND], tables.has_one[component] = -1, False
    if game.first_joint[first] == game.first_joint[last]:
        for column in range(2 * players):
            payoff = game.payoff[first, column % players]
            payoff = payoff if column < players else abs(payoff)
            tables.values[first, column] = tables.best[first, column] = payoff
        tables.has_one[component] = True
        return PURE, 0.0, proves
    if signals[STOP] or not _fits(plan, game.discount, component):
        return UNSOLVED, 0.0, False
    if method == plan.method:  # A component that has just been replaced has its exits.
        collect_exits(game, work.chain.exits, first, last, tables.values, strategy, players)
    status = PURE
    if method != EVALUATE:
        status, count = _search(work, first, last, method)
        tables.has_one[component] = count <= 1
    signals[FOUND] = status
    if status == UNSOLVED:
        return UNSOLVED, 0.0, False
    _record(work, first, last)
    is_forced = game.first_joint[last] - game.first_joint[first] == last - first
    unique = proves and (is_forced or is_unique(work, first, last))
    tables.has_one[component] |= unique or is_forced
    signals[UNTESTED] = False
    regret, certified = _certify(work, first, last)
    if signals[UNTESTED] or not (certified or plan.method == EVALUATE):
        status = UNSOLVED
    return status, regret, unique


@subroutine
def _search(work: Work, first: int, last: int, method: int) -> tuple[int, int]:
    """Search the states `first` to `last - 1` for an equilibrium, and store it in `tables`.

    Return its status, and the number of pure equilibria, which is 2 if they were not counted.
    """
    game, tables = work.game, work.tables
    strategy, guess = tables.strategy, tables.guess
    actions, count = action_range(game.first_action, first, last), 2
    has_guess = guess[game.first_action[first, 0]] >= 0
    if method != LOGIT and has_guess:
        for action in actions:
            strategy[action] = guess[action]
            work.path.support[action] = action if guess[action] > 0 else -1
        mixes = polish(work, first, last, strategy, work.path.support)
        if mixes >= 0 and is_equilibrium(work, first, last, strategy):
            return MIXED if mixes else PURE, count
    for attempt in range(0 if method == LOGIT else 1 if has_guess or last - first == 1 else 3):
        # The last attempt drops the tie rule, by which an indifferent player can unsettle others.
        by_tie_rule, trial = attempt < 2 and not has_guess, tables.trial
        if has_guess:
            copy(guess, trial, actions)
        elif last - first > 1:
            start_from(game, first, last, trial, 1.0 if attempt == 1 else -1.0)
        else:
            count, draws = search_state(game, work.chain.exits, first, strategy)
            if not draws:
                break
            copy(strategy, trial, actions)
        if settle(work, first, last, trial, by_tie_rule):
            status = PURE
            for action in actions:
                strategy[action] = trial[action]
                status = MIXED if has_guess and 0 < trial[action] < 1 else status
            return status, count
    tries_all = method != LOGIT and not has_guess
    if tries_all and last - first == 1 and count:
        return PURE, count
    for most in (_FEW_STRATEGIES, _LAST_RESORT_STRATEGIES):
        if tries_all and search_loop(work, first, last, strategy, most):
            return PURE, count
        if most == _FEW_STRATEGIES:
            status = mix(work, first, last, strategy, guess, method == LOGIT)
            if status != UNSOLVED:
                return status, count
    return UNSOLVED, count


@helper
def _record(work: Work, first: int, last: int) -> None:
    """Store the expected payoffs of the states `first` to `last - 1`, and of their actions."""
    game, values, tables = work.game, work.chain.values, work.tables
    players = game.chosen.shape[1]
    evaluate(work, first, last, tables.strategy)
    for player in range(players):
        weigh_actions(work, first, last, tables.strategy, player)
        for state in range(first, last):
            value = tables.values[state, player] = values[state - first, player]
            tables.values[state, players + player] = values[state - first, players + player]
            low, high = game.first_action[state, player], game.first_action[state, player + 1]
            for action in range(low, high):
                tables.action_values[action] = value + work.replies.gain[action]


@helper
def _certify(work: Work, first: int, last: int) -> tuple[float, bool]:
    """Return the most that a player can gain by deviating, and whether that is negligible.

    Play starts in any of the states `first` to `last - 1`, and the player replies best there and in
    all states that follow. `chain` and `replies` must hold the strategy's values and gains.
    """
    game, chain, tables = work.game, work.chain, work.tables
    players, regret, certified = game.chosen.shape[1], 0.0, True
    stale = work.replies.signals[DEVIATED] != 0
    if stale:
        collect_exits(game, chain.exits, first, last, tables.best, tables.strategy, np.int64(1))
    for player in range(players):
        if stale or player == 0:
            copy(tables.strategy, tables.trial, action_range(game.first_action, first, last))
        if stale:
            evaluate(work, first, last, tables.trial)
        rounds = improve(work, first, last, tables.trial, player, _ROUNDING, not stale)
        stale = rounds != 0
        work.replies.signals[DEVIATED] |= stale
        for state in range(first, last):
            best = tables.best[state, player] = chain.values[state - first, player]
            tables.best[state, players + player] = chain.values[state - first, players + player]
            gain = best - tables.values[state, player] if rounds >= 0 else np.inf
            size = tables.values[state, players + player]
            certified &= gain <= max(MOST_REGRET, MOST_RELATIVE_REGRET * size)
            certified &= size < AS_ENDLESS or not len(game.reward)
            regret = max(regret, gain)
    return regret, certified
