"""llms.txt: the site's name and a list of its pages, in the layout of llmstxt.org."""

from collections import Counter
from collections.abc import Iterator
from os.path import commonprefix
from urllib.parse import unquote

from crawlerproj.controls import without_controls
from crawlerproj.formats.base import Pages, single_file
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
    common = None
    for url in filter(None, pages.urls()):
        common = commonprefix([_place(url), _place(url) if common is None else common])
    shared = (common or "").rfind("/") + 1

    def folder_of(url: str) -> str:
        folder, slash, _ = _place(url)[shared:].partition("/")
        return folder if slash else ""

    sizes = Counter(map(folder_of, filter(None, pages.urls())))
    for in_folders in (False, True):
        for url, record in zip(pages.urls(), pages.records(), strict=True):
            folder = url and folder_of(url)
            if url and in_folders == bool(folder and sizes[folder] > 1):
                yield folder if in_folders else _OTHER_PAGES, {"url": url} | record


def _place(url: str) -> str:
    return url.partition("://")[2].partition("?")[0]


def _content(pages: Pages) -> Iterator[bytes]:
    return (without_controls(line).encode() for line in _lines(pages))


LLMS = single_file("llms", "llms.txt", _content)
