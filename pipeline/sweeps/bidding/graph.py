"""Build a bidding game's task graph: stages that solve its rounds, from the last to the first.

    cards left   0 to 3         4            5            6        7 to 9
                [bottom] -+-> [share] -+-> [share] -+-> [share] -+-> [top, and the tables]
                          +-> [share] -+-> [share] -+-> [share] -+

A *layer* holds the positions with the same number of cards left, and a *share* is a part of one.
The cheap layers at either end take one task each. In between, a short game passes its layers on as
Dask's results. A long one passes them on as checkpoints, one for each prize set: then a layer need
not fit into memory, and a stopped run loses only its running tasks.

A game with many rows of later positions keeps the checkpoints of all its upper layers, and builds
those rows in a stage of their own. A kept game saves every layer as a result.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from gamesweep.pipeline.plan import Estimate, Task, Workspace
from gamesweep.pipeline.sweeps.bidding.outline import Outline, Share
from gamesweep.pipeline.sweeps.bidding.output import Output
from gamesweep.pipeline.sweeps.bidding.tasks import Finish, SplitGame, checkpoint_name, solve_whole
from gamesweep.solvers.bidding.estimates import cost
from gamesweep.solvers.bidding.game.problem import Band, Problem

ONE_TASK_STEPS = 1.5e8
CHECKPOINT_STEPS = 6e10
CHECKPOINT_BYTES = 500e6
_CHEAP_END = 3e7
_PAGE_TASK_STEPS = 5e8
_STEPS_PER_LATER_GAME = 40_000
_MOST_PAGE_TASKS = 32


def outline_of(problem: Problem, later_games: int = 0, keep: bool = False) -> Outline:
    """Decide how to divide the solving of a bidding game into tasks, from counts of its work.

    Checkpoints are rounded, so this division affects the last digits of the results. It must
    therefore never depend on the time estimates.
    """
    layers, later_steps = cost.layer_costs(problem), later_games * _STEPS_PER_LATER_GAME
    steps = [layer.steps for layer in layers]
    bottom = sum(total < _CHEAP_END for total in itertools.accumulate(steps)) - 1
    cheap_on_top = sum(total < _CHEAP_END for total in itertools.accumulate(steps[::-1]))
    top = min(len(layers) - 1 - cheap_on_top, problem.lowest_kept)
    if keep or (problem.depth and later_steps + sum(steps[top + 1 :]) > 2 * _PAGE_TASK_STEPS):
        pages = len(problem.decks) * len(problem.leads) * math.comb(problem.cards, problem.depth)
        tasks = min(math.ceil(later_steps / _PAGE_TASK_STEPS), _MOST_PAGE_TASKS, pages)
        split = range(0 if keep else min(bottom, problem.lowest_kept), len(layers))
        tasks = max(tasks, 1) if problem.depth else 0
        return Outline(layers, split, problem.rules.face_up, True, tasks, keep)
    split = range(bottom, top + 1) if sum(steps) > ONE_TASK_STEPS else range(0)
    large = sum(steps) > CHECKPOINT_STEPS or cost.peak_size(layers) > CHECKPOINT_BYTES
    return Outline(layers, split, problem.rules.face_up, bool(split) and large, 0)


def estimate(problem: Problem, output: Output, keep: bool = False) -> Estimate:
    outline, whole = outline_of(problem, output.later_games, keep), cost.estimate(problem)
    seconds = whole.core_seconds + output.seconds
    if not outline.split:
        return Estimate(output.rows, 1, seconds, output.disk, whole.memory + output.memory)
    layers, tasks = (
        outline.layers,
        1 + outline.page_tasks + sum(map(outline.tasks_in, outline.split)),
    )
    kept = layers[min(outline.split[-1], problem.lowest_kept) :]
    memory = max(sum(layer.size for layer in kept) + output.memory, _share_memory(outline))
    found = Estimate(output.rows, tasks, seconds, output.disk, cost.working_memory(layers) + memory)
    if keep:
        return replace(
            found, tasks=tasks + 1, disk=found.disk + sum(each.stored for each in layers)
        )
    if not outline.checkpointed:
        return replace(found, held_memory=cost.peak_size(layers))
    stored = max(below.stored + layer.stored for below, layer in itertools.pairwise(layers))
    return replace(found, checkpoint_disk=max(stored, sum(layer.stored for layer in kept)))


def _share_memory(outline: Outline) -> int:
    """Estimate one task's peak bytes: the values that it computes and the checkpoints it reads.

    About half of the checkpoints that a task's prize sets read are common to several of them.
    """
    needs = [0.0]
    for left in outline.split[1:]:
        below, layer, tasks = *outline.layers[left - 1 : left + 1], outline.tasks_in(left)
        sets = math.ceil(layer.sets / tasks)
        reads = min(sets if outline.face_up else (sets + 1) * left / 2, below.sets)
        needs.append(layer.size / tasks + outline.checkpointed * below.size * reads / below.sets)
    return int(max(needs))


def stages(
    problem: Problem, workspace: Workspace, finish: Finish, output: Output, keep: bool = False
) -> Iterator[Sequence[Task]]:
    """Yield the lists of tasks that solve a bidding game. The last task calls `finish`."""
    outline = outline_of(problem, output.later_games, keep)
    if not outline.split:
        seconds = outline.seconds(0) + output.seconds
        yield [Task("all layers", partial(solve_whole, problem, finish), seconds)]
        return
    bands = {left: outline.bands_in(left) for left in outline.split}
    game = SplitGame(problem, bands, outline.checkpointed, keep)
    layers = {left: outline.shares(problem, left) for left in outline.split}
    if keep:
        yield [Task("the hand patterns", game.save_patterns, 0)]
    if outline.checkpointed:
        yield from _through_checkpoints(game, outline, layers, workspace)
    else:
        yield from _through_dask(game, outline, layers)
    if problem.cards in outline.split:
        count = outline.page_tasks
        names = tuple(f"later positions, share {number + 1} of {count}" for number in range(count))
        yield [
            Task(name, partial(game.build_pages, Band(at, count)), output.later_seconds / count)
            for at, name in enumerate(names)
        ]
        seconds = output.seconds - output.later_seconds
        yield [Task("the tables", partial(game.finish_pages, finish), seconds, names)]
        return
    needs = () if outline.checkpointed else tuple(share.name for share in layers[outline.split[-1]])
    seconds = outline.seconds(outline.split.stop) + output.seconds
    yield [Task("the first rounds", partial(game.finish, finish), seconds, needs)]


def _task(game: SplitGame, outline: Outline, share: Share, among: int) -> Task:
    left = len(share.sets[0])
    seconds = outline.seconds(0 if left == outline.split.start else left, left + 1)
    return Task(share.name, partial(game.solve, share), seconds / among)


def _through_dask(
    game: SplitGame, outline: Outline, layers: dict[int, list[Share]]
) -> Iterator[list[Task]]:
    holders: dict[object, str] = {}
    for shares in layers.values():
        stage = []
        for share in shares:
            needed = game.problem.sets_needed(share.sets) if holders else []
            needs = {holders[rest, band]: None for rest in needed for band in game.bands_of(rest)}
            stage.append(replace(_task(game, outline, share, len(shares)), needs=tuple(needs)))
        yield stage
        holders = {(prizes, share.band): share.name for share in shares for prizes in share.sets}


def _through_checkpoints(
    game: SplitGame, outline: Outline, layers: dict[int, list[Share]], workspace: Workspace
) -> Iterator[list[Task]]:
    saved = game.arrays(workspace).names()
    kept = -1 if game.keeps else game.problem.lowest_kept
    whole = {left for left, shares in layers.items() if saved.issuperset(_names(*shares))}
    # A layer is flushed to the disk only when the layer below it is removed. Until then a power cut
    # can corrupt its files. So the saved layers above the `safe` one are validated by reading them
    # back, while they can still be computed again.
    safe = max((left for left in whole if left - 1 not in whole and left <= kept), default=-1)
    for left, shares in layers.items():
        stage = []
        for share in shares:
            task, is_saved = (
                _task(game, outline, share, len(shares)),
                saved.issuperset(_names(share)),
            )
            stage.append(replace(task, run=None) if left <= safe or is_saved else task)
            if left > safe and is_saved:
                stage.append(Task(f"{share.name}, read back", partial(game.read_back, share), 0))
        yield stage
        if left <= kept:
            spent = _names(*layers.get(left - 1, []))
            workspace.checkpoints.remove([name for name in spent if left > safe or name in saved])


def _names(*shares: Share) -> list[str]:
    return [checkpoint_name(prizes, share.band) for share in shares for prizes in share.sets]
