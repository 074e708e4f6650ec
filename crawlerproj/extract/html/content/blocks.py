"""A measured outline of a page: how much prose, text and link text each element holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from turbohtml import Element, Node, Text

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

# These are measured whole, in C, and nothing within them is judged apart.
_LEAVES = HEADINGS | {"p", "a", "pre", "code", "math", "button", "dt", "summary"}
_SHORTEST_SENTENCE = 30  # Labels, dates and menu entries have fewer characters.
_LABEL_WEIGHT = 0.2  # What labels and links count as prose, for a listing has little else.


class Block:
    __slots__ = ("children", "element", "linked", "links", "parent", "prose", "size", "tag")

    def __init__(self, element: Element, parent: Block | None) -> None:
        self.element = element
        self.tag = element.tag
        self.parent = parent
        self.children: list[Block] = []
        self.size = 0  # Characters.
        self.linked = 0  # Those of them that are in links.
        self.links = 0
        self.prose = 0.0  # Those of them that are in sentences.

    def find(self, wanted: Callable[[Block], bool]) -> list[Block]:
        """The outermost of the wanted blocks within this one."""
        found = []
        pending = self.children[::-1]
        while pending:
            block = pending.pop()
            if wanted(block):
                found.append(block)
            elif block.children:
                pending += block.children[::-1]
        return found

    def opening(self) -> Block | None:
        """The child with which the text begins, if that is among the first few."""
        return next((child for child in self.children[:8] if child.size), None)

    def drop(self, blocks: Iterable[Block]) -> None:
        """Takes blocks, none within another, out of the page, unless no text would be left."""
        dropped = set(blocks)
        if sum(block.size for block in dropped) >= self.size:
            return
        for block in dropped:
            block.element.extract()
        for holder in reversed(_holders(dropped)):
            holder._remeasure(dropped)

    def _remeasure(self, dropped: set[Block]) -> None:
        self.children = [child for child in self.children if child not in dropped]
        self.size = self.linked = self.links = 0
        self.prose = 0.0
        for node in self.element:
            if type(node) is Text:
                self._count(len(node.data.strip()))
        for child in self.children:
            self._absorb(child)

    def _count(self, size: int) -> None:
        self.size += size
        self.prose += size if size > _SHORTEST_SENTENCE else size * _LABEL_WEIGHT

    def _absorb(self, child: Block) -> None:
        self.size += child.size
        self.linked += child.linked
        self.links += child.links
        self.prose += child.prose

    def _measure_whole(self) -> None:
        size = size_of(self.element)
        if self.tag == "a":
            self.links, self.linked = (1, size) if self.element.attr("href") else (0, 0)
        elif self.tag != "pre":
            for link in self.element.iter_elements("a"):
                self.links += 1
                self.linked += size_of(link)
            self.linked = min(self.linked, size)
        self._count(size - self.linked)
        self.size = size
        self.prose += self.linked * _LABEL_WEIGHT


@contextmanager
def measured(root: Element) -> Iterator[Block]:
    """Measures every element under a root, in one pass and without recursion."""
    blocks = [Block(root, None)]
    for block in blocks:
        if block.tag in _LEAVES or (block.tag == "table" and _has_header_row(block.element)):
            block._measure_whole()
            continue
        for node in block.element:
            if type(node) is Element and (len(node) or node.tag == "img"):
                child = Block(node, block)
                block.children.append(child)
                blocks.append(child)
            elif type(node) is Text and (text := node.data.strip()):
                block._count(len(text))
    for block in reversed(blocks):
        if block.size and block.parent:
            block.parent._absorb(block)
    try:
        yield blocks[0]
    finally:
        # The cycles would keep the page's whole tree in memory until a garbage collection.
        for block in blocks:
            block.parent = None


def _has_header_row(table: Element) -> bool:
    """Tells a table of data, whose every cell stays, from one that lays out the page."""
    rows = islice(table.iter_elements("tr"), 2)  # The first may hold a picture or a title.
    return any(isinstance(cell, Element) and cell.tag == "th" for row in rows for cell in row)


def _holders(blocks: Iterable[Block]) -> list[Block]:
    """Every ancestor once, and each after its own parent."""
    holders: dict[Block, None] = {}
    for block in blocks:
        unseen = []
        holder = block.parent
        while holder and holder not in holders:
            unseen.append(holder)
            holder = holder.parent
        holders.update(dict.fromkeys(reversed(unseen)))
    return list(holders)


def lineage(nodes: Iterable[Node]) -> set[Node]:
    """The nodes and all that encloses them. No ancestor is visited twice."""
    found: set[Node] = set()
    for start in nodes:
        node: Node | None = start
        while node is not None and node not in found:
            found.add(node)
            node = node.parent
    return found


def remove_unless_all(root: Element, elements: Iterable[Element]) -> None:
    """Removes the elements, unless all of the root's text is in them."""
    marks = []
    for element in elements:
        marks.append((mark := Text(""), element))
        element.replace_with(mark)
    if not has_text(root):
        for mark, element in reversed(marks):
            mark.replace_with(element)


def size_of(node: Node) -> int:
    """Counts a node's characters, less the source's indentation."""
    text = node.text.strip()
    return len(text) - 2 * text.count("  ") - text.count("\t")


def has_text(node: Node) -> bool:
    return any(node.stripped_strings)
