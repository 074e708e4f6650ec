"""Parses bytes into a tree, within limits that bound the time and memory of all later steps."""

import re
from functools import partial
from itertools import islice

import turbohtml
from turbohtml import Document, Element, Node

from crawlerproj.extract.html.templates import fill_templates

MOST_TAGS = 1_500_000
MOST_ELEMENTS = 1_000_000
MOST_LINKS = 400_000
MOST_ATTRIBUTE_CHARACTERS = 64_000_000
MOST_ATTRIBUTES = 1_000  # Of one element.
LONGEST_CLASS = 10_000
# Browsers show pages whose tags are never closed, so depth alone fails none. Only the amount of
# deep content does, since a step may visit that content once for each of its ancestors.
DEEP = 128
MOST_DEEP_ELEMENTS = 10_000
MOST_DEEP_CHARACTERS = 1_000_000

_STEP = 125_000  # Tags.
_ONE_STEP = re.compile(rb"(?:[^<]*+<){%d}+" % _STEP)
_TEMPLATE_INITIAL = re.compile(rb"[tT](?<=[<\0/].)(?i:(?=\0?e\0?m\0?p\0?l))")
_AT_DEPTH = "/*" * DEEP
_LINKS = ("a", "area", "frame", "iframe", "img")
# The parser reopens these in each block until they are closed, with all their attributes.
_REOPENED = tuple("a b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905


class PageTooComplex(ValueError):
    """The page is past a limit, which the message names."""


def parse(data: bytes, charset: str | None, url: str = "") -> Document:
    """Parses HTML into a tree, or raises `PageTooComplex`.

    The page's URL counts towards the limits, as each relative link repeats it.
    """
    if len(data) > _STEP and (tags := data.count(b"<")) > _STEP:
        _check(tags, MOST_TAGS, "tags")
        _check_in_steps(data, charset)
    document = _parse(data, charset)
    # The other checks visit every attribute, which only a large page is worth.
    most_unchecked = MOST_ATTRIBUTE_CHARACTERS * 8 // (len(data) + len(url) + 1)
    if _check_tree(document, len(data)) > most_unchecked:
        if next(islice(document.iter_elements(_LINKS + _REOPENED), most_unchecked, None), None):
            _check_links_and_attributes(document, url)
        _check_ancestors(document)
    return document


def _parse(data: bytes, charset: str | None) -> Document:
    # Left to attach shadow roots itself, the parser crashes on a few thousand nested ones.
    parse = partial(
        turbohtml.parse,
        data,
        positions=False,
        detect_encoding=True,
        allow_declarative_shadow_roots=False,
    )
    try:
        document = parse(encoding=charset)
    except LookupError:  # Browsers ignore a header's charset that they don't know.
        document = parse()
    fill_templates(document)
    return document


def _check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise PageTooComplex(f"the page has more than {limit:,} {what}")


def _count(root: Node, path: str) -> int:
    count = root.xpath(f"count({path})")
    assert isinstance(count, float)
    return int(count)


def _check_in_steps(data: bytes, charset: str | None) -> None:
    """Checks the limits on ever longer starts of a page, before it is parsed whole.

    One tag can make 17 elements, and the parser can't be stopped.
    """
    data = _TEMPLATE_INITIAL.sub(b"x", data)  # What a <template> holds would go uncounted.
    end = 0
    while step := _ONE_STEP.match(data, end):
        end = step.end()
        _check_tree(_parse(data[:end], charset), end)


def _check_tree(document: Document, size: int) -> int:
    """Checks a tree against the limits, and returns the number of its elements."""
    elements = _count(document, "/descendant::*")
    _check(elements, MOST_ELEMENTS, "elements")
    if elements > MOST_DEEP_ELEMENTS or size > MOST_DEEP_CHARACTERS:
        _check_depth(document)
    return elements


def _check_depth(document: Document) -> None:
    elements = characters = 0
    for top in document.xpath_iter(_AT_DEPTH):
        assert isinstance(top, Element)
        elements += 1 + _count(top, "descendant::*")
        _check(elements, MOST_DEEP_ELEMENTS, f"elements nested {DEEP} deep or deeper")
        characters += len(top.text)
        _check(characters, MOST_DEEP_CHARACTERS, f"characters nested {DEEP} deep or deeper")


def _check_ancestors(document: Document) -> None:
    """Limits the attributes of ancestors, which selectors read again for each descendant."""
    if _count(document, f"/descendant::*/@*[{MOST_ATTRIBUTES + 1}]"):
        raise PageTooComplex(f"an element has more than {MOST_ATTRIBUTES:,} attributes")
    if _count(document, f"//@class[string-length() > {LONGEST_CLASS}]"):
        raise PageTooComplex(f"a class attribute has more than {LONGEST_CLASS:,} characters")


def _check_links_and_attributes(document: Document, url: str) -> None:
    links = sum(1 for _ in document.iter_elements(_LINKS))
    _check(links, MOST_LINKS, "links and images")
    bases = (len(base.attr("href") or "") for base in document.iter_elements("base"))
    characters = links * (len(url) + max(bases, default=0))
    for element in document.iter_elements(_REOPENED):
        if characters > MOST_ATTRIBUTE_CHARACTERS:
            break
        for name in element.attrs:
            characters += len(name) + len(element.attr(name) or "")
    _check(characters, MOST_ATTRIBUTE_CHARACTERS, "characters of links and inline attributes")
