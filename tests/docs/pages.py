"""Read a page of the docs: its examples, and where its links lead."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = {"sh", "python", "sql", "toml"}
NOT_RUN = re.compile(r"<!--\s*not run: \S.*-->", re.DOTALL)


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    line: int
    shown: str = ""
    """The `text` block right after it: output that must appear."""


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    tokens = [None, *parse(page), None]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if language(token) not in RUNNABLE:
            continue
        if before and before.type == "html_block" and NOT_RUN.search(before.content):
            continue
        shown = after.content if language(after) == "text" else ""
        yield Example(language(token), token.content, token.map[0] + 1, shown)


def language(token):
    return token.info.strip() if token and token.type == "fence" else None


def broken_links(page):
    """The relative links that lead to no file, or to no heading in it."""
    inline = [child for token in parse(page) for child in token.children or []]
    targets = filter(None, (token.attrGet("href") or token.attrGet("src") for token in inline))
    return [target for target in targets if not resolves(page, target)]


def resolves(page, target):
    url = urlsplit(target)
    if url.scheme:
        return True
    file = page.parent / unquote(url.path) if url.path else page
    if file.is_file() and file.suffix == ".md" and url.fragment:
        return unquote(url.fragment) in anchors(file)
    return file.exists()


def anchors(page):
    """The headings' anchors, as GitHub makes them."""
    tokens = parse(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}
