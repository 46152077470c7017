"""Reading OpenSpiel's Goofspiel: its parameters, its states, and its policies as strategies.

OpenSpiel's action for a card is the card's value minus one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gamesweep.solvers.bidding.batches.positions import Positions
from gamesweep.solvers.bidding.game import Game, read_game
from gamesweep.solvers.bidding.game.rules import Position
from gamesweep.solvers.bidding.strategies.base import History, Rounds
from gamesweep.solvers.bidding.strategies.user import UserStrategy
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import quoted

_OBJECTIVES = {"win_loss": "win", "point_difference": "points"}


def is_openspiel_policy(policy: object) -> bool:
    return hasattr(policy, "action_probabilities")


def keywords_of_game(game: Any) -> dict[str, Any]:
    """Return the keyword arguments that describe an OpenSpiel game, if it is the bidding game."""
    import pyspiel

    if not isinstance(game, pyspiel.Game):
        raise InputError(
            f'{quoted(game)} is not an OpenSpiel game: give pyspiel.load_game("goofspiel")'
        )
    name, given = game.get_type().short_name, game.get_parameters()
    if name == "turn_based_simultaneous_game":
        name = given["game"].pop("name")
        given = pyspiel.load_game(name, given["game"]).get_parameters()
    if name != "goofspiel":
        raise InputError(f"{name} is not the bidding game: load goofspiel")
    supported: dict[str, list[Any]] = {
        "players": [2],
        "imp_info": [False],
        "num_turns": [-1, given["num_cards"]],
        "returns_type": [*_OBJECTIVES],
    }
    for key, values in supported.items():
        if given[key] not in values:
            raise InputError(
                f"Goofspiel with {key}={given[key]} is another game than the one solved here: "
                f"set it to {' or '.join(map(str, values))}"
            )
    return {
        "cards": given["num_cards"],
        "objective": _OBJECTIVES[given["returns_type"]],
        "ordering": "shuffled" if given["points_order"] == "random" else given["points_order"],
    }


def read_state(game: Game, state: Any, player: int) -> tuple[Position, int, Rounds]:
    """Return a player's position, the prize turned up and the earlier rounds of an OpenSpiel state.

    In the turn-based form, a bid that the other player has not yet answered is left out.
    """
    import pyspiel

    position, history = game.start, state.full_history()
    mine, theirs, dealt = (
        [move.action + 1 for move in history if move.player == who]
        for who in (player, 1 - player, int(pyspiel.PlayerId.CHANCE))
    )
    prizes = position.prizes if game.rules.face_up else dealt
    rounds = tuple(zip(prizes, mine, theirs, strict=False))
    for played in rounds:
        position = position.after(*played, game.rules)
    return position, prizes[len(rounds)], rounds


def read_tensor(game: Game, spiel_game: Any, tensor: np.ndarray) -> tuple[Position, int]:
    """Return the position and the prize turned up that a player's OpenSpiel tensor describes.

        information state:  points of both, prizes turned up so far, hands of both
        observation:        upcard, prizes to come, points of both, hands of both

    All parts are one-hot, with the player before the rival. The turn-based form adds four entries
    at the start.
    """
    cards, sizes = (
        game.cards,
        (
            spiel_game.observation_tensor_size(),
            spiel_game.information_state_tensor_size(),
        ),
    )
    if len(tensor) not in sizes:
        raise InputError("the time step is of another game: give the agent its environment's game")
    parts = tensor if is_simultaneous(spiel_game) else tensor[4:]
    parts, hands = parts[: -2 * cards], parts[-2 * cards :].reshape(2, cards)
    mine, theirs = (tuple((np.flatnonzero(hand) + 1).tolist()) for hand in hands)
    # With two cards both kinds of tensor have the same size.
    if len(tensor) == sizes[0] and parts[: 2 * cards].sum() == len(mine):
        (upcard, to_come), points = parts[: 2 * cards].reshape(2, cards), parts[2 * cards :]
    else:
        points, turned_up = parts[: -(cards**2)], parts[-(cards**2) :].reshape(cards, cards)
        upcard, to_come = turned_up[cards - len(mine)], 1 - turned_up.sum(axis=0)
    my_points, their_points = points.reshape(2, -1).argmax(axis=1).tolist()
    prizes = tuple(prize for prize in game.start.prizes if upcard[prize - 1] or to_come[prize - 1])
    return Position(mine, theirs, prizes, my_points - their_points), int(upcard.argmax()) + 1


def _turn_based_form(game: Game) -> Any:
    import pyspiel

    prizes = game.start.prizes
    order = "ascending" if prizes[0] < prizes[-1] else "descending"
    parameters = {
        "num_cards": game.cards,
        "points_order": order if game.rules.face_up else "random",
    }
    return pyspiel.load_game_as_turn_based("goofspiel", parameters)


def is_simultaneous(game: Any) -> bool:
    return bool(game.get_type().dynamics.name == "SIMULTANEOUS")


def _shares_rows_between_players(policy: Any) -> bool:
    """Return whether a policy is OpenSpiel's own table, which is keyed without the player."""
    from open_spiel.python.policy import TabularPolicy

    return type(policy) is TabularPolicy


class OpenSpielStrategy(UserStrategy):
    """A bidding strategy that asks an OpenSpiel policy for the bids of one of its players.

    OpenSpiel's information states include the order of the earlier prizes and who took each. So a
    position does not determine the bid, and each state is rebuilt by replaying its history.
    """

    needs_history = True

    def __init__(self, game: Game, policy: Any, player: int) -> None:
        super().__init__(game, policy, batch=False)
        self.work, self._player = 150, player
        # A policy from OpenSpiel's C++ side does not hold its game. Its solvers need turns.
        self._is_python = hasattr(policy, "game")
        self._spiel_game = policy.game if self._is_python else _turn_based_form(game)
        keywords = keywords_of_game(self._spiel_game)
        if is_simultaneous(self._spiel_game) and _shares_rows_between_players(policy):
            raise InputError(
                "OpenSpiel's TabularPolicy mixes up the players of the simultaneous form, whose "
                "information states are the same: load the game with load_game_as_turn_based"
            )
        own = read_game(**keywords | {"objective": game.rules.objective})
        if (own.rules, own.start) != (game.rules, game.start):
            raise InputError(
                f"the OpenSpiel policy plays {keywords['cards']} cards with the ordering "
                f"{keywords['ordering']}, ties discarded and no head start: give these rules, "
                "or leave the rules out"
            )

    def _ask_each(self, positions: Positions, history: History) -> Iterator[dict[int, float]]:
        assert history is not None
        policy: Any = self.policy
        by_player = history[..., [0, 2, 1]] if self._player else history
        for rounds, prize in zip((by_player - 1).tolist(), positions.prize.tolist(), strict=True):
            state = self._replay(self._spiel_game.new_initial_state(), rounds, prize - 1)
            arguments = (state, self._player) if self._is_python else (state,)
            mix = policy.action_probabilities(*arguments)
            yield {action + 1: float(weight) for action, weight in mix.items()}

    def _replay(self, state: Any, rounds: list[list[int]], upcard: int) -> Any:
        for prize, *bids in rounds:
            if state.is_chance_node():
                state.apply_action(prize)
            if state.is_simultaneous_node():
                state.apply_actions(bids)
            else:
                for bid in bids:
                    state.apply_action(bid)
        if state.is_chance_node():
            state.apply_action(upcard)
        if self._player and not state.is_simultaneous_node():
            # In the turn-based form, player 0 has already bid. Player 1 cannot see which card.
            state.apply_action(state.legal_actions()[0])
        return state
