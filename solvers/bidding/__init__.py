"""The bidding solvers."""
