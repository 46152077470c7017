"""Published and independently computed truels. Fixed order and the air allowed, unless said."""

from fractions import Fraction

TRUELS = {
    # Seat 1's 25/63 is the puzzle's published answer; the other two were computed.
    "the classic puzzle": {
        "x": ["1/3", "2/3", "1"],
        "targets": (0, 3, 2),
        "wins": ["25/63", "8/21", "2/9"],
        "air_gain": "16/189",
    },
    "the classic puzzle without the air": {
        "x": ["1/3", "2/3", "1"],
        "air": "forbidden",
        "targets": (3, 3, 2),
        "wins": ["59/189", "34/63", "4/27"],
    },
    "Mosteller, Fifty Challenging Problems in Probability": {
        "x": ["3/10", "1", "1/2"],
        "targets": (0, 3, 2),
        "wins": ["3/10", "7/10", "0"],
    },
    "exactly on the frontier": {"x": ["0.04", "0.375", "1"], "targets": (0, 3, 2), "air_gain": "0"},
    "equal shots": {
        "x": ["1/2", "1/2", "1/2"],
        "targets": (0, 3, 2),
        "wins": ["2/3", "2/9", "1/9"],
        "equilibria": ((0, 3, 2), (2, 1, 0), (3, 0, 1), (3, 1, 2)),
    },
    "nobody can hit": {"x": ["0", "0", "0"], "wins": ["0", "0", "0"]},
    "Kilgour and Brams, The Truel (1997)": {
        "x": ["0.8", "0.6", "0.4"],
        "firing": "random",
        "air": "forbidden",
        "wins": ["8/27", "1/3", "10/27"],
    },
    "all fire at once": {
        "x": ["1/2", "1/3", "1/6"],
        "firing": "simultaneous",
        "targets": (2, 1, 1),
        "wins": ["25/91", "5/26", "40/91"],
    },
}

# Gardner's triangular duel: each accuracy's chance, averaged over the six seatings.
BY_LOT = {"1": Fraction(3, 10), "0.8": Fraction(8, 45), "0.5": Fraction(47, 90)}

# Computed: the share of w < m < s in which the weakest takes the air; in all, and where s is 1.
AIR_SHARE = {"WMS": (0.822211, 0.877489), "WSM": (0.756362, 0.805837)}


def rules_of(case):
    return {"firing": case.get("firing", "fixed"), "air": case.get("air", "allowed")}
