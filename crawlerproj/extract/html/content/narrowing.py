"""Finds, in a page without its chrome, the blocks that hold the content."""

import re
from itertools import takewhile

from turbohtml import Node

from crawlerproj.extract.html.content.blocks import HEADINGS, Block

_ARTICLE_BODY = re.compile(r"(post|article|entry|blog|story)[-_]*(body|content|text)", re.I)
# Beside one of these, a block is a part of a text and not a column of a layout.
_FLOW = HEADINGS - {"h1"} | {"p", "ul", "ol", "dl", "pre", "blockquote", "details", "section"}

_LEAST_PROSE = 200
_COLUMN_PROSE = 0.85  # Shares of the page.
_COLUMN_TEXT = 0.6
_ARTICLE_PROSE = 0.5


def cut_before(first: Node, root: Node) -> None:
    """Removes all that comes before a node, within the root."""
    for node in takewhile(lambda node: node != root, (first, *first.ancestors)):
        for sibling in list(node.previous_siblings):
            sibling.extract()


def cut_after(last: Node, root: Node) -> None:
    """Removes all that comes after a node, within the root."""
    for node in takewhile(lambda node: node != root, (last, *last.ancestors)):
        for sibling in list(node.next_siblings):
            sibling.extract()


def core_of(page: Block, code: set[Node]) -> Block:
    """The innermost block that holds nearly all the prose, and all the code."""
    if page.prose < _LEAST_PROSE:
        return page
    core = block = page
    while block.children:
        heaviest = max(block.children, key=lambda child: child.prose)
        others = [child for child in block.children if child is not heaviest and child.size]
        if heaviest.prose < _ARTICLE_PROSE * page.prose or not heaviest.children:
            break
        if any(other.element in code or _has_same_markup(other, heaviest) for other in others):
            break
        if _is_article(heaviest) or (core is block and _is_column(heaviest, others, page)):
            core = heaviest
        block = heaviest
    return core


def _is_article(block: Block) -> bool:
    return (
        block.tag in ("article", "main")
        or block.element.attr("itemprop") == "articleBody"
        or bool(_ARTICLE_BODY.search(block.element.attr("class") or ""))
    )


def _is_column(block: Block, others: list[Block], page: Block) -> bool:
    if block.prose < _COLUMN_PROSE * page.prose or block.size < _COLUMN_TEXT * page.size:
        return False
    if block.tag in ("ul", "ol", "dl", "blockquote", "details"):
        return False
    # Text that lies directly in the parent would be left behind.
    if block.parent and block.parent.size > block.size + sum(other.size for other in others):
        return False
    return not any(other.tag in _FLOW or other.tag == "table" for other in others)


def _has_same_markup(one: Block, other: Block) -> bool:
    """Whether two blocks are marked up alike, as sections of a text or entries of a list are."""
    name = one.element.attr("class")
    alike = one.tag == other.tag and name == other.element.attr("class")
    return alike and (bool(name) or one.tag in ("main", "article", "section", "li"))
