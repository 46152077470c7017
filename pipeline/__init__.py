"""Sweeps of the games through Dask into Parquet.

results = pipeline.run("demo", out="outputs/demo")
results = pipeline.open_results("outputs/demo")
results.sql("select count(*) from truel")
"""

from pipeline.api import open_results, run
from pipeline.errors import PartialRunWarning, RunError
from pipeline.store.results import Results

__all__ = ["PartialRunWarning", "Results", "RunError", "open_results", "run"]
