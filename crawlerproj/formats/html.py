"""html/: each page's bytes as they were served."""

import hashlib
import re
from collections.abc import Iterator

from crawlerproj.formats.base import Chunks, Format, Pages
from crawlerproj.urls import split

_FOLDER = "html/"


def html_file(url: str) -> str:
    """A readable name that is safe on any file system, and that no other URL has."""
    words = re.findall(r"[a-z0-9]+", split(url)[2].lower().removesuffix(".html"))
    digest = hashlib.sha256(url.encode()).hexdigest()[:16]
    return f"{_FOLDER}{'-'.join(words)[-80:].lstrip('-') or 'index'}-{digest}.html"


def _files(pages: Pages) -> Iterator[tuple[str, Chunks]]:
    return ((html_file(url), [data]) for url, data in pages.bodies())


HTML = Format("html", _FOLDER, _files, lambda pages: map(html_file, pages.urls()))
