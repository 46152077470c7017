import functools
import itertools

import pytest
from distributed import Client, LocalCluster

import gamesweep
from tests.pipeline.report.runs import CONFIGS


@pytest.fixture(scope="package")
def sweep(tmp_path_factory):
    """Run a config, into a folder of its own unless one is given."""
    folder, numbers = tmp_path_factory.mktemp("runs"), itertools.count()
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield lambda config, out=None: gamesweep.run(
            config, out or folder / str(next(numbers)), client, progress=False
        )


@pytest.fixture(scope="package")
def run_of(sweep):
    """One of `CONFIGS`, swept once. Tests must leave its tables as they are."""
    return functools.cache(lambda name: sweep(CONFIGS[name]))


@pytest.fixture(scope="module")
def visit():
    """Open a page in a browser."""
    from tests.pipeline.report.browser import launch

    with launch() as visit:
        yield visit
