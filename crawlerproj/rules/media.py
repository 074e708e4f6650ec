"""Whether a response is a page. File extensions decide nothing."""

import codecs
import re

from crawlerproj.content_types import charset as charset
from crawlerproj.content_types import media_type as media_type

SNIFFED_BYTES = 1024

_PAGE_TYPES = frozenset({"text/html", "application/xhtml+xml"})
_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|body|title"
    rb"|meta|link|script|style|iframe|frameset|main|h1|div|table|font|ul|a|b|br|p)[\s>])",
    re.IGNORECASE,
)
_BINARY = re.compile(rb"%PDF-|%!PS|GIF8|\xff\xd8\xff|\x89PNG|PK\x03\x04|\x1f\x8b")


def may_be_page(content_type: str) -> bool:
    """What the header alone says."""
    name = media_type(content_type)
    return not name or name in _PAGE_TYPES


def is_download(name: str) -> bool:
    """Whether a media type is that of a document or a recording, not of a feed or a calendar."""
    return name.startswith(("application/", "image/", "audio/", "video/")) and not name.endswith(
        ("/json", "+json", "/xml", "+xml", "javascript")
    )


def is_page(content_type: str, start: bytes) -> bool:
    """What the header and the first `SNIFFED_BYTES` of the body say."""
    if not may_be_page(content_type):
        return False
    if _MARKUP.match(start):
        return True
    if not media_type(content_type) or _BINARY.match(start):
        return False
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    wide = wide or (charset(content_type) or "").lower().startswith("utf-16")
    return wide or b"\0" not in start[:SNIFFED_BYTES]
