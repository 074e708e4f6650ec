"""llms.txt: the site's name and a list of its pages, in the layout of llmstxt.org."""

from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from crawlerproj.controls import without_controls
from crawlerproj.formats.base import Pages, one_for_each_url, single_file
from crawlerproj.formats.markdown import as_inline, link_to
from crawlerproj.records import Page
from crawlerproj.urls import host_of

_OTHER_PAGES = "Pages"


def _lines(pages: Pages) -> Iterator[str]:
    seed = next(pages.seeds(), "")
    starts = (it for it in pages.records() if seed in (it.get("url"), it.get("requested_url")))
    home: Page = next(starts, {})
    yield f"# {as_inline(home.get('title') or (host_of(seed) if seed else _OTHER_PAGES))}\n"
    if summary := as_inline(home.get("description") or ""):
        yield f"\n> {summary}\n"
    current = None
    for section, record in _by_section(pages):
        if section != current:
            yield f"\n## {as_inline(unquote(current := section))}\n\n"
        description = as_inline(record.get("description") or "")
        # Many sites give every page the description of the whole.
        yield (
            f"- {link_to(record)}" + f": {description}" * (description not in ("", summary)) + "\n"
        )


def _by_section(pages: Pages) -> Iterator[tuple[str, Page]]:
    """First the pages that share no folder, then those of each folder below the common one."""
    shared = _shared_depth(map(_folders, filter(None, pages.urls())))

    def folder_of(url: str) -> str:
        return "".join(_folders(url)[shared : shared + 1])

    sizes = Counter(map(folder_of, filter(None, pages.urls())))
    for in_folders in (False, True):
        for url, record in one_for_each_url(pages):
            folder = folder_of(url)
            if in_folders == bool(folder and sizes[folder] > 1):
                yield folder if in_folders else _OTHER_PAGES, record


def _folders(url: str) -> list[str]:
    """The host, and the folders of the path."""
    return url.partition("?")[0].split("/")[2:-1]


def _shared_depth(paths: Iterator[list[str]]) -> int:
    common = next(paths, [])
    for path in paths:
        while path[: len(common)] != common:
            common.pop()
    return len(common)


def _content(pages: Pages) -> Iterator[bytes]:
    return (without_controls(line).encode() for line in _lines(pages))


LLMS = single_file("llms", "llms.txt", _content)
