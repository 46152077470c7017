"""The description of a bidding game: its rules, its start, and how both are read from input."""

from gamesweep.solvers.bidding.game.reading import (
    MOST_EXACT_CARDS,
    Game,
    read_game,
    read_position,
    read_upcard,
)

__all__ = ["MOST_EXACT_CARDS", "Game", "read_game", "read_position", "read_upcard"]
