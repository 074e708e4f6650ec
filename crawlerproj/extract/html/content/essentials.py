"""What must stay though it lies beside the content: the headline, its lead and a price."""

import re
from itertools import islice

from turbohtml import Document, Element

from crawlerproj.extract.html.content.blocks import has_text, size_of

_MOST_RIVALS = 20  # Each costs a pass over its text, and they may be nested.
_SITE_PARTS = "header, nav, footer, aside"
_TITLE_BREAK = re.compile(r" [-|\u2013\u2014·•»] |:+ ")
_TAGLINE = re.compile(r"tagline|sub-?(?:title|head)|\blead\b", re.IGNORECASE)
_PRICE = "[itemprop=price], [class*=price i]"
_LONGEST_PRICE = 80  # Characters, as is the next.
_SHORTEST_LEAD = 40


def headline_of(document: Document, body: Element) -> Element | None:
    """The page's own heading, as against one that holds the site's name."""
    headings = list(islice(body.iter_elements("h1"), _MOST_RIVALS))
    title = document.find("title")
    named = _plain(title) if title else ""

    def rank(heading: Element) -> tuple[bool, bool, bool]:
        return (
            bool(heading.closest("main, article, [role=main]")),
            not (heading.select_one("a") or heading.closest(f"a, {_SITE_PARTS}")),
            _plain(heading) in named,
        )

    return max(filter(has_text, headings), key=rank, default=None) or _echo_of(named, body)


def subject_heading(document: Document, body: Element, headline: Element | None) -> Element | None:
    """A thread's own heading. Forums often keep the <h1> for the site's name."""
    title = document.find("title")
    named = _plain(title) if title else ""
    if headline is None or named.startswith(_plain(headline)):
        return headline
    echo = _echo_of(named, body)
    return echo if echo and named.startswith(_plain(echo)) else headline


def lead_of(headline: Element) -> Element | None:
    """The paragraph under a headline that stands in a banner of its own."""
    if headline.closest("main, article, [role=main]") or not headline.closest("header, .hero"):
        return None
    after = _element_after(headline)
    is_long = after and after.tag == "p" and size_of(after) >= _SHORTEST_LEAD
    return after if after and (is_long or is_tagline(after, headline)) else None


def is_tagline(element: Element, headline: Element) -> bool:
    """Whether an element is the line under a page's own headline, and not under the site's name."""
    if not _TAGLINE.search(element.attr("class") or "") or _element_after(headline) != element:
        return False
    return headline.closest("main, article, [role=main], [class*=hero i]") is not None


def _element_after(element: Element) -> Element | None:
    return next((node for node in element.next_siblings if isinstance(node, Element)), None)


def price_of(headline: Element) -> Element | None:
    """The price that is nearest to a product's name."""
    for holder in islice(headline.ancestors, 4):
        for price in holder.select(_PRICE)[:_MOST_RIVALS]:
            if size_of(price) <= _LONGEST_PRICE and any(map(str.isdigit, price.text)):
                return None if price.closest("a, h1, nav, footer") else price
    return None


def _echo_of(title: str, body: Element) -> Element | None:
    """Finds the element that repeats a part of the <title>: the headline of a page with no h1."""
    parts = {title, *_TITLE_BREAK.split(title)} - {""}
    rivals = body.select("h2, h3, div[class*=title i]")[:_MOST_RIVALS]
    echoes = [e for e in rivals if _plain(e) in parts and not e.closest(_SITE_PARTS)]
    return max(echoes, key=size_of, default=None)


def _plain(element: Element) -> str:
    return " ".join(element.text.lower().split())
