"""The stochastic engine: sweeps of seats firing at once beside sgamesolver, and Pig to 100.

The environment variable GAMESWEEP_SGAMESOLVER names a Python that has sgamesolver. It installs with
`numpy<2`, `cython<3` and `--no-build-isolation`.
"""

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.rows import Row, run_gamesweep, run_process
from gamesweep.solvers import stochastic
from gamesweep.solvers.shootout.game import Shootout, Turn
from gamesweep.solvers.shootout.inputs import read_rules

_HERE = Path(__file__).parent
_DISCOUNT = 0.99
_TARGET = 1000
_POINTS_BY_SEATS = {3: 2**20, 4: 2**13, 5: 2**10}
_PEER_POINTS_BY_SEATS = {3: 20, 4: 10, 5: 2}
_PEER_REGRET = 1e-3
"""What a player may gain against the peer's answer, which is the end of a path and not polished."""
_PIG_WINS = 0.5306
"""The first player's chance, as Neller and Presser found it."""
_GB = 1e9


def measure(quick: bool) -> Iterator[Row]:
    """The quick form is sixteen times smaller, so start-up weighs more than the targets allow."""
    with tempfile.TemporaryDirectory() as scratch:
        _sweep(Path(scratch), 3, 16)
        for seats, points in _POINTS_BY_SEATS.items():
            yield _beside_peer(Path(scratch), seats, points // (16 if quick else 1), quick)
    yield from _pig(40 if quick else 100)


def _beside_peer(folder: Path, seats: int, points: int, quick: bool) -> Row:
    work = (
        f"a sweep of {points:,} points of {seats} seats firing at once, whole process, one worker"
    )
    rate = points / _sweep(folder, seats, points)
    measured = f"{rate:,.0f} points a second"
    if not (python := os.environ.get("GAMESWEEP_SGAMESOLVER")):
        return Row(work, f"{measured}; sgamesolver is left out, for want of GAMESWEEP_SGAMESOLVER")
    seconds = _peer_seconds(python, folder, seats)
    ratio, judged = rate * seconds, seats < 5 and not quick
    return Row(
        f"{work}, against sgamesolver",
        f"{ratio:,.0f} times ({measured}, against {1 / seconds:.3g})",
        f"{_TARGET:,} times" if seats < 5 else "",
        ratio >= _TARGET if judged else None,
    )


def _sweep(folder: Path, seats: int, points: int) -> float:
    config, out = folder / "volleys.toml", folder / "volleys"
    config.write_text(
        f'[shootout]\nplayers = {seats}\nfiring = "simultaneous"\ndiscount = {_DISCOUNT}\n'
        f"sample = {{ points = {points} }}\n"
    )
    usage = run_gamesweep("run", config, "--out", out, "--workers", 1)
    shutil.rmtree(out)
    return usage.seconds


def _peer_seconds(python: str, folder: Path, seats: int) -> float:
    """Return the peer's median time for a point, without its start-up or the making of arrays."""
    rules = read_rules(seats, firing="simultaneous", discount=_DISCOUNT)
    points = np.random.default_rng(0).random((_PEER_POINTS_BY_SEATS[seats], seats))
    games = [Shootout(x.tolist(), x.argsort().argsort().tolist(), rules) for x in points]
    volleys = [turn for turn in stochastic.solve(games[0]).states[1:] if turn.shooters]
    file = folder / "games.json"
    file.write_text(json.dumps([_as_arrays(game, volleys) for game in games]))
    printed = run_process(python, _HERE / "stochastic_sgamesolver.py", file).stdout
    answers = zip(games, json.loads(printed.splitlines()[-1]), strict=True)
    solved = [(game, answer) for game, answer in answers if answer]
    for game, answer in solved:
        _check_agreement(game, dict(zip(volleys, answer["strategies"], strict=False)))
    return statistics.median(answer["seconds"] for _, answer in solved)


def _as_arrays(game: Shootout, volleys: list[Turn]) -> dict[str, object]:
    """Give the peer the smallest form of the game: all endings are one state, paid on arrival."""
    rewards, transitions = [], []
    for turn in volleys:
        menu = [actions or [None] for actions in game.actions(turn) or ()]
        shape = tuple(map(len, menu))
        reward, moves = np.zeros((*shape, game.players)), np.zeros((*shape, len(volleys) + 1))
        for joint in np.ndindex(shape):
            chosen = [actions[k] for actions, k in zip(menu, joint, strict=True)]
            for chance, then in game.outcomes(turn, chosen):
                moves[joint][volleys.index(then) if then.shooters else -1] += chance
                if not then.shooters:
                    reward[joint] += _DISCOUNT * chance * np.array(game.payoffs(then))
        rewards.append(np.moveaxis(reward, -1, 0).tolist())
        transitions.append(moves.tolist())
    alone = (1,) * game.players
    rewards.append(np.zeros((game.players, *alone)).tolist())
    transitions.append(np.eye(len(volleys) + 1)[-1].reshape(*alone, -1).tolist())
    return {"rewards": rewards, "transitions": transitions, "discount": _DISCOUNT}


def _check_agreement(game: Shootout, strategies: dict[Turn, list[list[float]]]) -> None:
    """The peer may choose another equilibrium, but its answer must be one by our certificate."""

    def strategy(turn: Turn) -> list[dict]:
        return [
            {action: mix[k] / sum(mix[: len(actions)]) for k, action in enumerate(actions)}
            for actions, mix in zip(game.actions(turn) or (), strategies[turn], strict=True)
        ]

    if (regret := stochastic.evaluate(game, strategy).regret) > _PEER_REGRET:
        raise AssertionError(f"the peer's answer has a regret of {regret} by our rules")


def _pig(goal: int) -> Iterator[Row]:
    usage = run_process(sys.executable, _HERE.parent / "examples" / "pig.py", goal)
    wins, states = re.findall(r"payoffs=\[([\d.]+).*states=(\d+)", usage.stdout)[0]
    if goal == 100 and round(float(wins), 4) != _PIG_WINS:
        raise AssertionError(f"the first player wins Pig with {wins}, and not {_PIG_WINS}")
    work, memory = f"Pig to {goal}, {int(states):,} states", usage.peak_memory / _GB
    in_time, in_memory = (usage.seconds < 120, memory < 2) if goal == 100 else (None, None)
    yield Row(f"{work}, whole process", f"{usage.seconds:.0f} s", "two minutes at 100", in_time)
    yield Row(f"{work}, peak memory", f"{memory:.2f} GB", "2 GB at 100", in_memory)
