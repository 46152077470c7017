"""Solve, with NumPy and SciPy, the components that the kernel cannot. Start in `search.py`."""
