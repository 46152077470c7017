"""The bidding game's tables. Every payoff is paid to "me", whose bids are the rows."""

import pyarrow as pa

from pipeline.plan import Table


def _field(name: str, kind: pa.DataType, description: str) -> pa.Field:
    return pa.field(name, kind, metadata={"description": description})


_KEYS = pa.schema(
    [
        _field("objective", pa.string(), "win (+1, 0 or -1) or points (the final margin)"),
        _field("ties", pa.string(), "What becomes of a tied prize: discard or carry"),
        _field("ordering", pa.string(), "shuffled, ascending, descending, all or listed"),
        _field("cards", pa.int32(), "The number of cards in each hand at the start"),
    ]
)
_GAME = [
    _field("prizes", pa.string(), "The deck: in playing order when face up, else sorted"),
    _field("lead", pa.int64(), "My head start in points"),
]
_PRIZE = _field("prize", pa.int64(), "The prize turned up")
_POSITION = [
    *_GAME,
    _field("round", pa.int32(), "The round about to be played: 2 for the second card"),
    _field("mine", pa.string(), "My hand, sorted"),
    _field("theirs", pa.string(), "The rival's hand, sorted"),
    _field("prizes_left", pa.string(), "The prizes left, the one turned up included"),
    _field("current_lead", pa.int64(), "My lead so far, the head start included"),
    _field("pot", pa.int64(), "The points carried from ties"),
    _PRIZE,
]
_BID = _field("bid", pa.int32(), "My bid")
_MIX = [
    _BID,
    _field("probability", pa.float64(), "This bid's weight in one optimal strategy of mine"),
    _field("bid_value", pa.float64(), "This bid's payoff against the rival's optimal mix"),
]
_PAYOFF = [
    _BID,
    _field("rival_bid", pa.int32(), "The rival's bid"),
    _field("payoff", pa.float64(), "My value after these bids, with optimal play from there on"),
]


def _table(name: str, description: str, *columns: pa.Field) -> Table:
    computed = tuple(column.name for column in columns if column.type == pa.float64())
    return Table(name, description, _KEYS, pa.schema(columns), computed)


GAMES = _table(
    "bidding_games",
    "A row for each bidding game",
    *_GAME,
    _field("value", pa.float64(), "My expected payoff when both play optimally"),
    _field("error_bound", pa.float64(), "No value or payoff of the game is further from the truth"),
)
OPENINGS = _table(
    "bidding_openings",
    "A row for each game, first prize and bid",
    *_GAME,
    _PRIZE,
    *_MIX,
    _field("rival_probability", pa.float64(), "This bid's weight in the rival's optimal mix"),
    _field(
        "probability_min",
        pa.float64(),
        "This bid's least weight over all my optimal strategies; null without ranges",
    ),
    _field(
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
    _field("value", pa.float64(), "The position's value to me with this prize turned up"),
    *_MIX,
)
POSITION_PAYOFFS = _table(
    "bidding_position_payoffs",
    "A row for each later position, prize and pair of bids; written when depth is set",
    *_POSITION,
    *_PAYOFF,
)
TABLES = (GAMES, OPENINGS, PAYOFFS, POSITIONS, POSITION_PAYOFFS)
