"""Finds the leading and trailing blocks that a site repeats, which no single page can tell."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from crawlerproj.formats.base import Pages
from crawlerproj.records import Page
from crawlerproj.urls import host_of

_SAMPLE = 400  # Pages, evenly spread, so that time and memory don't grow with the crawl.
_EDGE = 24  # Blocks at each end.
_FEWEST_PAGES = 3
_GAP = "\n\n"
_FENCES = ("```", "~~~")


class Boilerplate:
    """The blocks at the edges of more than half of a host's pages."""

    def __init__(self, sample: Iterable[tuple[str, str]]) -> None:
        """Learns the repeated blocks from `sample`: the URL and the content of some pages."""
        pages: Counter[str] = Counter()
        blocks: Counter[tuple[str, str]] = Counter()
        for url, content in sample:
            host = host_of(url)
            pages[host] += 1
            edges = (*_leading(content), *_trailing(content))
            blocks.update({(host, _normal(block, url)) for block in edges})
        self._repeated = {
            (host, block)
            for (host, block), count in blocks.items()
            if count >= _FEWEST_PAGES and 2 * count > pages[host]
        }

    def trim(self, url: str, content: str, code: str = "") -> str:
        """Removes the repeated blocks from both ends of a page's content.

        Plain text has no fences, so `code` says what stands in the page's.
        """
        if not self._repeated:
            return content
        leading = self._run(_leading(content), url, code)
        start = sum(len(block) + len(_GAP) for block in leading)
        # A heading over text that stays, such as a manual's "Name", is part of that text.
        if leading and leading[-1].startswith("#") and not content.startswith("#", start):
            start -= len(leading[-1]) + len(_GAP)
        cut = sum(len(block) + len(_GAP) for block in self._run(_trailing(content), url, code))
        return content[start : max(len(content) - cut, 0)].strip("\n") or content

    def _run(self, blocks: Iterable[str], url: str, code: str) -> list[str]:
        host, run = host_of(url), []
        for block in blocks:
            if block.strip() and (host, _normal(block, url)) not in self._repeated:
                break
            if (line := block.strip().partition("\n")[0]) and line in code:
                break
            run.append(block)
        return run


def trimmed(pages: Pages, field: str) -> Iterator[tuple[Page, str]]:
    """Each record, and its `field` less the site's boilerplate."""
    sample = pages.sample(_SAMPLE) if pages.main_content else ()
    boilerplate = Boilerplate((url, str(record.get(field) or "")) for url, record in sample)
    for url, record in zip(pages.urls(), pages.records(), strict=True):
        markdown = "" if field == "markdown" else str(record.get("markdown") or "")
        code = "".join(markdown.split(_FENCES[0])[1::2])
        yield record, boilerplate.trim(url, str(record.get(field) or ""), code)


def _leading(content: str) -> Iterator[str]:
    return _up_to_code(content.split(_GAP, _EDGE))


def _trailing(content: str) -> Iterator[str]:
    return _up_to_code(reversed(content.rsplit(_GAP, _EDGE)))


def _up_to_code(blocks: Iterable[str]) -> Iterator[str]:
    """Yields blocks until the first with code, which may hold blank lines and is never cut."""
    for block in islice(blocks, _EDGE):
        if any(fence in block for fence in _FENCES):
            return
        yield block


def _normal(block: str, url: str) -> str:
    """Normalises a block, so that a link such as "Back to top" reads the same on every page."""
    return block.strip().replace(f"({url}#", "(#")
