"""html/: each page's bytes as they were served."""

import hashlib
import re
from collections.abc import Iterator

from crawlerproj.document_types import EXTENSIONS
from crawlerproj.formats.base import Chunks, Format, Pages
from crawlerproj.urls import split

_FOLDER = "html/"


def html_file(url: str, media_type: str | None = None) -> str:
    """A readable name that is safe on any file system, and that no other URL has."""
    suffix = "." + EXTENSIONS.get(media_type or "", "html")
    words = re.findall(r"[a-z0-9]+", split(url)[2].lower().removesuffix(suffix))
    digest = hashlib.sha256(url.encode()).hexdigest()[:16]
    return f"{_FOLDER}{'-'.join(words)[-80:].lstrip('-') or 'index'}-{digest}{suffix}"


def _files(pages: Pages) -> Iterator[tuple[str, Chunks]]:
    return ((name, [data]) for name, data in pages.bodies())


HTML = Format("html", _FOLDER, _files, lambda pages: pages.body_files())
