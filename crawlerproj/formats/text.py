"""pages.txt and urls.txt."""

from collections.abc import Iterator

from crawlerproj.controls import without_controls
from crawlerproj.formats.base import Pages, single_file
from crawlerproj.formats.boilerplate import trimmed

_RULE = "=" * 80


def _texts(pages: Pages) -> Iterator[bytes]:
    for record, text in trimmed(pages, "text"):
        yield without_controls(f"{record.get('url', '')}\n{_RULE}\n\n{text}\n\n\n").encode()


def _urls(pages: Pages) -> Iterator[bytes]:
    return (f"{url}\n".encode() for url in pages.urls())


TEXT = single_file("text", "pages.txt", _texts)
URLS = single_file("urls", "urls.txt", _urls)
