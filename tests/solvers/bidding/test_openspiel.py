"""Our strategies in OpenSpiel's Goofspiel, and its policies in our measures."""

import copy
import pickle
import random
import re

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import evaluate_bots, expected_game_score
from open_spiel.python.algorithms.exploitability import nash_conv
from open_spiel.python.bots.uniform_random import UniformRandomBot
from open_spiel.python.policy import UniformRandomPolicy

from gamesweep.openspiel import Agent, Bot, Policy
from gamesweep.solvers.bidding import (
    Position,
    best_reply,
    exploitability,
    match,
    optimal_policy,
    sampled_cost,
)
from gamesweep.solvers.errors import InputError, TooLargeError

FORMS = [pyspiel.load_game, pyspiel.load_game_as_turn_based]
RETURNS = {"win": "win_loss", "points": "point_difference"}


@pytest.mark.parametrize("order", ["random", "ascending", "descending"])
@pytest.mark.parametrize("returns", RETURNS.values())
def test_openspiel_finds_no_better_reply_to_our_policy(returns, order):
    rules = {"num_cards": 4, "points_order": order, "returns_type": returns}
    game = pyspiel.load_game_as_turn_based("goofspiel", rules)
    assert nash_conv(game, Policy(game)) < 1e-8


def test_nor_in_the_simultaneous_form():
    game = pyspiel.load_game("goofspiel", {"num_cards": 4, "points_order": "descending"})
    assert nash_conv(game, Policy(game)) < 1e-8 < 1 < nash_conv(game, UniformRandomPolicy(game))


@pytest.mark.parametrize("objective", RETURNS)
def test_openspiel_and_we_agree_on_how_far_random_bids_fall_short(objective):
    """Its NashConv adds up both players' gains, and its points are half our margin."""
    rules = {"num_cards": 4, "points_order": "ascending", "returns_type": RETURNS[objective]}
    game = pyspiel.load_game_as_turn_based("goofspiel", rules)
    theirs = nash_conv(game, UniformRandomPolicy(game))

    def uniform(position, prize):
        return dict.fromkeys(position.mine, 1 / len(position.mine))

    ours = exploitability(uniform, 4, objective=objective, ordering="ascending")
    assert theirs > 1
    assert theirs == pytest.approx(ours * (2 if objective == "win" else 1))


@pytest.fixture(scope="module")
def ten_cards():
    return optimal_policy(10, objective="points", tolerance=1e-3)


def shown_position(state, player):
    """From OpenSpiel's own account of the state, which our policy does not read."""

    def numbers(label):
        return [*map(int, re.search(f"{label}:(.*)", str(state))[1].split())]

    *played, prize = numbers("Point card sequence")
    points, hands = numbers("Points"), (numbers(f"P{p} hand") for p in (player, 1 - player))
    prizes = sorted({*range(1, 11)} - {*played})
    return Position(*hands, prizes, points[player] - points[1 - player]), prize


@pytest.mark.parametrize("load", FORMS)
def test_whole_games_of_ten_cards_are_read_rightly_and_won(load, ten_cards):
    game = load("goofspiel", {"num_cards": 10, "returns_type": "point_difference"})
    chance, margins = np.random.RandomState(0), []

    class Checked(Bot):
        def step_with_policy(self, state):
            mix, action = super().step_with_policy(state)
            expected = ten_cards(*shown_position(state, self.player_id()))
            assert dict(mix) == {bid - 1: weight for bid, weight in expected.items()}
            return mix, action

    for seed in range(30):
        seat = seed % 2
        bots = [Checked(game, seat, ten_cards, seed=seed), UniformRandomBot(1 - seat, chance)]
        returns = evaluate_bots.evaluate_bots(
            game.new_initial_state(), bots[::-1] if seat else bots, chance
        )
        margins.append(2 * returns[seat])
    assert np.mean(margins) > 4


def test_a_joint_action_given_as_one_number_is_read_too():
    game = pyspiel.load_game("goofspiel", {"num_cards": 4, "points_order": "ascending"})
    flat, apart, policy = game.new_initial_state(), game.new_initial_state(), Policy(game)
    flat.apply_action(1 + 4 * 2)
    apart.apply_actions([1, 2])
    assert str(flat) == str(apart)
    assert policy.action_probabilities(flat, 1) == policy.action_probabilities(apart, 1)


@pytest.mark.parametrize("load", FORMS)
@pytest.mark.parametrize(
    "rule", [{"imp_info": True}, {"players": 3}, {"num_turns": 2}, {"returns_type": "total_points"}]
)
def test_another_game_is_refused_by_its_parameter(load, rule):
    with pytest.raises(InputError, match=next(iter(rule))):
        Policy(load("goofspiel", {"num_cards": 3, **rule}))


def test_a_policy_of_another_game_is_refused():
    with pytest.raises(InputError, match="another game: give one of 3 cards"):
        Policy(pyspiel.load_game("goofspiel", {"num_cards": 3}), optimal_policy(4))
    with pytest.raises(InputError, match="not the bidding game"):
        Policy(pyspiel.load_game("kuhn_poker"))


class Forgetless(policies.Policy):
    """Its mix depends on the player and on all of the information state, including the history."""

    def action_probabilities(self, state, player_id=None):
        player = state.current_player() if player_id is None else player_id
        chance = random.Random(f"{player} {state.information_state_string(player)}")
        weights = {action: chance.random() ** 3 for action in state.legal_actions(player)}
        return {action: weight / sum(weights.values()) for action, weight in weights.items()}


@pytest.mark.parametrize(
    ("load", "order", "returns"),
    [
        (pyspiel.load_game_as_turn_based, "random", "win_loss"),
        (pyspiel.load_game_as_turn_based, "descending", "point_difference"),
        (pyspiel.load_game, "ascending", "win_loss"),
    ],
)
def test_we_measure_a_policy_that_remembers_the_history_as_openspiel_does(load, order, returns):
    game = load("goofspiel", {"num_cards": 4, "points_order": order, "returns_type": returns})
    policy, unit = Forgetless(game, [0, 1]), 2 if returns == "point_difference" else 1
    gains = unit * nash_conv(game, policy, return_only_nash_conv=False).player_improvements
    both = policy if load is pyspiel.load_game else [policy, policy]
    value = unit * expected_game_score.policy_value(game.new_initial_state(), both)[0]
    played = match(policy, policy)
    assert (played.margin if unit == 2 else played.win - played.loss) == pytest.approx(value)
    assert exploitability(policy) == pytest.approx(gains.mean())
    assert exploitability(policy, 4, player=1) == pytest.approx(gains[0] + value)
    reply = best_reply(policy)
    assert reply.exploitability == pytest.approx(gains[1] - value)
    played = match(policy, reply)
    assert (-played.margin if unit == 2 else played.loss - played.win) == pytest.approx(reply.value)


def test_a_reply_to_an_openspiel_policy_plays_in_openspiel_and_lists_its_weaknesses():
    rules = {"num_cards": 4, "points_order": "descending"}
    game = pyspiel.load_game_as_turn_based("goofspiel", rules)
    policy = Forgetless(game, [0, 1])
    reply = best_reply(policy)
    both = [policy, Policy(game, strategy=reply)]
    returns = expected_game_score.policy_value(game.new_initial_state(), both)
    assert returns[1] == pytest.approx(reply.value)
    later = next(each for each in reply.worst_positions() if each.history)
    assert later.history[0][0] == 4
    mine, theirs, prizes, lead, _ = vars(later.position).values()
    seen, history = Position(theirs, mine, prizes, -lead), [(p, b, a) for p, a, b in later.history]
    assert reply(seen, later.prize, history)[later.reply] == 1
    with pytest.raises(InputError, match="give history"):
        reply(seen, later.prize)
    cost = sampled_cost(policy, optimal_policy(4, ordering="descending"), games=500)
    exact = match(policy, "optimal")
    assert cost.low < exact.loss - exact.win < cost.high


def test_a_policy_of_openspiels_compiled_solver_is_measured_as_it_measures_it():
    game = pyspiel.load_game_as_turn_based("goofspiel", {"num_cards": 3})
    solver = pyspiel.CFRSolver(game)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert exploitability(policy, 3) == pytest.approx(pyspiel.exploitability(game, policy))
    assert exploitability(policy, 3) > 0.01


def test_an_openspiel_policy_that_cannot_be_measured_is_refused_with_the_cure():
    game = pyspiel.load_game("goofspiel", {"num_cards": 3})
    with pytest.raises(InputError, match="plays 3 cards"):
        exploitability(UniformRandomPolicy(game), 4)
    with pytest.raises(InputError, match="RLAgentPolicy"):
        match(Agent(game, 0), "random", 3)
    with pytest.raises(TooLargeError, match="sampled_cost"):
        exploitability(UniformRandomPolicy(pyspiel.load_game("goofspiel", {"num_cards": 8})))


@pytest.mark.parametrize("load", FORMS)
@pytest.mark.parametrize("observation", rl_environment.ObservationType)
@pytest.mark.parametrize(
    "rules",
    [
        {"num_cards": 2},
        {"num_cards": 6},
        {"num_cards": 5, "points_order": "descending", "egocentric": True},
    ],
)
def test_an_agent_reads_from_a_time_step_what_the_policy_reads_from_the_state(
    load, observation, rules
):
    from tests.solvers.bidding.test_measures import whimsical

    game = load("goofspiel", rules)
    env, policy = (
        rl_environment.Environment(game, observation_type=observation),
        Policy(game, strategy=whimsical),
    )
    env.seed(0)
    agents = [Agent(env, seat, strategy=whimsical, seed=seat) for seat in (0, 1)]
    for _ in range(6):
        step = env.reset()
        while not step.last():
            outputs = {agent.player_id: out for agent in agents if (out := agent.step(step))}
            for seat, out in outputs.items():
                mix = policy.action_probabilities(env.get_state, seat)
                assert out.probs.tolist() == [mix.get(a, 0) for a in range(rules["num_cards"])]
                assert mix[out.action] > 0
            step = env.step([out.action for out in outputs.values()])
        assert [agent.step(step) for agent in agents] == [None, None]


@pytest.mark.parametrize("load", FORMS)
def test_the_table_of_the_optimal_policy_is_optimal_for_both_players(load):
    game = load("goofspiel", {"num_cards": 4, "points_order": "ascending"})
    assert nash_conv(game, copy.copy(Policy(game).to_tabular())) < 1e-8


@pytest.mark.parametrize("load", FORMS)
@pytest.mark.parametrize("cards", [4, 6], ids=["in fractions", "in floats"])
def test_a_policy_a_bot_and_an_agent_can_be_pickled(load, cards):
    game = load("goofspiel", {"num_cards": cards, "points_order": "descending"})
    state, policy = game.new_initial_state(), Policy(game)
    step = rl_environment.Environment(game).reset()
    originals = policy, Bot(game, 0, policy.optimal, seed=1), Agent(game, 0, policy.optimal, seed=1)
    expected = policy.action_probabilities(state, 0)
    copies = pickle.loads(pickle.dumps(originals))
    assert copies[0].action_probabilities(state, 0) == expected
    for _ in range(20):
        assert copies[1].step(state) == originals[1].step(state)
        assert copies[2].step(step).action == originals[2].step(step).action


def test_a_bot_that_is_given_a_time_step_points_to_the_agent():
    game = pyspiel.load_game("goofspiel", {"num_cards": 3})
    with pytest.raises(InputError, match=r"use gamesweep\.openspiel\.Agent"):
        Bot(game, 0).step(rl_environment.Environment(game).reset())


def test_a_table_that_cannot_tell_the_players_apart_is_refused():
    simultaneous = pyspiel.load_game("goofspiel", {"num_cards": 3})
    with pytest.raises(InputError, match="load_game_as_turn_based"):
        exploitability(policies.TabularPolicy(simultaneous))
    turns = pyspiel.convert_to_turn_based(simultaneous)
    assert exploitability(policies.TabularPolicy(turns)) == pytest.approx(2 / 3)
