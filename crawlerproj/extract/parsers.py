"""The registry of parsers. A response is a page if one of them takes it, whatever its URL ends in.

To parse another kind of page, write a module with a `Parser` and add that to `_PARSERS`. What none
of them takes may be a document, which `documents/` recognises and reads in another process.
"""

from crawlerproj.content_types import media_type
from crawlerproj.extract.html.parser import HTML
from crawlerproj.extract.model import ExtractOptions, ParsedPage, Parser
from crawlerproj.records import Body

_PARSERS = (HTML,)
_BY_MEDIA_TYPE = {name: parser for parser in _PARSERS for name in parser.media_types}


def may_be_page(content_type: str) -> bool:
    """Whether a response may be a page by its header alone, so that its body is worth reading."""
    name = media_type(content_type)
    return not name or name in _BY_MEDIA_TYPE


def is_page(content_type: str, start: bytes) -> bool:
    """Whether a response is a page, by its header and the first `SNIFFED_BYTES` of its body."""
    return _parser_for(content_type, start) is not None


def is_document(content_type: str, start: bytes, url: str) -> bool:
    """Whether a response is one that only `documents` collects."""
    if is_page(content_type, start):
        return False
    from crawlerproj.extract.documents.kinds import kind_of

    return kind_of(content_type, start, url) is not None


def parse_body(
    body: Body, url: str, extraction: ExtractOptions | None, rendered: bool = False
) -> ParsedPage:
    """Parses a page with the parser for its kind, or as HTML if no parser recognises it.

    With no `extraction`, no record is made. `rendered` is for the browser's snapshot of a page.
    A document blocks while another process reads it, and may raise `UnreadableDocument`.
    """
    parser = _parser_for(body.content_type, body.data)
    if parser is None and is_document(body.content_type, body.data, url):
        from crawlerproj.extract.documents.process import SHARED

        return SHARED.read(body, url, extraction)
    return (parser or HTML).parse(body, url, extraction, rendered)


def _parser_for(content_type: str, start: bytes) -> Parser | None:
    if not may_be_page(content_type):
        return None
    for parser in _PARSERS:
        if parser.has_signature(start):
            return parser
    declared = _BY_MEDIA_TYPE.get(media_type(content_type))
    return declared if declared and declared.is_plausible(content_type, start) else None
