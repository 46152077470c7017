import contextlib
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamesweep.pipeline.config
from gamesweep import InputError
from gamesweep.pipeline.config import catalog
from gamesweep.pipeline.sweeps import GAMES

fuzz = settings(max_examples=300, derandomize=True, deadline=None)
CLEAN = """\
# Déjà vu
[truel]
accuracy = { from = 0.1, to = 1, step = 0.1 }
x3 = [0.5, "2/3"]
air = "forbidden"
"""
BASE = {"truel": {"accuracy": {"from": 0.1, "to": 1, "step": 0.1}}}


def load(source, overrides=()):
    return gamesweep.pipeline.config.load(source, GAMES, overrides)


def plan_of(config):
    return [(partition.name, partition.settings) for partition in config.partitions]


def load_bytes(folder, data, name="my.toml"):
    (folder / name).write_bytes(data)
    return load(folder / name)


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "shift-jis": CLEAN.replace("Déjà vu", "三人の決闘").encode("shift_jis"),
    "capitals": CLEAN.upper().encode(),
    "spaces": CLEAN.replace('"forbidden"', '" forbidden "').replace("\n", " \t\n ").encode(),
    "no-break spaces": CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
    "quoted numbers": CLEAN.replace("0.1", '"0.1"').replace("0.5", '"50%"').encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_config_as_people_save_it_gives_the_clean_ones_plan(data, tmp_path):
    saved = load_bytes(tmp_path, data, name="""l'été "2" [a].toml""")
    assert plan_of(saved) == plan_of(load_bytes(tmp_path, CLEAN.encode()))
    assert saved.name == """l'été "2" [a]"""


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["déjà", "°", "€5", "Größe ½"])
def test_a_short_files_accents_are_read_rightly(name, encoding, tmp_path):
    text = f'name = "{name}"\n[truel]\naccuracy = 1\n'
    assert load_bytes(tmp_path, text.encode(encoding)).name == name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[truel]\naccuracy = 0,3", "line 2.*point, not a comma"),
        ('[truel]\naccuracy = "0,3"', "truel.accuracy.*decimal comma"),
        ("[truel]\naccuracy = [0,3]", "decimals with a point"),
        ("[truel]\naccuracy = {from = 0,1, to = 1, step = 0,1}", "point, not a comma"),
        ("[bidding]\nprizes = [1,000, 2,000]", "thousands without a comma"),
        ("[truel]\naccuracy = 30", '"30%" for a percentage'),
        ("[truel]\naccuracy = 1/3", "in quotes"),
        ("[truel]\nair = allowed", "words in quotes"),
        ("[truel]\nair = \u201callowed\u201d", "straight quotes"),
        ("[truel]\naccuracy = nan", "not a number"),
        ("[truel]\naccuracy = 1e999999999", "out of range"),
        ("[truel]\naccuracy = 1e-999999999", "out of range"),
        ("[truel]\nx1 = 1\nX1 = 0", "given twice"),
        ("[truel]\nx1 = 1\nx1 = 0\n", "once"),
        ("[truel]\nacuracy = 1", "unknown key 'acuracy': did you mean 'accuracy'"),
        ("[turel]\naccuracy = 1", "did you mean 'truel'"),
        ("truel = [1]", "one section"),
        ("[[truel]]\naccuracy = 1\n[[truel]]\naccuracy = 2", "no. 2: truel.accuracy"),
        ("accuracy = 1", "in no section"),
        ('name = "../up"\n[truel]\naccuracy = 1', "cannot name a folder"),
        ("```toml\n[truel]\naccuracy = 1\n```", "backticks"),
        ("", "nothing to sweep"),
        ("PK\3\4\0\0", "not text"),
        pytest.param("x = " + "[" * 5000, "nested too deep", id="deep"),
        pytest.param("x = " + "9" * 5000, "too long", id="long"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_bytes(tmp_path, text.encode())


def test_a_missing_file_or_preset_is_named(tmp_path):
    with pytest.raises(InputError, match="did you mean 'demo'"):
        load("demmo")
    with pytest.raises(InputError, match=r"none\.toml: No such file"):
        load(tmp_path / "none.toml")
    with pytest.raises(InputError, match="Is a directory"):
        load(tmp_path)


def test_decimals_beyond_a_double_stay_exact(tmp_path):
    config = load_bytes(tmp_path, b"[truel]\naccuracy = 0.99999999999999999999")
    assert Fraction(config.partitions[0].settings["x1"][0]) == 1 - Fraction(1, 10**20)


def test_a_dict_may_hold_fractions_and_arrays_and_is_left_alone():
    section = {"accuracy": np.array([0.25, 0.5]), "x3": Fraction(1, 3)}
    config = load({"truel": section, "cluster": {"jobs": 2}}, ["truel.air=forbidden"])
    assert json.dumps(config.sections) == json.dumps(
        {"truel": {"accuracy": [0.25, 0.5], "x3": "1/3", "air": "forbidden"}}
    )
    assert config.cluster == {"jobs": 2}
    assert "air" not in section


@pytest.mark.parametrize(
    ("override", "key", "value"),
    [
        (" Truel.Air = forbidden", "air", "forbidden"),
        ("truel.air=[allowed, forbidden]", "air", ["allowed", "forbidden"]),
        ("truel.air=allowed,forbidden", "air", ["allowed", "forbidden"]),
        ('truel.air=["allowed"]', "air", ["allowed"]),
        ("truel.x1=1/3", "x1", "1/3"),
        ("truel.x1=[1/3,50%,.6,1]", "x1", ["1/3", "50%", ".6", 1]),
        ("truel.x1={from=0,to=1,step=1/3}", "x1", {"from": 0, "to": 1, "step": "1/3"}),
        ("truel.accuracy.count=4", "accuracy", {"from": 0.1, "to": 1, "count": 4}),
        ("truel.all-equilibria=true", "all_equilibria", True),
    ],
)
def test_set_needs_no_quotes(override, key, value):
    assert load(BASE, [override]).sections["truel"][key] == value


@pytest.mark.parametrize("prizes", ["5,100,200", "1, 500, 2, 500", "1,2,100, 3", "0,100,0"])
def test_a_plain_list_is_not_taken_for_thousands(prizes):
    wanted = [int(prize) for prize in prizes.split(",")]
    assert load(BASE, [f"bidding.prizes={prizes}"]).sections["bidding"]["prizes"] == wanted


def test_set_can_remove_one_key():
    config = load(BASE, ["truel.accuracy=unset", "truel.sample.points=8"])
    assert config.sections == {"truel": {"sample": {"points": 8}}}


def test_set_can_drop_a_section():
    assert list(load("demo", ["bidding=false", "shootout=false"]).sections) == ["truel"]


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("truel.air", "section.key=value"),
        ("truel.air=", "section.key=value"),
        ("air=forbidden", "in no section"),
        ("truel.x1=0,5", "decimal comma"),
        ("bidding.prizes=1,000,2,000", "bidding.prizes: .* ambiguous.* write 1000 for one"),
        ("bidding.prizes=[1,500, 2,500]", "thousands: write 1500"),
        ("bidding.lead={from=0, to=10,000}", "thousands: write 10000"),
        ("truel.sample.points=1,048,576", "thousands: write 1048576"),
        ("truel.acuracy=unset", "no such key. The keys there are accuracy"),
        ("truel.x1=[0.5", "cannot read"),
        ("truel.accuracy.step.size=1", "no keys"),
    ],
)
def test_a_bad_override_is_refused_with_its_cause(override, cause):
    with pytest.raises(InputError, match=cause):
        load(BASE, [override])


@pytest.mark.parametrize("name", catalog.presets())
def test_every_preset_loads_and_describes_itself(name):
    assert load(name).name == name
    assert catalog.preset_text(name).startswith(f"# {catalog.presets()[name]}\n")


KEYS = ["accuracy", "x1", "accuracy.step", "accuracy.count", "air", "lineups", "sample", "sample.x"]
PIECES = [*"[]{},=./%\"' \n\\#-e01", "from", "to", "step", "points", "0.5", "1e999999999", "1e-300"]
scalars = st.sampled_from([0, 1, 0.5, 3, "1/3", "1e-400", "1e400", "WMS", True, None]) | st.floats()
ranges = st.dictionaries(st.sampled_from(["from", "to", "step", "count", "points"]), scalars)


def plans_or_is_refused(*arguments):
    with contextlib.suppress(InputError):
        for partition in load(*arguments).partitions:
            assert partition.estimate().rows > 0
            assert json.loads(json.dumps(partition.settings)) == partition.settings


@fuzz
@given(st.sampled_from(KEYS), st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_override_gives_a_plan_or_a_message(key, text):
    plans_or_is_refused(BASE, [f"truel.{key}={text}"])


@fuzz
@given(st.sampled_from(KEYS), st.recursive(scalars | ranges, st.lists, max_leaves=4))
def test_any_value_gives_a_plan_or_a_message(key, value):
    plans_or_is_refused({"truel": BASE["truel"] | {key: value}})


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_preset_says_that_it_brings_a_tolerance(tmp_path):
    small = ["bidding.cards=3"]
    with pytest.warns(UserWarning, match=r"goofspiel-15 .* off by 0.001.*bidding.tolerance=unset"):
        load("goofspiel-15", small)
    for chosen in "unset", "0.01":
        load("goofspiel-15", [*small, f"bidding.tolerance={chosen}"])
    load_bytes(tmp_path, b"[bidding]\ncards = 3\ntolerance = 1e-3")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="over 16 MiB"):
        load_bytes(tmp_path, CLEAN.encode() + b"#" * 2**24)
