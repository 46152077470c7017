"""`gamesweep` with the toy game, and with the real games cut as finely as their large runs are."""

import os

from gamesweep.pipeline.cli.main import main
from tests.support import toy
from tests.support.runs import cut_finely

if __name__ == "__main__":
    toy.install()
    if os.environ.get("CUT_FINELY"):
        cut_finely()
    main()
