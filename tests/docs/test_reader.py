"""The check of the docs can fail."""

import pytest

from tests.docs.pages import Example, broken_links, examples
from tests.docs.reader import Reader, commands, first_missing_line


def test_examples_pair_with_their_output_and_marked_ones_are_left_out(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\nprint(1)\n```\n\n```text\n1\n```\n\n"
        "<!-- not run: takes hours -->\n```sh\ngamesweep run big\n```\n\n"
        "```sql\nSELECT 1\n```\n\nProse.\n\n```text\nnot output\n```\n"
    )
    assert list(examples(page)) == [
        Example("python", "print(1)\n", 1, "1\n"),
        Example("sql", "SELECT 1\n", 14),
    ]


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `air` map\n[a](#the-air-map) [b](page.md#gone) ![c](gone.png)")
    assert broken_links(page) == ["page.md#gone", "gone.png"]


@pytest.mark.parametrize(
    ("shown", "found"),
    [("a 0.389", True), ("a ... b", True), ("a 0.3...", True), ("a 0.38", False), ("2", False)],
)
def test_shown_output_must_appear_with_whole_numbers(shown, found):
    assert (first_missing_line(shown, "a    0.389 -2 b\n") is None) == found


def test_a_quoted_argument_may_span_lines():
    lines = ["# why", 'gamesweep query out "', 'SELECT 1"', "", "gamesweep presets"]
    assert list(commands(lines)) == ['gamesweep query out "\nSELECT 1"', "gamesweep presets"]


@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        (Example("python", "print(1)", 1, shown="2"), "The page shows '2'"),
        (Example("sh", "gamesweep no-such-command", 1), "no-such-command"),
        (Example("sh", "true", 1), "not run"),
        (Example("sql", "SELECT 1", 1), "needs a `gamesweep run`"),
    ],
)
def test_a_wrong_example_fails(example, complaint):
    with pytest.raises(AssertionError, match=complaint):
        Reader(preset_runs=None).follow(example)
