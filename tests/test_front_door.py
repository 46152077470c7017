import gamesweep
import gamesweep.report
from gamesweep.pipeline import report
from gamesweep.solvers import truel


def test_the_public_modules_offer_the_objects_themselves():
    from gamesweep.truel import solve

    assert solve is truel.solve
    assert all(getattr(gamesweep.report, name) is getattr(report, name) for name in report.__all__)
