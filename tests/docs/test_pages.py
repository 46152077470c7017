"""The README and every page of the docs do what they say. Try one with `-k tutorial`."""

import re

import pytest

from tests.docs.pages import PAGES, ROOT, broken_links, examples
from tests.docs.reader import PresetRuns, Reader


def sweeps(page):
    return any(
        call in example.code
        for example in examples(page)
        for call in ("gamesweep run", "gamesweep.run(", "refine=")
    )


@pytest.fixture(scope="session")
def preset_runs(tmp_path_factory):
    return PresetRuns(tmp_path_factory.mktemp("preset-runs"))


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.slow] if sweeps(page) else [])
        for page in PAGES
        if any(examples(page))
    ],
)
def test_the_examples_run_and_print_what_the_page_shows(page, preset_runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(preset_runs)
    for example in examples(page):
        try:
            reader.follow(example)
        except Exception as error:
            error.add_note(f"In the example at {page.relative_to(ROOT)}:{example.line}")
            raise


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_relative_links_resolve(page):
    assert broken_links(page) == []


def test_the_menu_has_every_page():
    listed = re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text())
    pages = [page.relative_to(ROOT / "docs").as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert sorted(listed) == sorted(pages)
