"""Removes what no name gives away: teasers for other pages, and copies made for other screens."""

import re

from turbohtml import Node

from crawlerproj.extract.html.content.blocks import HEADINGS, Block

_TEASER_HEADING = re.compile(
    r"(related|similar|recommended|recent|latest|popular|trending|more|other)( \w+)?"
    r" (posts?|articles?|stories|products|items|reads|content|news|blogs?|threads|insights)"
    r"|more (from .*|like this|to explore)|recommended for you|(read|up) next|keep reading"
    r"|you (may|might)( also)? (like|enjoy|be interested.*)|most (read|popular)"
    r"|(customers|people) (also|who) .*|frequently bought together"
    r"|share this.*|about the author|leave a (reply|comment)|follow us.*|(customer )?reviews"
    r"|(subscribe|sign up) (to|for) .*newsletter"
)
_VISITOR_TRAIL = re.compile(
    r"(\w+ )?(you('ve| have)? |your )?(recently|last) (viewed|visited)( \w+)?|your browsing history"
)
_OTHER_PAGES = re.compile(r"related|similar|recommended|recent|latest|popular|more|other", re.I)
_OTHER_PRODUCTS = re.compile(r"products\b|product[-_]?(card|tile|grid|list)|cross-?sell", re.I)
_LONGEST_HEADING = 60
_LARGEST_SECTION = 0.35  # Of the page's prose. A larger one is what the page is about.
_LEAST_LINKED = 0.6
_MOST_CARDS = 0.3  # Of the page's text. With more, the page is a listing.
_MOST_CARDS_BY_A_PRODUCT = 0.5
_MOST_SIBLINGS = 500  # Each heading costs a pass over them.
_SHORTEST_COPY = 60


def remove_teaser_sections(page: Block, kept: set[Node]) -> None:
    """Removes the sections that open with a heading such as "Related posts"."""
    sections = set()
    for heading in page.find(_is_teaser_heading):
        section = heading
        while (
            (parent := section.parent)
            and parent.prose < _LARGEST_SECTION * page.prose
            and parent.element not in kept
            and parent.opening() is section
        ):
            section = parent
        if section.size > heading.size and not _is_chapter(section, heading):
            sections.add(section)
        elif section.size == heading.size and (cards := _cards_after(section)):
            is_trail = _VISITOR_TRAIL.fullmatch(_words_of(heading))
            if is_trail or cards.prose < _LARGEST_SECTION * page.prose:
                sections |= {section, cards}
    if sections:
        page.drop(page.find(sections.__contains__))


def remove_other_products(page: Block, kept: set[Node]) -> None:
    """Removes from the page of one product the blocks that are named for several."""
    page.drop(
        page.find(
            lambda block: (
                block.links > 1
                and block.element not in kept
                and block.prose < _LARGEST_SECTION * page.prose
                and bool(_OTHER_PRODUCTS.search(block.element.attr("class") or ""))
            )
        )
    )


def remove_cards(content: Block, kept: set[Node], *, product: bool) -> None:
    """Removes groups of links that are a small part of the content. Plain lists of links stay."""
    groups = content.find(
        lambda block: (
            block.links > 1
            and block.linked > _LEAST_LINKED * block.size
            and block.tag in ("div", "ul", "section")
            and block.prose < 0.15 * content.prose
            and block.element not in kept
        )
    )
    cards = [
        group
        for group in groups
        if not (_is_plain_list(group) or _is_figure(group) or _is_subject(group))
    ]
    most = _MOST_CARDS_BY_A_PRODUCT if product else _MOST_CARDS
    if sum(group.size for group in groups) < most * content.size:
        content.drop(cards)


def remove_copies(content: Block, kept: set[Node]) -> None:
    """Removes a block that is repeated beside itself, as responsive layouts and carousels do."""
    seen: dict[tuple[Block | None, int], Block] = {}

    def is_copy(block: Block) -> bool:
        if block.size < _SHORTEST_COPY or block.tag not in ("div", "section"):
            return False
        first = seen.setdefault((block.parent, block.size), block)
        return (
            first is not block
            and block.element not in kept
            and first.element.text.split() == block.element.text.split()
        )

    content.drop(content.find(is_copy))


def _is_teaser_heading(block: Block) -> bool:
    if block.tag not in HEADINGS or block.size > _LONGEST_HEADING:
        return False
    words = _words_of(block)
    return bool(_TEASER_HEADING.fullmatch(words) or _VISITOR_TRAIL.fullmatch(words))


def _words_of(heading: Block) -> str:
    return " ".join(heading.element.text.lower().split()).strip(":.!")


def _cards_after(heading: Block) -> Block | None:
    """The list of pictured links, or of visited pages, that follows a heading as its sibling."""
    siblings = heading.parent.children[:_MOST_SIBLINGS] if heading.parent else []
    if heading not in siblings:
        return None
    after = next((b for b in siblings[siblings.index(heading) + 1 :] if b.size), None)
    if after is None or not after.links or after.tag not in ("ul", "ol", "div"):
        return None
    is_trail = _VISITOR_TRAIL.fullmatch(_words_of(heading))
    return after if is_trail or after.element.select_one("a img") else None


def _is_figure(group: Block) -> bool:
    element = group.element
    return len(element.select("img")) == 1 and bool(
        element.select_one("figcaption, [class*=caption]")
    )


def _is_subject(group: Block) -> bool:
    """Whether a group of links names the page's subject, like a linked title or a file's path."""
    named = group.element.matches(".path, [class$=_path], .header:has(> .title)")
    return named and not group.element.select_one("img")


def _is_chapter(section: Block, heading: Block) -> bool:
    """Whether a section with a heading like "Latest news" is prose that leads nowhere."""
    if section.links or not _OTHER_PAGES.match(heading.element.text.strip()):
        return False
    return section.prose > 0.5 * section.size


def _is_plain_list(group: Block) -> bool:
    if all((link.attr("href") or "#").startswith("#") for link in group.element.iter_elements("a")):
        return True  # The page's own table of contents.
    tags = {
        element.tag
        for element in group.element.iter_elements(("img", "li", "dt", "tr", "p", "code"))
    }
    return bool(tags) and "img" not in tags
