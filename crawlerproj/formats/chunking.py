"""Cuts a page into chunks that follow its headings, each with an id that outlasts a recrawl."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple
from urllib.parse import quote

from crawlerproj.controls import without_controls
from crawlerproj.document_types import PLAIN
from crawlerproj.formats.base import Anchors
from crawlerproj.formats.blocks import Block, Heading, blocks_of, heading_of
from crawlerproj.formats.splitting import passages, tokens_in
from crawlerproj.records import Page

_COPIES = 8  # Of one heading, that are looked through for an id.


class Chunk(NamedTuple):
    """A passage of one page, as Markdown."""

    id: str
    url: str  # With its heading's anchor, or a PDF's `#page=N`.
    title: str
    headings: list[str]  # Outermost first.
    text: str
    tokens: int
    page: int | None = None  # Of a PDF, from 1.


class _Section(NamedTuple):
    heading: Heading  # Of level 0 before the first.
    blocks: list[Block]  # The heading's own comes first.


def chunks_of(
    record: Page, size: int, markdown: str | None = None, anchors: Anchors = ()
) -> Iterator[Chunk]:
    """A page's chunks of at most `size` tokens. `markdown` is the part of the record's to use."""
    url, title = str(record.get("url") or ""), str(record.get("title") or "")
    whole = str(record.get("markdown") or "")
    markdown = whole if markdown is None else markdown
    left_out = max(whole.find(markdown), 0)
    offsets = [offset - left_out for offset in record.get("page_offsets") or ()]
    sections = _sections(without_controls(markdown), record.get("media_type") == PLAIN)
    seen: Counter[str] = Counter()
    for headings, anchor, blocks in _outline(sections, anchors):
        for page, run in groupby(blocks, lambda block: bisect_right(offsets, block.start)):
            fragment = f"page={page}" if page else _fragment(anchor)
            link = f"{url}#{fragment}" if fragment and "#" not in url else url
            for text in passages([block.text for block in run], size):
                if not text.strip() or (headings and len(blocks) > 1 and text == blocks[0].text):
                    continue  # A heading that was cut off is still in the next chunk's `headings`.
                content = "\0".join((url, *headings, text))
                seen[content] += 1
                digest = hashlib.sha256(f"{seen[content]}\0{content}".encode(errors="replace"))
                name = digest.hexdigest()[:32]
                yield Chunk(name, link, title, headings, text, tokens_in(text), page or None)


def _sections(markdown: str, is_plain: bool) -> list[_Section]:
    sections = [_Section(Heading(0, ""), [])]
    for block in blocks_of(markdown):
        if not is_plain and (heading := heading_of(block.text)) and heading.words:
            sections.append(_Section(heading, []))
        sections[-1].blocks.append(block)
    return sections


def _outline(
    sections: list[_Section], anchors: Anchors
) -> Iterator[tuple[list[str], str, list[Block]]]:
    """Each section's headings, the anchor of the innermost that has one, and its blocks."""
    yield [], "", sections[0].blocks
    ids = _ids([section.heading.words for section in sections[1:]], anchors)
    path: list[tuple[Heading, str]] = []
    with_next = pairwise([*sections[1:], sections[0]])
    for ((heading, blocks), following), anchor in zip(with_next, ids, strict=True):
        path = [step for step in path if step[0].level < heading.level]
        path.append((heading, anchor or (path[-1][1] if path else "")))
        if len(blocks) > 1 or following.heading.level <= heading.level:
            yield [step.words for step, _ in path], path[-1][1], blocks


def _ids(headings: Sequence[str], anchors: Anchors) -> Iterator[str]:
    """Finds the content's headings among the whole page's, where several may read the same."""
    places = defaultdict(list)
    for place, (text, _) in enumerate(anchors):
        places[_letters(text)].append(place)
    keys = [_letters(heading) for heading in headings]
    to_come, position = Counter(keys), 0
    for key in keys:
        found = places[key]
        to_come[key] -= 1
        # Those after the last match, less as many as later headings need.
        end = max(len(found) - to_come[key], 1)
        start = min(bisect_left(found, position), end - 1)
        if copies := found[start : min(end, start + _COPIES)]:
            # A menu's copy of a heading seldom has an id.
            position = max(copies, key=lambda it: bool(anchors[it][1])) + 1
        yield anchors[position - 1][1] if copies else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _fragment(anchor: str) -> str:
    """An id as a URL's fragment. A leading `/` or `!` is escaped, or it would name a route."""
    head = anchor[:1] if anchor.startswith(("/", "!")) else ""
    return quote(head, safe="") + quote(anchor[len(head) :], safe="!$&'()*+,;=:@/?")
