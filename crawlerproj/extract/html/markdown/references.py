"""Links and images as the Markdown shows them."""

import re

from turbohtml import Element, Node, Text

from crawlerproj.extract.html.markdown.images import sources_of
from crawlerproj.urls import Base

HEADINGS = "h1, h2, h3, h4, h5, h6"

_PERMALINK_CLASSES = ".headerlink, .hash-link, .anchorjs-link, .sl-anchor-link, .anchor"
_PERMALINK_TEXT = re.compile(
    r"[\s\u200b\ufe0f#¶§🔗⚓∞\ue000-\uf8ff]*|\s*(?:permalink|link to this)\b.*", re.I | re.S
)
# Links with any other scheme run code, embed data or mean nothing away from the page.
_OTHER_SCHEMES = re.compile(r"(?:mailto|tel|sms|ftps?|ircs?|news|xmpp|magnet|git|ssh|geo):", re.I)


def drop_permalinks(content: Node) -> None:
    for titled in list(content.iter_elements((*HEADINGS.split(", "), "dt", "caption"))):
        for link in list(titled.iter_elements("a")):
            if editing := link.closest(".mw-editsection"):
                editing.extract()
            href = link.attr("href") or ""
            if "#" not in href:
                continue
            if _PERMALINK_TEXT.fullmatch(link.text) and not link.select_one("img[alt]"):
                link.extract()
            elif href[0] == "#" and titled.tag[0] == "h":
                link.tag = "span"  # The heading's own words are the link.
    for link in content.select(f"a:is({_PERMALINK_CLASSES})"):
        if link.has_class("sl-anchor-link") or (
            _PERMALINK_TEXT.fullmatch(link.text) and not link.select_one("img[alt]")
        ):
            link.extract()


def move_links_into_blocks(content: Node) -> None:
    """Moves a card's link to its heading, since a Markdown link can't hold a block."""
    for block in list(content.iter_elements((*HEADINGS.split(", "), "pre", "table"))):
        if link := block.closest("a[href]"):
            link.tag = "div"
            if title := link.select_one(HEADINGS) or link.select_one("p"):
                title.wrap_children(Element("a", {"href": link.attr("href")}))


def separate_links(content: Node) -> None:
    """Puts a space between links that touch, as tabs and badges do when only a style parts them."""
    for link in content.select("a + a, a + span > a:first-child"):
        start = link if link.previous_sibling else link.parent
        before = start.previous_sibling if start else None
        if start and isinstance(before, Element) and before.tag == "a":
            words = before.text[-1:].isalnum() and link.text[:1].isalnum()
            if words and before.attr("href") != link.attr("href") and not link.closest("code"):
                start.insert_before(Text(" "))


def make_absolute(content: Node, base: Base) -> None:
    """Makes links and images absolute. One that has no usable address becomes its text."""

    def absolute(value: str) -> str | None:
        href, mark, fragment = value.strip().partition("#")
        url = base.resolve(href)
        return url and url + mark + fragment

    previous = None
    for image in list(content.iter_elements("img")):
        url = next(filter(None, map(absolute, sources_of(image))), None)
        # A lazy image is often followed by a copy, for browsers without scripts.
        is_fallback = url == previous and image.closest("noscript")
        if is_fallback or {image.attr("width"), image.attr("height")} <= {"0", "1", "2"}:
            image.extract()
        elif url:
            image.attrs["src"] = previous = url
        else:
            image.tag = "span"
            image.text = image.attr("alt") or ""
    for link in list(content.iter_elements("a")):
        if (href := link.attr("href")) is None:
            continue
        url = absolute(href) or (href.strip() if _OTHER_SCHEMES.match(href.strip()) else None)
        if url and (link.text.strip() or next(link.iter_elements("img"), None)):
            attributes = link.attrs
            attributes["href"] = url
            if "title" in attributes:
                del attributes["title"]
        else:
            link.tag = "span"
