"""Sweep games through Dask into Parquet."""
