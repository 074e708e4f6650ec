"""The registry's entry for HTML: how it is recognised, and what parses it."""

import codecs
import re

from crawlerproj.content_types import charset
from crawlerproj.extract.html.page import read_page
from crawlerproj.extract.model import SNIFFED_BYTES, ExtractOptions, ParsedPage, Parser
from crawlerproj.records import Body

_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|body|title"
    rb"|meta|link|script|style|iframe|frameset|main|h1|div|table|font|ul|a|b|br|p)[\s>])",
    re.IGNORECASE,
)
_BINARY = re.compile(rb"%PDF-|%!PS|GIF8|\xff\xd8\xff|\x89PNG|PK\x03\x04|\x1f\x8b")


def _starts_with_markup(start: bytes) -> bool:
    return bool(_MARKUP.match(start))


def _is_text(content_type: str, start: bytes) -> bool:
    """Whether a body is text, since servers also label binary files as HTML."""
    if _BINARY.match(start):
        return False
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    wide = wide or (charset(content_type) or "").lower().startswith("utf-16")
    return wide or b"\0" not in start[:SNIFFED_BYTES]


def _parse(body: Body, url: str, extraction: ExtractOptions | None, rendered: bool) -> ParsedPage:
    return read_page(body.data, url, charset(body.content_type), extraction, rendered)


HTML = Parser(("text/html", "application/xhtml+xml"), _starts_with_markup, _is_text, _parse)
