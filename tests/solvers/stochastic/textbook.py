"""Games from textbooks, whose answers are known."""

from fractions import Fraction


class Dilemma:
    """The repeated prisoner's dilemma. A state is the last few rounds, and 0 is to cooperate."""

    players, discount = 2, 0.9

    def __init__(self, memory=1):
        self.start = ((0, 0),) * memory

    def actions(self, rounds):
        return [(0, 1), (0, 1)]

    def outcomes(self, rounds, chosen):
        return [(1, (*rounds[1:], chosen))]

    def rewards(self, rounds, chosen):
        return [[[3, 0], [5, 1]][chosen[own]][chosen[1 - own]] for own in (0, 1)]

    def payoffs(self, rounds):
        return 0, 0


class Attrition:
    """A round of fighting costs each 1. If one alone gives up, the other gets the prize."""

    players, start = 2, "on"

    def __init__(self, prize=4, discount=0.95):
        self.prize, self.discount = prize, discount

    def actions(self, state):
        return [("fight", "quit")] * 2 if state == "on" else None

    def outcomes(self, state, chosen):
        return [(1, "off" if "quit" in chosen else "on")]

    def rewards(self, state, chosen):
        paid = self.prize if "quit" in chosen else -1
        return [paid * (own == "fight") for own in chosen]

    def payoffs(self, state):
        return 0, 0


class Chips:
    """After Bewersdorff's QUAAK!: both bid up to 3 of their chips, and a lead of 3 rounds wins."""

    players, start = 2, (15, 15, 0)

    def __init__(self, discount):
        self.discount = discount

    def actions(self, state):
        mine, yours, lead = state
        if (mine or yours) and -3 < lead < 3:
            return [range(4)[: mine + 1], range(4)[: yours + 1]]

    def outcomes(self, state, bids):
        (mine, yours, lead), (one, other) = state, bids
        return [(1, (mine - one, yours - other, lead + max(-1, min(1, one - other))))]

    def payoffs(self, state):
        return int(state[2] / 3), -int(state[2] / 3)


class Grid:
    """Russell and Norvig's world. A move slips sideways one time in five, and each step costs."""

    players, start = 1, (1, 1)

    def __init__(self, width=4, height=3, cost=Fraction(1, 25)):
        self.width, self.height, self.cost = width, height, cost
        self.exits = {(width, height): 1, (width, height - 1): -1}

    def actions(self, cell):
        return None if cell in self.exits else [[(-1, 0), (0, -1), (1, 0), (0, 1)]]

    def outcomes(self, cell, chosen):
        ((x, y),) = chosen
        for tenths, (right, up) in (8, (x, y)), (1, (y, x)), (1, (-y, -x)):
            to = cell[0] + right, cell[1] + up
            is_free = to != (2, 2) and 1 <= to[0] <= self.width and 1 <= to[1] <= self.height
            yield Fraction(tenths, 10), to if is_free else cell

    def rewards(self, cell, chosen):
        return [-self.cost]

    def payoffs(self, cell):
        return [self.exits.get(cell, 0)]


class Bargaining:
    """Rubinstein's alternating offers. A state is who proposes, and the share claimed so far."""

    players, start = 2, (0, None)

    def __init__(self, discount, claims):
        self.discount, self.claims = discount, claims

    def actions(self, state):
        if state != "agreed":
            proposer, claim = state
            own = [self.claims, ()] if claim is None else [(), ("accept", "refuse")]
            return own[::-1] if proposer else own

    def outcomes(self, state, chosen):
        proposer, claim = state
        if claim is None:
            return [(1, (proposer, chosen[proposer]))]
        return [(1, "agreed" if "accept" in chosen else (1 - proposer, None))]

    def rewards(self, state, chosen):
        shares = (state[1], 1 - state[1]) if "accept" in chosen else (0, 0)
        return shares[::-1] if state[0] else shares

    def payoffs(self, state):
        return 0, 0
