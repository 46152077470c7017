"""`gamesweep sample`: export a solved bidding game's positions and strategies as training data."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gamesweep.pipeline import units
from gamesweep.pipeline.api import open_results
from gamesweep.pipeline.cli.bidding import options
from gamesweep.pipeline.cli.files import destination
from gamesweep.pipeline.cli.options import Out, Verbose
from gamesweep.pipeline.cli.printing import bound
from gamesweep.solvers.bidding.game.inputs import spell_cards
from gamesweep.solvers.bidding.optimal.policy import EXPLORE, MOST_SAMPLED_IN_MEMORY, sampler_of
from gamesweep.solvers.errors import InputError
from gamesweep.solvers.numbers import named, parse_chance, parse_whole

if TYPE_CHECKING:
    import pyarrow as pa

    from gamesweep.solvers.bidding.optimal.sampling import Sample

_MOST_POSITIONS = 10**9


@options.with_rules()
def sample(
    out: Out,
    to: Annotated[Path, Option(metavar="FILE", help="The Parquet file to write.")],
    positions: Annotated[
        str, Option(metavar="N", help="The number of positions to write.")
    ] = "100000",
    seed: Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same rows.")] = 0,
    explore: Annotated[
        str, Option(metavar="CHANCE", help="The chance that a bid is random instead of optimal.")
    ] = str(EXPLORE),
    distinct: Annotated[
        bool, Option("--distinct", help="Write each pair of position and prize only once.")
    ] = False,
    undecided: Annotated[
        bool, Option("--undecided", help="Leave out positions in which a player can force a win.")
    ] = False,
    cards: options.Cards = None,
    verbose: Verbose = False,
    **flags: Any,
) -> None:
    """Export positions of a kept bidding game, with their optimal mixes and values."""
    import pyarrow.parquet as pq

    most = MOST_SAMPLED_IN_MEMORY if distinct else _MOST_POSITIONS
    count = named("positions", parse_whole, positions, 1, most)
    chance = float(named("explore", parse_chance, explore))
    if to.suffix.lower() not in (".parquet", ".pq", ""):
        raise InputError(f"A sample is written as Parquet. End --to {to} in .parquet.")
    results = open_results(out)
    policy = results.policy(cards, **flags)
    about = {
        "rules": policy.rules.describe(),
        "prizes": spell_cards(policy.start.prizes),
        "error_bound": repr(policy.error_bound),
        "seed": str(seed),
        "explore": repr(chance),
        "distinct": str(distinct).lower(),
        "undecided": str(undecided).lower(),
    }
    sampler = sampler_of(policy, chance, distinct, undecided)
    tables = (_table(batch, sampler.rounds) for batch in sampler.batches(count, seed))
    written = games = 0
    with destination(results, to) as sink:
        first = next(tables)
        schema = first.schema.with_metadata(about)
        with pq.ParquetWriter(sink.buffer, schema, compression="zstd") as writer:
            for table in filter(len, itertools.chain([first], tables)):
                writer.write_table(table)
                written, games = written + len(table), table["game"][-1].as_py() + 1
    print(
        f"Wrote {units.count(written, 'position')} of {units.count(games, 'game')} to "
        f"{to}. The values are right to within {bound(policy.error_bound)}."
    )


def _table(batch: Sample, rounds: int) -> pa.Table:
    import pyarrow as pa

    game, played = divmod(batch.numbers, rounds)
    arrays = {"game": game, "round": played + 1}
    arrays |= batch.positions._asdict() | batch.answers._asdict()
    return pa.table(
        {
            name: pa.FixedSizeListArray.from_arrays(each.ravel(), each.shape[1])
            if each.ndim > 1
            else each
            for name, each in arrays.items()
        }
    )
