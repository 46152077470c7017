"""The mathematics of the games. It knows nothing of Dask, a run's folder or the command line."""
