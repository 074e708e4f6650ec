"""Every relative link in the README, CONTRIBUTING.md and docs/ leads to a file and a heading."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives the page's headings."""
    tokens, seen = tokens_of(page), Counter()
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            parts = tokens[at + 1].children
            text = "".join(it.content for it in parts if it.type in ("text", "code_inline"))
            anchor = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links_of(page):
    for token in tokens_of(page):
        for part in token.children or ():
            if link := part.attrGet("href") or part.attrGet("src"):
                yield link


def resolves(link, page):
    parts = urlsplit(link)
    if parts.scheme or parts.netloc:
        return True
    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
    if target.is_file() and target.suffix == ".md" and parts.fragment:
        return unquote(parts.fragment) in anchors_of(target)
    return target.exists()


def broken_links(page):
    return [link for link in links_of(page) if not resolves(link, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_resolve(page):
    assert broken_links(page) == []


def test_missing_files_and_headings_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# `md`: a file\n\n## Limits\n\n## Limits\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n\n[a](#top) [b](other.md#md-a-file) [c](other.md#limits-1) [d](https://a.test/)\n"
        "`[code](code.md)` [e](#bottom) ![f](gone.png)\n\n"
        "| g |\n| --- |\n| [wrong](other.md#limits-2) |\n"
    )
    assert broken_links(page) == ["#bottom", "gone.png", "other.md#limits-2"]
