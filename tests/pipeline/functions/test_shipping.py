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


@pytest.mark.slow
@pytest.mark.parametrize("share", range(3))
def test_a_program_gives_the_same_results_swept_and_called_directly(share, tmp_path):
    names = list(programs.PROGRAMS)[share::3]
    folders = [tmp_path / str(number) for number in range(len(names))]
    for name, folder in zip(names, folders, strict=True):
        programs.write(programs.PROGRAMS[name], folder)
    subprocess.run([sys.executable, programs.__file__, *folders], check=True)
    answers = (json.loads((folder / "answer.json").read_text()) for folder in folders)
    differing = [
        f"{name}: {swept}, and not {direct}"
        for name, (swept, direct) in zip(names, answers, strict=True)
        if swept != direct
    ]
    assert not differing, "\n".join(differing)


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
