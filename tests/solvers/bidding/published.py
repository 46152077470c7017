"""Values from the literature and from independent solvers. Rows are my bids; payoffs are mine."""

# Don Woods' analysis of 4 cards, played to win. He prints the 16/117; the rest is computed.
WOODS_4_CARDS = {
    1: {
        "payoffs": [
            ["0", "16/117", "1", "1"],
            ["-16/117", "0", "3175/22059", "1"],
            ["-1", "-3175/22059", "0", "13/60"],
            ["-1", "-1", "-13/60", "0"],
        ],
        "strategy": ["1", "0", "0", "0"],
    },
    2: {
        "payoffs": [
            ["0", "-1", "19/105", "1"],
            ["1", "0", "-17/63", "1"],
            ["-19/105", "17/63", "0", "0"],
            ["-1", "-1", "0", "0"],
        ],
        "strategy": ["85/457", "57/457", "315/457", "0"],
    },
    3: {
        "payoffs": [
            ["0", "-1", "-1/2", "1"],
            ["1", "0", "-1", "1/3"],
            ["1/2", "1", "0", "-4/9"],
            ["-1", "-1/3", "4/9", "0"],
        ],
        "strategy": ["8/35", "0", "18/35", "9/35"],
    },
    4: {
        "payoffs": [
            ["0", "-1", "-1", "-118/1159"],
            ["1", "0", "-1", "-1/2"],
            ["1", "1", "0", "-1"],
            ["118/1159", "1/2", "1", "0"],
        ],
        "strategy": ["0", "0", "0", "1"],
    },
}

# Woods' second-card tables: I have taken the 3, bidding 4 against 3. The position is worth 4/9.
WOODS_SECOND_CARD = {
    1: {"value": "1/2", "payoffs": [["1", "0", "1"], ["0", "1", "1"], ["-1/3", "1", "1"]]},
    2: {"value": "1/2", "payoffs": [["0", "-1", "1"], ["1/2", "0", "1"], ["1/2", "1", "1"]]},
    4: {"value": "1/3", "payoffs": [["1", "-1", "1"], ["1", "1", "0"], ["1", "1", "-1"]]},
}

# Computed. Woods gives -0.073 and +0.174: docs/bidding.md says why these differ.
WOODS_PRIZE_5_BID_5_AGAINST_1 = "-10557754591519/577772189232642"
WOODS_PRIZE_1_BID_2_AGAINST_1 = 0.0259104

# Rhoads and Bartholdi (2012), table 1: 5 cards for points, a row for each first prize.
POINTS_5_CARDS = [
    [0.0470, 0.8327, 0.1203, 0, 0],
    [0.1855, 0, 0.7375, 0.0770, 0],
    [0.1182, 0.1188, 0, 0.7630, 0],
    [0.1226, 0.0735, 0.1915, 0.2043, 0.4081],
    [0.1123, 0.0241, 0, 0, 0.8636],
]

# GOPSsolver's output for 7 cards, played to win, with the 7 turned up.
WIN_7_CARDS_PRIZE_7 = [0.0120893, 0, 0.185794, 0, 0, 0, 0.802117]

# Computed by an independent solver, to four places: 13 cards for points, by first prize.
POINTS_13_CARDS = {
    1: [0, 0.4144, 0.0897, 0.4959, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    13: [0.0100, 0, 0.0370, 0, 0.0655, 0, 0.0875, 0, 0.1262, 0.0129, 0, 0, 0.6610],
}
