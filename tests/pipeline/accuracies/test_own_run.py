"""Own points on a real cluster."""

import pytest

import gamesweep


@pytest.mark.slow
def test_a_sweep_verifies_and_resumes_when_its_file_is_gone(tmp_path, cli):
    size = 40_000
    rows = (f"{n * 7919 % size / size},1/2,1,{n}" for n in range(size))
    file, out = tmp_path / "mine.csv", tmp_path / "out"
    file.write_text("\n".join(["x1,x2,x3,id", *rows]))
    query = "select id, x1, win1 from truel"
    results = gamesweep.run({"truel": {"points": file}}, out, workers=1, progress=False)
    whole = results.sql(query).to_pydict()
    assert whole["id"] == list(range(size))
    assert whole["x1"] == [n * 7919 % size / size for n in range(size)]
    assert (out / "_run" / "record.json").stat().st_size < 3000

    file.unlink()
    assert cli("verify", out).code == 0
    [second] = out.glob("truel/*/*/part-00001.parquet")
    second.unlink()
    assert cli("run", out, "--workers", 1).code == 0
    assert gamesweep.open_results(out).sql(query).to_pydict() == whole
