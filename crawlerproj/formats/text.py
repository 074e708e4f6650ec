"""pages.txt and urls.txt."""

from collections.abc import Iterator

from crawlerproj.formats.base import Pages, single_file

_RULE = "=" * 80


def _texts(pages: Pages) -> Iterator[bytes]:
    for record in pages.records():
        yield f"{record.get('url', '')}\n{_RULE}\n\n{record.get('text') or ''}\n\n\n".encode()


def _urls(pages: Pages) -> Iterator[bytes]:
    return (f"{url}\n".encode() for url in pages.urls())


TEXT = single_file("text", "pages.txt", _texts)
URLS = single_file("urls", "urls.txt", _urls)
