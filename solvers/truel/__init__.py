"""The truel solvers."""
