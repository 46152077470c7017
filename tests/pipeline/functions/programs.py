"""Programs in the styles that people write. Each `script.py` defines `f(a)`.

A line `# model.py` starts another file. Run as a script, this module takes the folders of such
programs, and for each prints what `f` returns in a child process and when it is called directly.
"""

import json
import os
import sys
import traceback
import types
from pathlib import Path

PROGRAMS = {
    "a module's variable set by the function": """
import model
def f(a):
    model.RATE = a
    return model.run()
# model.py
RATE = 1
def run(): return 10 * RATE
""",
    "a global set by a helper": """
import model
def f(a):
    model.add(a)
    return model.total
# model.py
total = 0
def add(a):
    global total
    total = 2 * a
""",
    "decimal's precision, set by a module and by the script": """
import decimal
from model import tiny
decimal.getcontext().rounding = decimal.ROUND_DOWN
def f(a): return tiny(a), round(decimal.Decimal("1.9"), 0)
# model.py
from decimal import Decimal, getcontext
context = getcontext()
context.prec = 60
def tiny(a): return (a + Decimal(10) ** -40) - a, context is getcontext()
""",
    "an enum imported in a helper's body": """
from kinds import Kind
from model import is_fast
def f(a): return is_fast(Kind(a % 2))
# kinds.py
import enum
class Kind(enum.Enum):
    FAST = 0
    SLOW = 1
# model.py
def is_fast(kind):
    from kinds import Kind
    return kind == Kind.FAST
""",
    "the command line, also at a module's top": """
import sys, options
def f(a): return "--fast" in sys.argv, options.parse().fast
# options.py
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--fast", action="store_true")
parse = lambda: parser.parse_args()
ARGS = parse()
""",
    "globals() and eval": """
K = 7
def step2(): return 20
def step3(): return 30 + K
def f(a): return globals()[f"step{min(a, 3)}"](), eval("K * a")
""",
    "a raised recursion limit": """
import sys
sys.setrecursionlimit(20_000)
def depth(n): return n and 1 + depth(n - 1)
def f(a): return depth(2000 * a)
""",
    "pandas' options": """
import pandas as pd
pd.set_option("mode.chained_assignment", None)
def f(a): return pd.get_option("mode.chained_assignment")
""",
    "mpmath": """
from mpmath import mp
mp.dps = 50
def f(a): return str(mp.sqrt(a))
""",
    "a pool on the script's and a module's helpers": """
import concurrent.futures, multiprocessing, model
FORK = "fork"
def square(x): return x * x
def f(a):
    with multiprocessing.get_context(FORK).Pool(2) as pool:
        first = pool.map(square, range(a))
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(FORK)) as pool:
        return first, list(pool.map(model.cube, range(a)))
# model.py
def cube(x): return x ** 3
""",
    "a dict shared by a module, its defaults and the script": """
from model import PARAMS, run
inner = PARAMS["inner"]
PARAMS["k"] = 5
def f(a):
    inner["x"] = a
    return run()
# model.py
PARAMS = {"k": 1, "inner": {"x": 0}}
def run(params=PARAMS): return params["k"] * PARAMS["inner"]["x"]
""",
    "sentinels": """
import model
def f(a): return model.get(), model.Box().get(), model.get(model.MISSING), model.get(a)
# model.py
MISSING = object()
def get(x=MISSING): return x is MISSING
class Box:
    def get(self, x=MISSING): return x is MISSING
""",
    "patched functions, methods and class attributes": """
import functools, model
def doubled(g): return functools.wraps(g)(lambda *x: 2 * g(*x))
model.base = doubled(model.base)
model.Gun.power = 3
model.Gun.aim = lambda self: 100
def f(a): return model.Gun().fire(a)
# model.py
def base(a): return a
class Gun:
    power = 1
    def aim(self): return 0
    def fire(self, a): return self.aim() + self.power * base(a)
""",
    "random data made at import": """
import model
def f(a): return a * model.WEIGHTS.sum()
# model.py
import numpy as np
WEIGHTS = np.random.rand(5)
""",
    "a module edited after its import": """
import pathlib, model
pathlib.Path("model.py").write_text("RATE = 0\\nclass Gun: pass")
def f(a): return model.Gun().fire(a)
# model.py
import threading
RATE, LOCK = 3, threading.Lock()
class Gun:
    def fire(self, a):
        with LOCK: return RATE * a
""",
    "a top level that cannot run twice": """
from model import f
# model.py
import os
os.mkdir("figures")
class Gun: power = 2
def f(a): return Gun.power * a
""",
    "a connection beside a changed setting": """
import model
from model import DB
model.SIM.rate = 4
def f(a): return model.SIM.run(a), DB.execute("select 1").fetchone()
# model.py
import sqlite3
DB = sqlite3.connect(":memory:")
class Sim:
    def __init__(self): self.rate, self.handles = 1, {"db": DB}
    def run(self, a): return self.handles["db"].execute("select ? * ?", (a, self.rate)).fetchone()
SIM = Sim()
""",
    "a package with relative imports, and one without __init__": """
import lab.core, solvers.mine
lab.settings.SCALE = 9
def f(a): return lab.core.run(a) + solvers.mine.K
# lab/__init__.py
from . import settings
# lab/settings.py
SCALE = 1
# lab/core.py
def run(a):
    from .settings import SCALE
    return SCALE * a
# solvers/mine.py
K = 100
""",
    "a module found by its name": """
import importlib, plan2, plan3
plan3.K = -3
def f(a): return importlib.import_module(f"plan{min(a, 3)}").K
# plan2.py
K = 2
# plan3.py
K = 3
""",
    "a registry filled by decorators": """
import core, plugins
@core.register
def third(a): return -a
def f(a): return {name: each(a) for name, each in core.REGISTRY.items()}
# core.py
REGISTRY = {}
def register(g):
    REGISTRY[g.__name__] = g
    return g
# plugins.py
from core import register
@register
def first(a): return a + 1
""",
    "a module that registers with a library": """
import codecs, shouting
def f(a): return codecs.encode("a" * a, "shout")
# shouting.py
import codecs
codecs.register({"shout": codecs.CodecInfo(lambda text: (text.upper(), 0), None)}.get)
""",
    "caches and dispatch": """
import functools, model
model.BASE = 2
@functools.singledispatch
def size(x): return "any"
size.register(int, lambda x: "int")
@functools.lru_cache(None)
def twice(n): return 2 * model.fib(n)
def f(a): return twice(20 * a), size(a), size(""), model.show(a)
# model.py
import functools
BASE = 1
@functools.cache
def fib(n): return BASE if n < 2 else fib(n - 1) + fib(n - 2)
@functools.singledispatch
def show(x): return "any"
@show.register
def _(x: int): return BASE
""",
    "closures that share a variable": """
def make():
    total = 0
    def put(a):
        nonlocal total
        total = a
    return put, lambda: total
put, get = make()
def f(a): return put(a), get()
""",
    "dataclasses, named tuples, ABCs and exceptions": """
import dataclasses, model
@dataclasses.dataclass
class Mine(model.Base):
    extra: list = dataclasses.field(default_factory=list)
    def size(self): return super().size() + 1
START = model.Point(1, 2)
def f(a):
    try: model.fail()
    except model.Oops: return dataclasses.asdict(Mine(a)), Mine(a).size(), model.is_point(START)
# model.py
from __future__ import annotations
import abc, dataclasses, typing
class Oops(Exception): pass
class Point(typing.NamedTuple):
    x: int
    y: int = 0
@dataclasses.dataclass
class Base(abc.ABC):
    n: int = 1
    K: typing.ClassVar[int] = 2
    @abc.abstractmethod
    def size(self) -> Unknown: return self.n * self.K
def fail(): raise Oops
def is_point(p): return isinstance(p, Point)
""",
    "pydantic, and names that only a type checker has": """
import typing, pydantic, model
if typing.TYPE_CHECKING: from nowhere import Thing
class Mine(pydantic.BaseModel):
    lives: int = 3
def f(a: THING): return Mine(lives=str(a)).lives, model.Options(n=a).model_dump()
# model.py
import pydantic
class Options(pydantic.BaseModel):
    n: int
    rate: float = 0.5
""".replace("THING", "Thing" if sys.version_info >= (3, 14) else "'Thing'"),
    "errors in place of warnings": """
import warnings, numpy as np
np.seterr(divide="raise")
warnings.simplefilter("error", UserWarning)
def caught(g):
    try: g()
    except Exception as error: return type(error).__name__
def f(a): return caught(lambda: np.float64(a) / 0), caught(lambda: warnings.warn("x"))
""",
    "the environment, the folder and a data file": """
import os, model
os.environ["RATE"] = "7"
def f(a): return a * int(os.environ["RATE"]), model.data(), open("k.txt").read()
# model.py
from pathlib import Path
def data(): return Path(__file__).with_name("k.txt").read_text()
# k.txt
11
""",
    "an installed package's setting, and a patched library": """
import math, sys
sys.path.insert(0, "site-packages")
import theirs
from theirs import config
theirs.RATE, config.power = 3, 2
math.half = lambda x: x / 2
def f(a): return theirs.run(a), math.half(a), config is theirs.config
# site-packages/theirs.py
class Config: pass
RATE, config = 1, Config()
config.power = 1
def run(a): return RATE * a ** config.power
""",
    "a submodule of a library": """
import xml.dom.minidom
def f(a): return xml.dom.minidom.parseString(f"<a>{a}</a>").toxml()
""",
    "a module that reads the script": """
K = 6
from model import f
# model.py
from __main__ import K
def f(a): return K * a
""",
    "pickle, copy and logging inside the function": """
import copy, logging, pickle, model
class Own:
    def __init__(self, a): self.a = a
def f(a):
    model.log.debug("at %s", a)
    return pickle.loads(pickle.dumps(model.Gun(a))).a, copy.deepcopy(Own(a)).a, model.log.level
# model.py
import logging
log = logging.getLogger(__name__)
log.setLevel(15)
class Gun:
    def __init__(self, a): self.a = a
""",
    "a bound method and a partial": """
import functools, model
gun = model.Gun()
gun.power = 5
f = functools.partial(gun.fire, b=2)
# model.py
class Gun:
    __slots__ = ("power",)
    def fire(self, a, b): return self.power * a + b
""",
    "a forked child that exits": """
import os, sys
def f(a):
    if not (pid := os.fork()): sys.exit(a)
    return os.waitstatus_to_exitcode(os.wait()[1])
""",
    "numba": """
import numba, model
@numba.njit("int64(int64)")
def twice(x): return 2 * x
def f(a): return twice(a), model.scaled(a)
# model.py
import numba
K = 3
@numba.njit
def scaled(x): return K * x
""",
}
_DATABASE = """
def f(a): return model.SIM.db.execute("select 1").fetchone(), model.query()
# model.py
import sqlite3
def connect(name):
    global DB
    DB = sqlite3.connect(name)
def query(): return DB.execute("select 1").fetchone(), POOL[0].execute("select 1").fetchone()
def fill(): DB.execute("create table t (x)")
class Sim:
    def __init__(self, name): self.db = sqlite3.connect(name)
connect(":memory:")
SIM, POOL = Sim(":memory:"), [sqlite3.connect(":memory:")]
"""
PROGRAMS["connections that a direct call has used"] = f"import model\nmodel.query(){_DATABASE}"
CHANGED_CONNECTIONS = [
    f"import model, sqlite3\n{change}{_DATABASE}"
    for change in (
        'model.DB = sqlite3.connect("other.db")',
        'model.connect("other.db")',
        'model.SIM = model.Sim("other.db")',
        'model.POOL[0] = sqlite3.connect("other.db")',
        'setattr(model, "S" + "IM", model.Sim("other.db"))',
        "model.fill()",
        'from model import DB as db; db.execute("create table t (x)")',
    )
]
POINTS = [2, 3, 4]


def write(program, folder):
    lines = {(name := "script.py"): []}
    for line in program.splitlines(keepends=True):
        if line.startswith("# "):
            lines[name := line[2:].strip()] = []
        else:
            lines[name].append(line)
    for name, text in lines.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(text))


def compare(folder):
    """Run a script as Python would, and call its function in a child process and here."""
    from gamesweep.pipeline.sweeps.function import plan

    os.chdir(folder)
    sys.argv, sys.path[0], sys.dont_write_bytecode = ["script.py", "--fast"], folder, True
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.plan = lambda function: plan({"call": function, "axes": {"a": POINTS}})
    ending = "\ndef shown(a): return repr(f(a))\nplan(f)\n(partition,) = plan(shown)"
    exec(compile(Path("script.py").read_text() + ending, "script.py", "exec"), vars(main))
    partition = main.partition
    for file in Path().rglob("*.py"):  # Workers need no files, and edits have no effect.
        if "site-packages" not in file.parts:
            file.write_text("raise SystemExit")
    outcome = partition.job(range(len(POINTS))).run(None, partition.code.packed)
    swept = str(outcome.failure) if outcome.failure else outcome.rows["value"].to_pylist()
    sys.exit = os._exit  # Or a forked child would go on with this function.
    return swept, list(map(main.shown, POINTS))


if __name__ == "__main__":
    import gamesweep.pipeline.sweeps.function  # noqa: F401

    this_module = sys.modules["__main__"]
    for folder in sys.argv[1:]:
        if not (pid := os.fork()):
            try:
                answer = compare(folder)
            except BaseException:
                answer = traceback.format_exc(), None
            Path(folder, "answer.json").write_text(json.dumps(answer))
            os._exit(0)
        os.waitpid(pid, 0)
