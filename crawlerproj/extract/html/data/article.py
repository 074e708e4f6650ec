"""Decides whether a page is one article, and reads its authors and dates."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any

from turbohtml import Document, Element, Text

from crawlerproj.extract.html.data.markup import Markup, Thing, listed, text_in, types_of
from crawlerproj.urls import split

_ARTICLE_TYPE = re.compile(r"article$|^(?:live)?blogposting$|^report$")
_LISTING_TYPES = {"collectionpage", "searchresultspage", "profilepage"}
_OTHER_TYPES = {"discussionforumposting", "qapage", "product"}
_PUBLISHED = (
    "article:published_time", "og:published_time", "citation_publication_date", "citation_date",
    "dc.date.issued", "dcterms.issued", "dc.date", "pubdate", "publish_date", "date",
)  # fmt: skip
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified")
_AUTHORS = ("author", "article:author", "dc.creator")
_AUTHOR = "[rel~=author], [itemprop=author], .author-name, .author a, .author:not(:has(a))"
_ARTICLE_PATH = re.compile(
    r"/(?:blogs?|news|posts?|articles?|stories|20\d\d/\d\d?)/[^?]*[a-z]-[a-z]"
)
_LISTING_PATH = re.compile(r"^/$|/(?:tags?|category|author)/[^/]+/?$|/page/\d+/?$")
_DATELINE = "time, .published, .post-date, .entry-date, .post-meta, .date, .byline"
_ASIDE = "aside, nav, .sidebar, .widget, #comments, .comments, .comment, .related"
_BY = re.compile(r"^(?:(?:written|posted) )?(?:by|von|par|por|door|author|autor):? ", re.I)
_DATE_IN_TEXT = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?\.\d\d?\.\d{4}|\d\d? [A-Z][a-z]{2,8} \d{4}"
    r"|[A-Z][a-z]{2,8} \d\d? \d{4}"
)
_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")
_LEAST_PROSE = 400  # Characters in paragraphs, for a page without an article's markup.


def read_article(document: Document, markup: Markup, url: str) -> dict[str, Any] | None:
    """The field `article`, or None for a listing or a page of another kind."""
    items = [*markup.subjects, *(it for _, it in markup.microdata)]
    things = [it for it in items if any(map(_ARTICLE_TYPE.search, types_of(it)))]
    heading = document.select_one("article h1") or document.select_one("h1")
    if _is_another_kind(markup, items, things) or _is_listing(document, heading, url):
        return None
    box = (heading.closest("article, main, body") if heading else None) or document
    declared = [*(it.get("datePublished") for it in things), *map(markup.meta, _PUBLISHED)]
    published = _first_date(declared) or _first_date(_datelines(box, heading))
    authors = (
        _names(markup.resolved(one) for it in things for one in listed(it.get("author")))
        or _names(markup.metas.get("citation_author", []))
        or _names(it.text for it in _own(box, _AUTHOR)[:1])
        or _names(map(markup.meta, _AUTHORS))[:1]
        or _names(it.text for it in _own(box, ".byline")[:1])
    )
    if not things and not markup.meta(*_PUBLISHED[:4]):
        signs = (
            (markup.meta("og:type") or "").lower() == "article",
            published,
            authors,
            heading and heading.closest("article"),
            _ARTICLE_PATH.search(split(url)[2]),
        )
        # Blog software calls every page an article, so a date or a telling URL must be there too.
        if sum(map(bool, signs)) < 2 or not (published or signs[-1]):
            return None
        if sum(len(it.text) for it in box.select("p")[:50]) < _LEAST_PROSE:
            return None
    changed = [*(it.get("dateModified") for it in things), *map(markup.meta, _MODIFIED)]
    return {"authors": authors, "published": published, "modified": _first_date(changed)}


def iso_date(text: str) -> str | None:
    """A date in ISO 8601, with its time if it has one. None where day and month could swap."""
    if text.startswith(("0", "1970-01-01")) and text[:4].isdigit():  # An unset date.
        return None
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    with suppress(ValueError):
        return datetime.fromisoformat(text.replace(" UTC", "Z")).isoformat()
    if re.match(r"\w{3}, \d\d? \w{3} \d{4} \d\d:", text):
        with suppress(ValueError):
            return parsedate_to_datetime(text).isoformat()
    if match := _DATE_IN_TEXT.search(re.sub(r"(?<=\d)(?:st|nd|rd|th)|,|(?<=[a-z])\.", "", text)):
        for form in _FORMATS:
            with suppress(ValueError):
                return datetime.strptime(match[0], form).date().isoformat()
    return None


def _is_another_kind(markup: Markup, items: list[Thing], articles: list[Thing]) -> bool:
    """Whether the markup describes a list, a forum's thread or something for sale."""
    if len({text_in(it.get("headline") or it.get("name")) for it in articles} - {None}) > 2:
        return True
    if any(types_of(it) & _LISTING_TYPES for it in markup.subjects):
        return True
    if "product" in (markup.meta("og:type") or "").lower():
        return True
    return not articles and any(types_of(it) & _OTHER_TYPES for it in items)


def _is_listing(document: Document, heading: Element | None, url: str) -> bool:
    """Whether the page is a front page, an archive, or a heading over teasers of other pages."""
    if _LISTING_PATH.search(split(url)[2]):
        return True
    teasers = _own(document, "article :is(h1, h2, h3) > a[href]:not([href^='#'])")
    if heading and any(it.parent == heading for it in teasers):
        return sum(it.closest("h1") is not None for it in teasers) > 1
    if not teasers or (heading and heading.closest("article")):
        return False
    paragraphs = document.select("p")[:200]
    teased = {it.closest("article") for it in teasers}
    prose = (
        it for it in paragraphs if not it.closest(_ASIDE) and it.closest("article") not in teased
    )
    return sum(len(it.text) for it in prose) < _LEAST_PROSE


def _datelines(box: Document | Element, heading: Element | None) -> Iterator[str]:
    """Yields the texts that may date an article: marked ones, then short lines by its heading."""
    marked = _own(box, _DATELINE)
    if len(marked) <= 4:
        yield from (it.attr("datetime") or it.text for it in marked)
    if heading:
        for node in (*islice(heading.following, 60), *islice(heading.preceding, 15)):
            if isinstance(node, Element) and node.tag == "time":
                yield node.attr("datetime") or ""
            elif isinstance(node, Text) and len(text := node.text.strip()) < 60:
                yield "" if "updated" in text.lower() else text


def _own(box: Document | Element, selector: str) -> list[Element]:
    return [it for it in box.select(selector)[:30] if not it.closest(_ASIDE)]


def _first_date(values: Iterable[Any]) -> str | None:
    return next(filter(None, (iso_date((text_in(it) or "")[:100]) for it in values)), None)


def _names(values: Iterable[Any]) -> list[str]:
    names = (_BY.sub("", text_in(value) or "") for value in values)
    return list(
        dict.fromkeys(it for it in names if 1 < len(it) < 80 and not re.search(r"/|\d{4}", it))
    )
