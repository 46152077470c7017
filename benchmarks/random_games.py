"""Seeded games as arrays, and a check of their equilibria that shares nothing with the engine."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Arrays(NamedTuple):
    """A discounted game in sgamesolver's layout, with an array for each state."""

    rewards: list[np.ndarray]
    transitions: list[np.ndarray]
    discount: np.ndarray


def generic(states: int, players: int, actions: int, seed: int, successors: int = 0) -> Arrays:
    """Draw a game as sgamesolver does. With `successors`, only so many states can follow a step."""
    random, shape = np.random.default_rng(seed), (actions,) * players
    rewards = random.random((states, players, *shape))
    transitions = _transitions(random, (states, *shape, states), successors)
    return Arrays(list(rewards), list(transitions), np.full(players, 0.95))


def assorted(seed: int) -> Arrays:
    """Draw a game of any kind: many have ties, sure moves, turns, or opposed or equal payoffs."""
    random = np.random.default_rng(seed)
    players = int(random.choice([1, 2, 2, 2, 2, 3, 3, 4]))
    states = int(random.integers(20, 60) if seed % 10 == 0 else random.integers(1, 9))
    levels, successors = random.choice([0, 0, 2, 3, 10]), random.choice([0, 1, 1, 2, 3])
    kind = random.choice(["general"] * 3 + ["turns", "opposed", "common", "copies", "patience"])
    discount = random.choice([0.5, 0.9, 0.95, 0.99, 0.999], players)
    rewards, transitions = [], []
    for _ in range(states):
        shape = random.integers(1 + (players < 3), 7 - max(players, 2) - (states > 9), players)
        if kind == "turns":
            shape = np.where(np.arange(players) == random.integers(players), 3, 1)
        own = random.integers(0, levels, (players, *shape)) if levels else None
        own = random.normal(size=(players, *shape)) if own is None else own.astype(float)
        moves = _transitions(random, (*shape, states), successors)
        if levels and successors:
            moves = (moves > 0) / (moves > 0).sum(axis=-1, keepdims=True)
        if kind == "opposed":
            own[-1] = -own[:-1].sum(axis=0)
        elif kind == "common":
            own[:] = own[0]
        elif kind == "copies":
            own[:, -1], moves[-1] = own[:, 0], moves[0]
        rewards.append(own)
        transitions.append(moves)
    return Arrays(
        rewards, transitions, discount if kind == "patience" else 0 * discount + discount[0]
    )


def _transitions(random: Any, shape: tuple[int, ...], successors: int) -> np.ndarray:
    weights = random.exponential(size=shape)
    if successors:
        weights *= random.random(shape).argsort(axis=-1) < successors
    return weights / weights.sum(axis=-1, keepdims=True)


def check(game: Arrays, strategy: Callable[[int], Any]) -> tuple[np.ndarray, float]:
    """Return a strategy's values by state and player, and the most that a best reply gains."""
    states, values, regret = range(len(game.rewards)), [], 0.0
    mixes = [
        [
            np.array([mix.get(k, 0) for k in range(n)], float)
            for mix, n in zip(own, shape, strict=True)
        ]
        for own, shape in ((strategy(state), game.rewards[state].shape[1:]) for state in states)
    ]
    for player, discount in enumerate(game.discount):
        options = []  # By state: a row for each action, with its chances and then its reward.
        for state in states:
            table = np.append(game.transitions[state], game.rewards[state][player][..., None], -1)
            for other, mix in reversed(list(enumerate(mixes[state]))):
                table = table if other == player else np.tensordot(table, mix, (other, 0))
            options.append(table)
        rows = np.array([mixes[state][player] @ options[state] for state in states])
        values.append(best := _worth(rows, discount))
        for _ in range(100):
            later = np.append(discount * best, 1)
            better = np.array([table[np.argmax(table @ later)] for table in options])
            switches = (better - rows) @ later > 2e-15 * abs(later).max()
            if not switches.any():
                break
            rows[switches] = better[switches]
            best = _worth(rows, discount)
        regret = max(regret, (best - values[-1]).max())
    return np.transpose(values), regret


def _worth(rows: np.ndarray, discount: float) -> np.ndarray:
    return np.linalg.solve(np.eye(len(rows)) - discount * rows[:, :-1], rows[:, -1])
