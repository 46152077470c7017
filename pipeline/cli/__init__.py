"""The `gamesweep` command: thin functions over the Python API."""
