"""The regions of a map and their borders, as a table with a row for each corner."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from gamesweep.pipeline.report import images
from gamesweep.pipeline.report.grid import BLANK
from gamesweep.pipeline.report.plot.maps import Layer, MapPanel
from gamesweep.pipeline.store.reader import Reader
from gamesweep.solvers.errors import InputError

_WRITERS = {".csv": pyarrow.csv.write_csv, ".parquet": pyarrow.parquet.write_table}


def destination(results: Reader, to: str | os.PathLike[str]) -> Path:
    """Return the checked path of the .csv or .parquet file for the outlines of a map's regions."""
    return images.destination(results, to, list(_WRITERS))


def write(corners: pa.Table, file: Path) -> None:
    _WRITERS[file.suffix.lower()](corners, file)


def table(panels: Mapping[str, MapPanel], categories: Sequence[str]) -> pa.Table:
    """Return a table with a row for each corner of each region in a map of categories."""
    if not categories:
        raise InputError(
            '`regions` needs a map of categories. Colour it by a condition, such as "win1 > 0.3".'
        )
    parts: list[pa.Table] = []
    regions = 0
    for title, panel in panels.items():
        if len(panel.layers) != 1:
            raise InputError(
                "`regions` needs points that form one grid in each panel. Select one with `where`."
            )
        (layer,) = panel.layers
        if not layer.is_traced:
            raise InputError("The map is too speckled for `regions`. Narrow it with `where`.")
        parts.append(_corners(title, layer, categories, regions + 1))
        regions += len(layer.regions)
    return pa.concat_tables(parts)


def _corners(title: str, layer: Layer, categories: Sequence[str], first_region: int) -> pa.Table:
    numbered = [
        (region.category, region_number, ring_number, ring)
        for region_number, region in enumerate(layer.regions, first_region)
        for ring_number, ring in enumerate(region.rings)
    ]
    *numbers, rings = zip(*numbered, strict=True)
    lengths = [len(ring.corners) for ring in rings]
    category, region, ring = (np.repeat(column, lengths) for column in numbers)
    x, y = np.concatenate([ring.corners for ring in rings]).T
    neighbour = np.concatenate([ring.neighbours for ring in rings])
    names = pa.array(categories, pa.string())
    return pa.table(
        {
            "panel": pa.repeat(title, len(x)),
            "category": names.take(category),
            "region": region,
            "ring": ring,
            "corner": np.concatenate([np.arange(length) for length in lengths]),
            "x": x,
            "y": y,
            "neighbour": names.take(pa.array(neighbour, mask=neighbour == BLANK)),
        }
    )
