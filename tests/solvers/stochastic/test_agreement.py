"""The engine against other solvers, and against the project's own."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from examples.goofspiel import Goofspiel
from gamesweep.solvers import bidding, matrix, stochastic, truel
from tests.solvers.stochastic import games, peers


def actions_of(solution, state="start"):
    return tuple(action for mix in solution.strategy(state) for action in mix)


@pytest.mark.parametrize(("key", "pure"), peers.GAMBIT_PURE.items())
def test_the_pure_equilibria_are_gambits(key, pure):
    game = games.random_one_shot(*key)
    assert list(map(actions_of, stochastic.equilibria(game))) == pure
    solution = stochastic.solve(game)
    assert (solution.status, solution.several, actions_of(solution)) == ("pure", True, pure[0])


@pytest.mark.parametrize(("key", "mixes"), peers.GAMBIT_LOGIT.items())
def test_a_mixed_equilibrium_is_gambits(key, mixes):
    solution = stochastic.solve(games.random_one_shot(*key))
    assert (solution.status, solution.exact) == ("mixed", False)
    for ours, theirs in zip(solution.strategy("start"), mixes, strict=True):
        assert ours == pytest.approx({k: x for k, x in enumerate(theirs) if x}, abs=1e-6)


@pytest.mark.parametrize(("key", "payoffs"), peers.SGAMESOLVER_SAME.items())
def test_a_discounted_game_has_sgamesolvers_payoffs(key, payoffs):
    solution = stochastic.solve(games.RandomDiscounted(*key))
    assert solution.status == "mixed"
    assert solution.payoffs == pytest.approx(payoffs, abs=2e-4)


@pytest.mark.parametrize(("key", "answer"), peers.SGAMESOLVER_OTHER.items())
def test_another_equilibrium_of_sgamesolver_passes_the_certificate(key, answer):
    payoffs, mixes = answer
    strategy = {
        state: [dict(enumerate(np.array(mix) / sum(mix))) for mix in own]
        for state, own in enumerate(mixes)
    }
    play = stochastic.evaluate(games.RandomDiscounted(*key), strategy)
    assert play.regret < 1e-4
    assert play.payoffs == pytest.approx(payoffs, abs=2e-4)


@pytest.mark.parametrize("seed", range(20))
def test_a_degenerate_matrix_game_has_its_value_to_full_precision(seed):
    payoffs = np.random.default_rng(seed).integers(-2, 3, (5, 6))
    game = games.one_shot({joint: [x, -x] for joint, x in np.ndenumerate(payoffs)})
    value = matrix.solve(payoffs.tolist()).value
    assert float(stochastic.solve(game).payoffs[0]) == pytest.approx(float(value), abs=1e-14)


@pytest.mark.parametrize("x", list(itertools.permutations(["1/5", "1/3", "3/5", "1"], 3)))
def test_the_truel_has_the_exact_solvers_fractions(x):
    solution = stochastic.solve(games.Truel(*map(Fraction, x)))
    assert (solution.payoffs, solution.regret) == (tuple(truel.solve(x).wins), 0)


class ShuffledGoofspiel:
    """Two bid for points. A state is their hands, the hidden prizes, and the prize on the table."""

    players = 2

    def __init__(self, cards):
        deck = frozenset(range(1, cards + 1))
        self.start = deck, deck, deck, None

    def actions(self, state):
        if state[0]:
            return [sorted(hand) if state[3] else () for hand in state[:2]]

    def outcomes(self, state, bids):
        mine, yours, hidden, prize = state
        if prize:
            return [(1, (mine - {bids[0]}, yours - {bids[1]}, hidden, None))]
        return [(1 / len(hidden), (mine, yours, hidden - {card}, card)) for card in sorted(hidden)]

    def rewards(self, state, bids):
        won = state[3] * np.sign(bids[0] - bids[1]) if state[3] else 0
        return [won, -won]

    def payoffs(self, state):
        return [0, 0]


def test_a_bidding_game_has_the_bidding_solvers_payoffs():
    game, known = ShuffledGoofspiel(4), bidding.solve(4, objective="points")
    solution, deck = stochastic.solve(game), game.start[0]
    for prize, mine, yours in itertools.product(deck, repeat=3):
        later = solution.values((deck - {mine}, deck - {yours}, deck - {prize}, None))[0]
        expected = float(known.upcards[prize - 1].payoffs[mine - 1][yours - 1])
        assert prize * np.sign(mine - yours) + later == pytest.approx(expected, abs=1e-13)


def exactly(solution):
    """The solution's strategy, with each float taken as the fraction that it is."""
    return lambda state: [
        {action: Fraction(x) / sum(map(Fraction, mix.values())) for action, x in mix.items()}
        for mix in solution.strategy(state)
    ]


# At the listed seeds, the path tempts the solver with a strategy that has chances near 1e-15.
@pytest.mark.parametrize("seed", [*range(60), 294, 373, 569, 632, 767])
def test_what_floats_certify_in_loops_holds_in_fractions(seed):
    game = games.random_loops(seed, players=2 + seed % 2, states=2 + seed % 3)
    solution = stochastic.solve(game, exact=False)
    if solution.status == "unsolved":
        assert stochastic.equilibria(game) == []
    else:
        play = stochastic.evaluate(game, exactly(solution), exact=True)
        assert play.regret < 1e-12
        assert solution.payoffs == pytest.approx(play.payoffs, abs=1e-13)

    def last_actions(state):
        return [actions[-1] if actions else None for actions in game.actions(state)]

    floats, exact = (stochastic.evaluate(game, last_actions, exact=x) for x in (False, True))
    for result in ("payoffs", "regret", "steps", "endings", "endless"):
        assert getattr(floats, result) == pytest.approx(getattr(exact, result), abs=1e-12)
    for state in floats.states:
        for one, other in zip(floats.action_values(state), exact.action_values(state), strict=True):
            assert one == pytest.approx(other, abs=1e-12)


@pytest.mark.parametrize(
    "game",
    [games.Truel(0.3, 0.8, 0.5), games.RandomDiscounted(2, (2, 2), 8), Goofspiel(2, 3)],
    ids=["loops", "discounted rewards", "mixing"],
)
def test_simulated_plays_agree_with_the_solution(game):
    solution = stochastic.solve(game)
    played = stochastic.simulate(game, solution.strategy, 600, max_steps=150)
    for mean, error, payoff in zip(played.payoffs, played.errors, solution.payoffs, strict=True):
        assert abs(mean - payoff) < 4 * error < 0.15 * max(solution.payoffs) + 0.05
    assert played.steps == pytest.approx(solution.steps, rel=0.1)
    assert played.endings == pytest.approx(solution.endings, abs=0.07)
