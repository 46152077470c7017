"""Sweeps of the games through Dask into Parquet."""
