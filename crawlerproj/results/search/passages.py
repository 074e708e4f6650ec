"""Cuts a page into passages of plain text, and weighs the terms of each."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from crawlerproj.document_types import PLAIN
from crawlerproj.formats.base import Anchors
from crawlerproj.formats.blocks import lines_and_code
from crawlerproj.formats.chunking import chunks_of
from crawlerproj.records import Page
from crawlerproj.results.search.terms import terms_in
from crawlerproj.store.search_index import LEVELS, StoredPassage

_SIZE = 400  # Tokens of Markdown.
# BM25's constants. The usual length is fixed, so that no weight depends on other pages.
_SATURATION, _LENGTH_MATTERS, _USUAL_TERMS = 1.2, 0.6, 120
_IN_TITLE, _IN_HEADING, _IN_URL = 2, 2, 1  # How many occurrences in the text each is worth.
_LONGEST_LABEL = 500

_parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}
# An escape and inline code are matched only to be passed over.
_SIMPLE_LINK = re.compile(
    r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)"
    r"|(?<!!)\[(?P<label>(?:[^\[\]\\`]++|\\.|`[^`]++`(?!`))++)\]"
    r'\(https?://[^\s()\\]++(?: "[^"\\]*+")?\)'
)
_EDGE = "\u2e00"  # Punctuation, like the brackets that it stands for, so emphasis reads the same.


def passages_of(record: Page, anchors: Anchors) -> Iterator[StoredPassage]:
    """A page with no text has one empty passage, so that its title and URL can be found."""
    url, is_plain = record["url"], record.get("media_type") == PLAIN
    chunks = [
        (chunk.url, chunk.headings, chunk.text if is_plain else visible_text(chunk.text))
        for chunk in chunks_of(record, _SIZE, anchors=anchors)
    ]
    of_page = _label(record["title"], _IN_TITLE) + _label(unquote(url.partition("//")[2]), _IN_URL)
    for link, headings, text in chunks or [(url, [], "")]:
        counts = terms_in(text)
        length = 1 - _LENGTH_MATTERS + _LENGTH_MATTERS * counts.total() / _USUAL_TERMS
        counts.update(of_page)
        counts.update(_label(" ".join(headings), _IN_HEADING))
        half = _SATURATION * length
        levels = {term: int(LEVELS * count / (count + half)) for term, count in counts.items()}
        yield StoredPassage(link, headings, text, levels)


def visible_text(markdown: str) -> str:
    """What a reader sees of Markdown: no marks, escapes or link targets. A block is a line."""
    if _EDGE in markdown or "](" not in markdown:
        return _parsed(markdown)
    # Links are most of the parser's work, so the simple ones are taken out first.
    lines = (
        line if is_code or "](" not in line else _SIMPLE_LINK.sub(_link_text, line)
        for line, is_code in lines_and_code(markdown)
    )
    return _parsed("\n".join(lines)).replace(_EDGE, "").strip()


def _link_text(link: re.Match[str]) -> str:
    return f"{_EDGE}{link['label']}{_EDGE}" if link["label"] else link[0]


def _parsed(markdown: str) -> str:
    pieces = []
    for token in _parser.parse(markdown):
        if token.type == "inline":
            pieces.append(_inline(token))
        elif token.type in ("th_close", "td_close"):
            pieces.append("\t")
        elif token.type in ("paragraph_close", "heading_close", "tr_close"):
            pieces.append("\n")
        elif token.type in ("fence", "code_block", "html_block"):
            pieces.append(token.content)
    return "".join(pieces).replace("\t\n", "\n").strip()


def _inline(token: Token) -> str:
    if token.type == "html_inline":
        return " " if token.content.startswith("<br") else ""
    if token.children:
        return "".join(map(_inline, token.children))
    return _BREAKS.get(token.type, token.content)


def _label(text: str, worth: int) -> Counter[str]:
    return Counter(dict.fromkeys(terms_in(text[:_LONGEST_LABEL]), worth))
