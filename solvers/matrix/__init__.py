"""The matrix solvers."""
