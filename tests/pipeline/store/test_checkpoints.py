import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gamesweep.pipeline.errors import CheckpointError, ForeignCheckpointError
from gamesweep.pipeline.store.checkpoints import StoredCheckpoints
from gamesweep.pipeline.store.directory import Directory


@pytest.fixture
def checkpoints(tmp_path):
    return StoredCheckpoints(Directory(tmp_path), "_run/checkpoints/x", "toy")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    name=st.text(min_size=1, max_size=12),
    array=arrays.arrays(
        st.sampled_from(["f8", "f4", "i2", "u1", "?"]), arrays.array_shapes(min_dims=0, min_side=0)
    ),
)
def test_any_array_comes_back_under_any_name(tmp_path_factory, name, array):
    checkpoints = StoredCheckpoints(Directory(tmp_path_factory.mktemp("any")), "here", "toy")
    checkpoints.save(name, array.T)
    loaded = checkpoints.load(name)
    np.testing.assert_array_equal(loaded, array.T, strict=True)
    assert loaded.flags.aligned
    assert loaded.flags.writeable  # Numba would compile again for a read-only array
    assert checkpoints.names() == {name}


def test_removing_some_keeps_the_rest(checkpoints):
    for name in "abc":
        checkpoints.save(name, np.arange(3))
    checkpoints.remove(["a", "never saved"])
    assert checkpoints.names() == {"b", "c"}
    with pytest.raises(CheckpointError, match="missing"):
        checkpoints.load("a")


def test_every_flipped_byte_and_every_cut_is_noticed_and_the_file_removed(checkpoints, tmp_path):
    checkpoints.save("a", np.arange(3.0))
    (file,) = tmp_path.rglob("a.npy")
    whole = file.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            with pytest.raises(CheckpointError, match="damaged"):
                checkpoints.load("a")
            assert checkpoints.names() == set()


def test_a_checkpoint_under_another_name_or_about_another_thing_gives_no_array(
    checkpoints, tmp_path
):
    checkpoints.save("a", np.arange(3), about="prizes 1,2")
    assert checkpoints.load("a", about="prizes 1,2").tolist() == [0, 1, 2]
    with pytest.raises(ForeignCheckpointError):
        checkpoints.load("a", about="prizes 1,3")
    (file,) = tmp_path.rglob("a.npy")
    file.rename(file.with_name("b.npy"))
    with pytest.raises(ForeignCheckpointError):
        checkpoints.load("b", about="prizes 1,2")
