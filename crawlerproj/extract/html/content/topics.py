"""Tells prose that is named after its topic, such as `gdpr-text`, from chrome of the same name."""

import re
from itertools import islice

from turbohtml import Node

from crawlerproj.extract.html.content.blocks import HEADINGS, Block
from crawlerproj.extract.html.content.names import hint_of, words_of

# Words that name a kind of chrome, and that articles are also written about.
_TOPICS = frozenset(
    """gdpr consent cookie cookies social share sharing filter filters facet facets login modal
    rail drawer popular recent recommended recommendations""".split()  # noqa: SIM905
)
_FURNITURE = re.compile(
    r"banner|bar\b|notice|popup|overlay|dialog|widget|prompt|box|button|icon|link|message"
    r"|placeholder|blocke|embed|body|posts"
)
_CONTROL = "button, input, select, form, [role=button], [onclick], a[href='#'], a[class*=btn]"
_SHORTEST_PROSE = 60  # Characters.
_MOST_LINKED = 0.3


def subject_of(headline: Node | None) -> set[str]:
    return set(words_of(headline.text[:400])) if headline else set()


def is_prose_on_topic(block: Block, headline: Node | None, subject: set[str]) -> bool:
    """Whether a block is running text of the content, and only a topic's word speaks against it."""
    if block.size < _SHORTEST_PROSE or block.linked > _MOST_LINKED * block.size:
        return False
    element = block.element
    if block.prose < 0.6 * block.size or block.tag in (
        "aside",
        "header",
        "form",
        "button",
        "label",
    ):
        return False
    names = f"{element.attr('class', '')} {element.attr('id', '')}"[:400]
    words = {word for word in words_of(names) if hint_of(word)}
    if not words or not words <= _TOPICS | subject or element.select_one(_CONTROL):
        return False
    if element.attr("role") or "fixed" in f"{names} {element.attr('style')}":
        return False
    if words <= subject:
        return not _FURNITURE.search(names.lower()) or _is_in_text(block, headline)
    return not _FURNITURE.search(names.lower()) and _is_in_text(block, headline)


def _is_in_text(block: Block, headline: Node | None) -> bool:
    element = block.element
    if block.tag in ("p", "li", "blockquote") or element.closest("main, article, [role=main]"):
        return True
    # Banners are appended to the body, so there only a section of the text counts.
    holder = block.parent
    if holder is None or headline is None or holder.element not in islice(headline.ancestors, 3):
        return False
    first = block.opening()
    is_section = block.tag == "section" or bool(first and first.tag in HEADINGS)
    return holder.tag != "body" or is_section
