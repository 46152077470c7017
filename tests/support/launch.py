"""`gamesweep` with the toy game, and with the real games cut as finely as their large runs are."""

import os

from pipeline.cli.main import main
from tests.support import toy

if __name__ == "__main__":
    toy.install()
    if os.environ.get("CUT_FINELY"):
        from pipeline.sweeps.bidding import graph

        graph.CHECKPOINT_SECONDS = graph.ONE_TASK_SECONDS = 0
    main()
