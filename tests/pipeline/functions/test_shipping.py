"""A swept function returns what a direct call does, whatever the style of its program."""

import json
import random
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from gamesweep import InputError
from gamesweep.pipeline.functions.subprocesses import stop_subprocesses
from tests.pipeline.functions import programs
from tests.pipeline.functions.test_evaluation import plan


def swept_and_direct(texts, tmp_path):
    folders = [tmp_path / str(number) for number in range(len(texts))]
    for text, folder in zip(texts, folders, strict=True):
        programs.write(text, folder)
    subprocess.run([sys.executable, programs.__file__, *folders], check=True)
    return [json.loads((folder / "answer.json").read_text()) for folder in folders]


@pytest.mark.slow
@pytest.mark.parametrize("share", range(3))
def test_a_program_gives_the_same_results_swept_and_called_directly(share, tmp_path):
    names = list(programs.PROGRAMS)[share::3]
    answers = swept_and_direct([programs.PROGRAMS[name] for name in names], tmp_path)
    differing = [
        f"{name}: {swept}, and not {direct}"
        for name, (swept, direct) in zip(names, answers, strict=True)
        if swept != direct
    ]
    assert not differing, "\n".join(differing)


@pytest.mark.slow
def test_a_connection_that_the_script_has_replaced_or_changed_is_refused(tmp_path):
    for swept, _ in swept_and_direct(programs.CHANGED_CONNECTIONS, tmp_path):
        assert "Connection that your script may have replaced or changed" in swept


def drawn_twice(function):
    """The results at two points, and that of the second in a process where it comes first."""
    partition, found = plan(function), []
    for points in range(2), range(1, 2):
        found += partition.job(points).run(None, partition.code.packed).rows["value"].to_pylist()
        stop_subprocesses()
    return found


@pytest.mark.slow
def test_a_library_that_is_imported_during_a_call_is_seeded():
    def draw(n):
        import numba

        return numba.njit(lambda: np.random.random())()

    first, second, again = drawn_twice(draw)
    assert first != second == again


@pytest.mark.slow
def test_pytorchs_generators_are_seeded_and_its_tensors_compared_by_value():
    torch = pytest.importorskip("torch")
    own = torch.Generator()
    found = drawn_twice(lambda n: torch.cat([torch.rand(1), torch.rand(1, generator=own)]))
    assert found[1] == found[2]
    assert len(np.unique(found)) == 4
    tensors = torch.ones(2), torch.ones(2), torch.zeros(2)
    first, same, other = (plan(lambda n, x=x: x).settings["version"] for x in tensors)
    assert first == same != other


def test_a_generator_from_outside_gives_each_point_its_own_repeatable_draws():
    def drawn(seed, points):
        rng, old, own = (
            np.random.default_rng(seed),
            np.random.RandomState(seed),
            random.Random(seed),
        )
        gauss, normal = random.gauss, np.random.normal

        def draw(n):
            return [
                rng.random(),
                rng.spawn(1)[0].random(),
                old.rand(),
                own.random(),
                gauss(),
                normal(),
            ]

        partition = plan(draw, {"n": range(3)})
        outcome = partition.job(points).run(None, partition.code.packed)
        stop_subprocesses()
        return outcome.rows["value"].to_pylist()

    whole = drawn(1, range(3))
    assert len(set(whole)) == 18
    assert drawn(1, range(2, 3)) == whole[12:]
    assert not set(drawn(2, range(1))[:4]) & set(whole)


def test_what_cannot_be_sent_is_refused_with_the_cure():
    connection = sqlite3.connect(":memory:")
    with pytest.raises(InputError, match=r"cannot be sent.*Connection.*inside the function"):
        plan(lambda n: connection.execute("select 1"))
