"""Which edits change a function's identity, and which do not."""

import json
import os
import subprocess
import sys

import pytest

from gamesweep.pipeline.functions.identity import ROOT, function_identity
from gamesweep.pipeline.functions.loading import load_function
from gamesweep.solvers.errors import InputError

FILES = {
    "model.py": '''
import dataclasses, enum, functools, re, threading
import numpy as np, pydantic
import helpers
from random import gauss
from helpers import Gun

RATE = 0.5
TABLE = np.array([1.0, 2.0])
NAMES = {"ann", "bob", "cy", "dee"}
PATTERN = re.compile("a+")
LOCK = threading.Lock()
UNUSED = 1
DRAWS = [gauss, np.random.normal, np.random.default_rng(), np.random.default_rng(77)]

class Mode(enum.Enum):
    FAST = 10

@dataclasses.dataclass
class Rules:
    bullets: int = 6
    @property
    def spare(self):
        return self.bullets - 1

class Options(pydantic.BaseModel):
    lives: int = 55

@functools.singledispatch
def size(thing):
    return 0
size.register(int, lambda thing: 66)
cube = functools.update_wrapper(functools.partial(pow, mod=88), pow)

@functools.cache
def steps(n):
    return 100 if n < 1 else steps(n - 1)

def make(shift):
    def duel(a, b=0.25, *, power=functools.partial(pow, exp=3)):
        """Docstring."""
        from lazy import late
        with LOCK:
            DRAWS[-1].random()
            known = "ann" in NAMES and a in {"x", "y", "z"} and PATTERN.match("a")
        try:
            extra = sum(x * 7 for x in TABLE) + round(number=a, ndigits=2)
        except ValueError:
            extra = 0
        rules = Rules().spare + Mode.FAST.value + steps(2) + Gun().aim()
        rules += Options().lives + size(1) + cube(1, 1)
        return helpers.scale(a) * RATE + shift + extra + rules + late() + known
    return duel

duel = make(11)
''',
    "helpers.py": """
FACTOR = 2
def scale(x):
    return FACTOR * x
def spare():
    return 33
class Weapon:
    def aim(self):
        return 0.75
class Gun(Weapon):
    pass
""",
    "lazy.py": "def late():\n    return 44\n",
}


@pytest.fixture
def identity(tmp_path, monkeypatch):
    """Write the model with one edit into a new folder, and return its identity."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def of(old="", new=""):
        assert any(old in text for text in FILES.values())
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        for name, text in FILES.items():
            (folder / name).write_text(text.replace(old, new))
        try:
            return function_identity(load_function("model.py:duel", folder))
        finally:
            sys.modules.pop("lazy", None)

    return of


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("+ extra", "- extra", ROOT),
        ("b=0.25", "b=0.5", ROOT),
        ("exp=3", "exp=4", ROOT),
        ("x * 7", "x * 8", ROOT),
        ("number=a, ndigits=2", "ndigits=a, number=2", ROOT),
        ("except ValueError", "except KeyError", ROOT),
        ("make(11)", "make(12)", "shift"),
        ("RATE = 0.5", "RATE = 0.6", "RATE"),
        ("[1.0, 2.0]", "[1.0, 3.0]", "TABLE"),
        ("rng(77)", "rng(78)", "DRAWS"),
        ("int = 55", "int = 56", "Options"),
        ("thing: 66", "thing: 67", "<lambda>"),
        ("mod=88", "mod=89", "cube"),
        ('"dee"', '"eve"', "NAMES"),
        ('"a+"', '"a*"', "PATTERN"),
        ("FAST = 10", "FAST = 20", "Mode"),
        ("bullets - 1", "bullets - 2", "Rules.spare"),
        ("int = 6", "int = 5", "Rules"),
        ("return 100", "return 101", "steps (2)"),
        ("FACTOR = 2", "FACTOR = 3", "FACTOR"),
        ("FACTOR * x", "FACTOR + x", "scale"),
        ("0.75", "0.8", "Weapon.aim"),
        ("return 44", "return 45", "late"),
    ],
)
def test_an_edit_that_can_change_a_result_is_seen_and_named(identity, old, new, changed):
    before, after = identity(), identity(old, new)
    assert before[changed] != after[changed]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"""Docstring."""', "# A comment.\n\n"),
        ("RATE = 0.5", "\n\n\nRATE = 1 / 2"),
        ("UNUSED = 1", "UNUSED = 2"),
        ("return 33", "return 34"),
        ("except ValueError:\n            extra", "except ValueError: extra"),
    ],
)
def test_an_edit_that_cannot_change_a_result_is_no_change(identity, old, new):
    assert identity() == identity(old, new)


def test_the_identity_is_the_same_in_other_processes_and_after_a_call(identity, tmp_path):
    expected = identity()
    script = (
        "import json, model; from gamesweep.pipeline.functions.identity import function_identity; "
        "model.duel(1); print(json.dumps(function_identity(model.duel)))"
    )
    for seed in "12":
        options = {"cwd": tmp_path / "0", "env": os.environ | {"PYTHONHASHSEED": seed}}
        printed = subprocess.check_output([sys.executable, "-c", script], **options)
        assert json.loads(printed) == expected


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("model.py", "as in model.py:duel"),
        ("other.py:duel", "there is no file"),
        ("model.py:dual", "duel"),
        ("model.py:RATE", "of type float"),
        ("broken.py:duel", r'(?s)failed:\nTraceback[^\n]*\n  File "[^"]*broken.py", line 2.*Zero'),
        ("no_such_package:duel", "No module named"),
    ],
)
def test_a_reference_that_cannot_be_loaded_is_explained(identity, tmp_path, reference, message):
    identity()
    (tmp_path / "0/broken.py").write_text("\n1 / 0")
    with pytest.raises(InputError, match=message):
        load_function(reference, tmp_path / "0")


@pytest.mark.parametrize(
    ("model", "helpers"),
    [
        ("class M:\n @functools.cache\n def __call__(self, a): return 1234\nf = M()", ""),
        ("class M:\n __call__ = functools.partialmethod(max, 1234)\nf = M()", ""),
        ("class Meta(type): k = 1234\nclass M(metaclass=Meta): pass\nf = lambda a: M.k", ""),
        ("g = numpy.frompyfunc(lambda a: 1234, 1, 1)\nf = lambda a: g(a)", ""),
        ("RATES = {'k': 1234}.values()\nf = lambda a: sum(RATES)", ""),
        ("f = lambda a: helpers.__dict__[a]", "K = 1234"),
        (
            "f = lambda a: helpers.K",
            "def __getattr__(name):\n if name == 'K': return 1234\n raise AttributeError(name)",
        ),
    ],
)
def test_an_edit_is_seen_through_an_indirection(model, helpers, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    identities = []
    for folder, number in zip("abc", ("1234", "1234", "4321"), strict=True):
        (tmp_path / folder).mkdir()
        files = {"model.py": f"import functools, numpy, helpers\n{model}", "helpers.py": helpers}
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text.replace("1234", number))
        identities.append(function_identity(load_function("model.py:f", tmp_path / folder)))
    assert identities[0] == identities[1] != identities[2]
