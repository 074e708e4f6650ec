"""Decides whether a page is one article, and reads its authors and dates."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from turbohtml import Document, Element

from crawlerproj.extract.html.data.markup import Markup, Thing, listed, text_in, types_of
from crawlerproj.urls import split

_ARTICLE_TYPE = re.compile(r"article$|^(?:live)?blogposting$|^report$")
_LISTING_TYPES = {"collectionpage", "searchresultspage", "profilepage"}
_PUBLISHED = (
    "article:published_time", "og:published_time", "citation_publication_date", "citation_date",
    "dc.date.issued", "dcterms.issued", "dc.date", "pubdate", "publish_date", "date",
)  # fmt: skip
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified")
_AUTHORS = ("citation_author", "author", "article:author", "dc.creator")
_BYLINE = "[rel~=author], [itemprop=author], .author-name, .author, .byline"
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
    if any(types_of(it) & _LISTING_TYPES for it in markup.subjects):
        return None
    things = [it for it in markup.subjects if _is_article(it)]
    things = things or [it for _, it in markup.microdata if _is_article(it)]
    if len({text_in(it.get("headline") or it.get("name")) for it in things}) > 2:
        return None
    heading = document.select_one("article h1") or document.select_one("h1")
    if not markup.meta(*_PUBLISHED[:3]) and _is_listing(document, heading, url):
        return None
    box = (heading.closest("article, main, body") if heading else None) or document
    published = _first_date(
        [*(it.get("datePublished") for it in things), *map(markup.meta, _PUBLISHED)]
    )
    datelines = _own(box, _DATELINE)
    published = published or _first_date(it.attr("datetime") or it.text for it in datelines[:4])
    authors = (
        _names(markup.resolved(one) for it in things for one in listed(it.get("author")))
        or _names(it.text for it in _own(box, _BYLINE)[:1])
        or next(filter(None, (_names(markup.metas.get(name, [])) for name in _AUTHORS)), [])
    )
    if not things:
        said = (markup.meta("og:type") or "").lower() == "article" or markup.meta(*_PUBLISHED[:4])
        signed = heading and (authors or heading.closest("article")) and 0 < len(datelines) <= 4
        prose = sum(len(it.text) for it in box.select("p")[:50])
        if not published or not (said or (signed and prose >= _LEAST_PROSE)):
            return None
    modified = _first_date(
        [*(it.get("dateModified") for it in things), *map(markup.meta, _MODIFIED)]
    )
    return {"authors": authors, "published": published, "modified": modified}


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


def _is_article(thing: Thing) -> bool:
    return any(map(_ARTICLE_TYPE.search, types_of(thing)))


def _is_listing(document: Document, heading: Element | None, url: str) -> bool:
    """Whether the page is a front page, or its heading stands over teasers of other pages."""
    if split(url)[2] == "/":
        return True
    teasers = _own(document, "article :is(h1, h2) > a[href]:not([href^='#'])")
    return len(teasers) >= 2 and (
        not heading or not heading.closest("article") or any(it.parent == heading for it in teasers)
    )


def _own(box: Document | Element, selector: str) -> list[Element]:
    return [it for it in box.select(selector)[:30] if not it.closest(_ASIDE)]


def _first_date(values: Iterable[Any]) -> str | None:
    return next(filter(None, (iso_date((text_in(it) or "")[:100]) for it in values)), None)


def _names(values: Iterable[Any]) -> list[str]:
    names = (_BY.sub("", text_in(value) or "") for value in values)
    return list(
        dict.fromkeys(it for it in names if 1 < len(it) < 80 and not re.search(r"/|\d{4}", it))
    )
