"""Helpers with which `verify` checks the stored rows of the truel and the shootout."""

from typing import Any

import numpy as np
import pyarrow as pa

from gamesweep.pipeline.plan import Check, Table

_SAMPLE = 64


def holds(table: Table, law: str, lawful: np.ndarray) -> Check:
    """Return the pass or failure of the check named `law`, given whether each row satisfies it."""
    broken = np.flatnonzero(~lawful)
    failure = f"not in {len(broken):,} rows, from row {broken[0] + 1:,}" if len(broken) else None
    return Check(table.name, law, failure)


def sample_of(rows: int) -> list[int]:
    """Choose the indices of the rows that `verify` solves again."""
    return sorted(np.random.default_rng(rows).choice(rows, min(rows, _SAMPLE), replace=False))


def row_of(rows: pa.Table, at: int) -> dict[str, Any]:
    return rows.slice(at, 1).to_pylist()[0]
