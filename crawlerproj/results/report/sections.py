"""A site's sections: the largest folders of its pages' URLs, as a tree of bounded size."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

_LEVELS = 4  # A host, and three folders.
_WIDEST = 12
_MOST = 80


@dataclass(slots=True)
class Section:
    name: str
    pages: int = 0
    parts: dict[str, "Section"] = field(default_factory=dict)

    def largest(self) -> list["Section"]:
        return heapq.nlargest(_WIDEST, self.parts.values(), key=lambda part: part.pages)


def sections_of(sorted_urls: Iterable[str]) -> Section:
    """Builds the tree of sections from sorted URLs. The root's parts are the hosts."""
    root = Section("")
    for folder, urls in groupby(sorted_urls, _folder):
        count = sum(1 for _ in urls)
        section = root
        section.pages += count
        for name in folder.split("/", _LEVELS + 2)[2 : _LEVELS + 2]:
            if name not in section.parts:
                # The URLs are sorted, so the parts so far are whole and the small ones can go.
                if len(section.parts) >= 3 * _WIDEST:
                    section.parts = {part.name: part for part in section.largest()}
                section.parts[name] = Section(name)
            section = section.parts[name]
            section.pages += count
    _trim(root)
    return root


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0]


def _trim(root: Section) -> None:
    # A section is never larger than its parent, and comes after it, so what is kept is a tree.
    kept = {id(part) for part in heapq.nlargest(_MOST, _below(root), key=lambda part: part.pages)}
    for section in (root, *_below(root)):
        section.parts = {
            part.name: part
            for part in section.largest()
            if id(part) in kept and (part.pages > 1 or section is root)
        }


def _below(section: Section) -> Iterator[Section]:
    for part in section.largest():
        yield part
        yield from _below(part)
