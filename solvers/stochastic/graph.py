"""Explore a game's states once, and lay them out as flat arrays in the order of solving.

A *component* is a largest set of states that can all reach each other: one state, or a loop. States
are numbered so that each component is a range, and play moves on only to lower components.

A player who does not move in a state has one action there, None, so that a *joint action* always
has an action of every player. Ended states have neither.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamesweep.solvers.errors import TooLargeError
from gamesweep.solvers.progress import Progress
from gamesweep.solvers.stochastic.game import Menu, Reader, hashable_state, joint_actions, show

MAX_STATES = 1_000_000
_OUTCOMES_PER_STATE = 10
_MOST_STATE_TEXT = 500_000_000
"""A limit on the printed length of all states together, for states that grow without end."""


class Numbers(NamedTuple):
    """A game's chances, rewards, payoffs, preferences and discount, as views of one flat array.

    Any leading axes run over the parameter points.
    """

    chance: np.ndarray
    """The chance of each outcome of each joint action (one action by every player)."""
    reward: np.ndarray
    """Each player's reward for each joint action. It has no rows if the game has no rewards."""
    payoff: np.ndarray
    """The final payoff by state and player. 0 where play can neither end nor circle for ever."""
    preference: np.ndarray
    """A number for each action. Of equally good actions, those with the lowest are played."""
    discount: np.ndarray
    """Each player's discount."""


class Graph(NamedTuple):
    """A game's states, actions and transitions, as flat arrays of indices without the chances.

    An array `first_x` holds offsets: item k owns the x from `first_x[k]` up to `first_x[k + 1]`.
    """

    first_state: np.ndarray
    """The first state of each component (a largest set of states that all reach each other)."""
    first_action: np.ndarray
    """The index of each player's first action, by state. A last column ends the state's actions."""
    first_joint: np.ndarray
    """The index of the first joint action (one action by every player) of each state."""
    first_outcome: np.ndarray
    """The index of the first outcome of each joint action (one action by every player)."""
    chosen: np.ndarray
    """The index of the action that each player takes in each joint action."""
    target: np.ndarray
    """The state that each outcome leads to, in descending order within one joint action."""
    in_loop: np.ndarray
    """Whether play can come back to each state."""
    has_rewards: bool

    @property
    def players(self) -> int:
        return self.chosen.shape[1]

    @property
    def action_count(self) -> int:
        return int(self.first_action[-1, -1])

    @property
    def ended(self) -> np.ndarray:
        return np.diff(self.first_joint) == 0

    @property
    def number_count(self) -> int:
        rows = len(self.chosen) * self.has_rewards + len(self.in_loop) + 1
        return len(self.target) + rows * self.players + self.action_count

    def split(self, numbers: np.ndarray) -> Numbers:
        joints, states = len(self.chosen) * self.has_rewards, len(self.in_loop)
        sizes = len(self.target), joints * self.players, states * self.players, self.action_count
        chance, reward, payoff, preference, discount = np.split(numbers, np.cumsum(sizes), axis=-1)
        reward = reward.reshape(*numbers.shape[:-1], joints, self.players)
        payoff = payoff.reshape(*numbers.shape[:-1], states, self.players)
        return Numbers(chance, reward, payoff, preference, discount)


@dataclass(frozen=True)
class Explored:
    """A game's state graph, with the states, actions and numbers as its rules returned them."""

    graph: Graph
    numbers: np.ndarray
    """The game's chances, payoffs and other numbers, unconverted, in the order of `Numbers`."""
    states: list[Hashable]
    menus: list[Menu | None]
    index: dict[Hashable, int]
    """The number of each state. The start comes first, then the states by distance from it."""

    @property
    def start(self) -> int:
        return next(iter(self.index.values()))

    def actions(self, state: int, player: int) -> dict[Any, int]:
        """Map each of a player's actions in a state to its index among all the game's actions."""
        menu, first = self.menus[state], int(self.graph.first_action[state, player])
        return {action: first + k for k, action in enumerate(menu[player] if menu else ())}

    def joint_action(self, joint: int) -> tuple[Hashable, tuple[Any, ...]]:
        """Return the state and each player's action, given the index of that combination."""
        state = int(np.searchsorted(self.graph.first_joint, joint, side="right")) - 1
        places = self.graph.chosen[joint] - self.graph.first_action[state, :-1]
        menu = zip(self.menus[state] or (), places, strict=True)
        return self.states[state], tuple(own[place] if own else None for own, place in menu)


class Listing(NamedTuple):
    """What a game's rules returned, with the states in the order in which they were found.

    The outcomes are listed by joint action, and the joint actions by state.
    """

    states: list[Hashable]
    menus: list[Menu | None]
    outcome_counts: Any
    targets: Any
    chances: Any
    rewards: Any
    preferences: Any


def explore(
    game: Any,
    roots: Iterable[Hashable] = (),
    max_states: int = MAX_STATES,
    progress: Progress | None = None,
) -> Explored:
    """Read the rules of every state that can follow the start or one of `roots`."""
    reader = Reader(game)
    if "_listing" in vars(type(game)) and not reader.has_preference and reader.start == 0:
        return _arrange(reader, game._listing())
    search = _Search(reader, max_states, progress)
    for root in (reader.start, *roots):
        search.spread_from(hashable_state(root, "one of states"))
    return _arrange(reader, search.found)


class _Search:
    """A breadth-first search of a game's states."""

    def __init__(self, reader: Reader, max_states: int, progress: Progress | None) -> None:
        self.reader, self.max_states, self.progress = reader, max_states, progress
        self.found = Listing([], [], [], [], [], [], [])
        self.index: dict[Hashable, int] = {}

    def spread_from(self, root: Hashable) -> None:
        if root not in self.index:
            self._add(root)
        states, menus = self.found.states, self.found.menus
        while len(menus) < len(states):
            state = states[len(menus)]
            menus.append(menu := self.reader.menu(state))
            if menu is not None:
                self._expand(state, menu)
            if self.progress and len(menus) % 16 == 0:
                self.progress.show(f"Reading the rules: {len(menus):,} states")

    def _expand(self, state: Hashable, menu: Menu) -> None:
        reader, index, found, targets = self.reader, self.index, self.found, self.found.targets
        most = _OUTCOMES_PER_STATE * max(self.max_states, MAX_STATES)
        joints = math.prod([len(actions) or 1 for actions in menu])
        for done, chosen in enumerate(joint_actions(menu)):
            if (count := len(targets) + joints - done) > most:
                raise TooLargeError(
                    f"the game has at least {count:,} outcomes in its first {len(found.menus):,} "
                    f"states, and the limit is {most:,}. The state {show(state)} has {joints:,} "
                    "joint actions: make the game smaller, or raise max_states"
                )
            outcomes = reader.outcomes(state, chosen)
            for following in outcomes:
                target = index.get(following)
                targets.append(self._add(following) if target is None else target)
            found.chances.extend(outcomes.values())
            found.outcome_counts.append(len(outcomes))
            if reader.has_rewards:
                found.rewards.extend(reader.rewards(state, chosen))
        if reader.has_preference:
            found.preferences.extend(reader.preference(state, menu))

    def _add(self, state: Hashable) -> int:
        count = self.index[state] = len(self.index)
        if count >= self.max_states or (count % 512 == 511 and _too_long(state, count)):
            raise TooLargeError(
                f"the game has more than {count:,} states, and the last one found is "
                f"{show(state)}. If the states have no end, cap what grows in them, such as a "
                f"count of turns or a history. Otherwise raise max_states from {self.max_states:,}"
            )
        self.found.states.append(state)
        return count


def _too_long(state: Hashable, count: int) -> bool:
    try:
        return count * len(repr(state)) > _MOST_STATE_TEXT
    except (RecursionError, ValueError):
        return True


def _arrange(reader: Reader, found: Listing) -> Explored:
    players = reader.players
    shapes = {
        id(menu): [0] * players if menu is None else [len(actions) or 1 for actions in menu]
        for menu in {id(menu): menu for menu in found.menus}.values()
    }
    action_counts = np.array([shapes[id(menu)] for menu in found.menus], np.int64)
    joint_counts = action_counts.prod(axis=1)
    outcome_counts = np.array(found.outcome_counts, np.int64)
    target = np.array(found.targets, np.int64)
    source = np.repeat(np.repeat(np.arange(len(joint_counts)), joint_counts), outcome_counts)
    component = _components(source, target, len(joint_counts))
    sizes = np.bincount(component)
    in_loop = sizes[component] > 1
    in_loop[source[source == target]] = True

    # Eliminating the states of a loop from the last one found keeps its matrix sparse.
    order = np.lexsort((-np.arange(len(component)), component))
    place = np.argsort(order)
    joints = _ranges(joint_counts, order)
    outcomes = _ranges(outcome_counts, joints)
    joint_of = np.repeat(np.arange(len(joints)), outcome_counts[joints])
    outcomes = outcomes[np.argsort(joint_of * len(order) - place[target[outcomes]], kind="stable")]
    first_action, chosen = _number_actions(action_counts[order])
    graph = Graph(
        _starts(sizes),
        first_action,
        _starts(joint_counts[order]),
        _starts(outcome_counts[joints]),
        chosen,
        place[target[outcomes]],
        in_loop[order],
        reader.has_rewards,
    )

    states = [found.states[k] for k in order.tolist()]
    paid = graph.ended | (graph.in_loop & any(discount == 1 for discount in reader.discounts))
    nothing = [0] * players
    payoffs = [
        payoff
        for state, is_paid in zip(states, paid.tolist(), strict=True)
        for payoff in (reader.payoffs(state) if is_paid else nothing)
    ]
    if reader.has_preference:
        preferences = _objects(found.preferences)[_ranges(action_counts.sum(axis=1), order)]
    else:
        counts = action_counts[order].ravel()
        preferences = np.arange(graph.action_count) - np.repeat(_starts(counts)[:-1], counts)
    rewards = _objects(found.rewards).reshape(-1, players)
    parts = [
        _objects(found.chances)[outcomes],
        rewards[joints].ravel() if reader.has_rewards else rewards.ravel(),
        _objects(payoffs),
        preferences,
        _objects(reader.discounts),
    ]
    kind = float if float in (parts[0].dtype, parts[1].dtype) else object
    menus = [found.menus[k] for k in order.tolist()]
    index = dict(zip(found.states, place.tolist(), strict=True))
    numbers = np.concatenate([part.astype(kind, copy=False) for part in parts])
    return Explored(graph, numbers, states, menus, index)


def _components(source: np.ndarray, target: np.ndarray, states: int) -> np.ndarray:
    """Label each state with its strongly connected component. No move leads to a higher label."""
    from scipy.sparse import csgraph, csr_array

    moves = csr_array((np.ones(len(source), bool), (source, target)), shape=(states, states))
    component = csgraph.connected_components(moves, connection="strong")[1]
    # SciPy numbers the components as its depth-first search completes them.
    assert (component[source] >= component[target]).all()
    return component


def repeatable(
    home: np.ndarray, choice: np.ndarray, target: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """Return which choices can be made again and again for ever, by making only `allowed` ones.

    Each choice is made in its `home` state. It may lead to the `target` beside it in `choice`.
    """
    allowed, states = allowed.copy(), max(home.max(), target.max(initial=0)) + 1
    while True:
        choice, target = choice[allowed[choice]], target[allowed[choice]]
        component = _components(home[choice], target, states)
        if not (leaves := component[home[choice]] != component[target]).any():
            return allowed
        allowed[choice[leaves]] = False


def _number_actions(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number all actions of a game, given how many each player has in each state.

    Return the index of each player's first action by state, and the players' actions in every
    combination that can be chosen. These are `Graph.first_action` and `Graph.chosen`.
    """
    starts = _starts(counts.ravel())
    ends = starts[counts.shape[1] :: counts.shape[1]]
    first_action = np.column_stack([starts[:-1].reshape(counts.shape), ends])
    joint_counts = counts.prod(axis=1)
    state = np.repeat(np.arange(len(counts)), joint_counts)
    rest = np.arange(len(state)) - _starts(joint_counts)[state]
    chosen = np.empty((len(state), counts.shape[1]), np.int64)
    for player in reversed(range(counts.shape[1])):
        rest, digit = np.divmod(rest, counts[state, player])
        chosen[:, player] = first_action[state, player] + digit
    return first_action, chosen


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def _ranges(counts: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return the indices that rearrange an array's consecutive blocks into the given order.

    `counts` has the blocks' lengths. Counts [2, 1] and order [1, 0] give [2, 0, 1].
    """
    shifts = _starts(counts)[order] - _starts(counts[order])[:-1]
    return np.arange(counts.sum()) + np.repeat(shifts, counts[order])


def _objects(items: list[Any] | np.ndarray) -> np.ndarray:
    return items if isinstance(items, np.ndarray) else np.fromiter(items, object, len(items))
