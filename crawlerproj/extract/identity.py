"""Tells when two pages have the same content."""

import hashlib
import re

from crawlerproj.records import MainContent, VisibleContent

# Where a link leads depends on the page's own address, and may hold a session's token.
_TARGET = re.compile(r"\]\(<?https?://[^\s)]*+")
_IMAGE = re.compile(r"!\[[^\]]*+\]\(([^\s)]*+)")
_LEAST_CONTENT = 20  # Characters, besides the title's.


def fingerprint(main: MainContent, visible: VisibleContent) -> bytes:
    """A digest of a page's title, main content, pictures and selected values.

    Main content is a guess. Where next to none was found, the whole visible text stands for it.
    """
    text = _TARGET.sub("", main.markdown)
    if len(text) < _LEAST_CONTENT + len(main.title) // 2:
        text = visible.text
    parts = (main.title, text, main.values, *main.media, *_IMAGE.findall(main.markdown))
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).digest()[:16]
