"""The bidding game's tables. Every payoff is paid to "me", whose bids are the rows."""

from dataclasses import replace

import pyarrow as pa

from gamesweep.pipeline.plan import Table, column

_KEYS = pa.schema(
    [
        column("objective", pa.string(), "win (+1, 0 or -1) or points (the final margin)"),
        column("ties", pa.string(), "What becomes of a tied prize: discard or carry"),
        column("ordering", pa.string(), "shuffled, ascending, descending, all or listed"),
        column("cards", pa.int32(), "The number of cards in each hand at the start"),
        column("negative", pa.string(), "Which bid takes a negative prize: highest or lowest"),
    ]
)
_GAME = [
    column("prizes", pa.string(), "The deck: in playing order when face up, else sorted"),
    column("lead", pa.int64(), "My head start in points"),
]
_PRIZE = column("prize", pa.int64(), "The prize turned up")
_POSITION = [
    *_GAME,
    column("round", pa.int32(), "The round about to be played: 2 for the second card"),
    column("mine", pa.string(), "My hand, sorted"),
    column("theirs", pa.string(), "The rival's hand, sorted"),
    column("prizes_left", pa.string(), "The prizes left, the one turned up included"),
    column("current_lead", pa.int64(), "My lead so far, the head start included"),
    column("pot", pa.int64(), "The points carried from ties"),
    _PRIZE,
]
_BID = column("bid", pa.int32(), "My bid")
_MIX = [
    _BID,
    column("probability", pa.float64(), "This bid's weight in one optimal strategy of mine"),
    column("bid_value", pa.float64(), "This bid's payoff against the rival's optimal mix"),
]
_PAYOFF = [
    _BID,
    column("rival_bid", pa.int32(), "The rival's bid"),
    column("payoff", pa.float64(), "My value after these bids, with optimal play from there on"),
]


def _table(name: str, description: str, *columns: pa.Field) -> Table:
    computed = tuple(field.name for field in columns if field.type == pa.float64())
    return Table(name, description, _KEYS, pa.schema(columns), computed, {"negative": "highest"})


def without_negative_key(table: Table) -> Table:
    """Return a table's definition without the key column `negative`.

    That column says which bid takes a negative prize. It is left out of the file paths of sweeps
    that have no negative prizes and use the default for it.
    """
    return replace(table, keys=table.keys.remove(table.keys.get_field_index("negative")))


GAMES = _table(
    "bidding_games",
    "A row for each bidding game",
    *_GAME,
    column("value", pa.float64(), "My expected payoff when both play optimally"),
    column("error_bound", pa.float64(), "No value or payoff of the game is further from the truth"),
)
OPENINGS = _table(
    "bidding_openings",
    "A row for each game, first prize and bid",
    *_GAME,
    _PRIZE,
    *_MIX,
    column("rival_probability", pa.float64(), "This bid's weight in the rival's optimal mix"),
    column(
        "probability_min",
        pa.float64(),
        "This bid's least weight over all my optimal strategies; null without ranges",
    ),
    column(
        "probability_max",
        pa.float64(),
        "This bid's greatest weight over all my optimal strategies; null without ranges",
    ),
)
PAYOFFS = _table(
    "bidding_payoffs", "A row for each game, first prize and pair of bids", *_GAME, _PRIZE, *_PAYOFF
)
POSITIONS = _table(
    "bidding_positions",
    "A row for each later position, prize and bid; written when depth is set",
    *_POSITION,
    column("value", pa.float64(), "The position's value to me with this prize turned up"),
    *_MIX,
)
POSITION_PAYOFFS = _table(
    "bidding_position_payoffs",
    "A row for each later position, prize and pair of bids; written when depth is set",
    *_POSITION,
    *_PAYOFF,
)
KEPT = _table(
    "bidding_kept",
    "A row for each bidding game whose every position is kept; written when keep is set",
    *GAMES.columns,
    column("layout", pa.int32(), "The version of the layout of its files"),
    column("folder", pa.string(), "Where its files lie, within the run's folder"),
)
TABLES = (GAMES, OPENINGS, PAYOFFS, POSITIONS, POSITION_PAYOFFS, KEPT)
