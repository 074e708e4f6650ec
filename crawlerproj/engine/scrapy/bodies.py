"""How much of a reply's body the download handler reads."""

import contextlib

import aiohttp
from scrapy import Request
from scrapy.http import Headers, Response

from crawlerproj.content_types import media_type
from crawlerproj.document_types import is_vague, names_document
from crawlerproj.engine.fetch.body import BodyReader, Reserve
from crawlerproj.engine.fetch.decompress import BrokenBody
from crawlerproj.engine.fetch.errors import TooLarge
from crawlerproj.engine.fetch.wire import has_overrun
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.meta import (
    CHALLENGE_STATUSES,
)
from crawlerproj.extract import SNIFFED_BYTES, is_document, is_page, may_be_page
from crawlerproj.options import Options

_ERROR_PAGE_BYTES = 512 * 1024
_NO_CONTENT = (204, 205)


async def wanted_body(
    reply: aiohttp.ClientResponse,
    content_type: str,
    raw: int | None,
    reserve: Reserve | None,
    options: Options,
) -> tuple[bytes, bool]:
    """The part of the body that is wanted, and whether that is a whole page."""
    most = options.max_bytes
    # A 404 may bring an app that knows the route.
    if reply.status in (*CHALLENGE_STATUSES, 404) and not raw and may_be_page(content_type):
        with contextlib.suppress(BrokenBody, aiohttp.ClientPayloadError):
            return await BodyReader(reply, _ERROR_PAGE_BYTES).read_past(_ERROR_PAGE_BYTES), False
    if not 200 <= reply.status < 300:
        return b"", False
    if raw:
        return await BodyReader(reply, raw).read_past(raw), False
    if reply.status in _NO_CONTENT or not _is_worth_sniffing(content_type, options):
        return b"", False
    with contextlib.closing(BodyReader(reply, max(most, SNIFFED_BYTES), reserve)) as body:
        start = await body.read_past(SNIFFED_BYTES)
        is_wanted = options.documents and is_document(content_type, start, str(reply.url))
        if not (is_wanted or is_page(content_type, start)):
            return b"", False
        if "Content-Encoding" not in reply.headers and (reply.content_length or 0) > most:
            raise TooLarge(most)
        whole = await body.read_past(most)
    if len(whole) > most:
        raise TooLarge(most)
    return whole, True


def _is_worth_sniffing(content_type: str, options: Options) -> bool:
    if may_be_page(content_type):
        return True
    name = media_type(content_type)
    return options.documents and (names_document(name) or is_vague(name))


async def whole_response(
    request: Request, reply: aiohttp.ClientResponse, options: Options
) -> Response:
    """A response of any type and status, with all of its body."""
    body, most, headers = b"", options.max_bytes, Headers()
    for name, value in reply.raw_headers:
        headers.appendlist(name, value)
    if request.method != "HEAD" and reply.status not in (*_NO_CONTENT, 304):
        body = await BodyReader(reply, most).read_past(most)
        headers.pop("Content-Encoding", None)  # The body is inflated already.
    if len(body) > most:
        raise TooLarge(most)
    kind = compat.response_class(request.url, headers, body)
    return kind(request.url, status=reply.status, headers=headers, body=body)


def is_cut(reply: aiohttp.ClientResponse, body: bytes) -> bool:
    """Whether what followed a body is likely its rest. A compressed one shows its own end."""
    if not has_overrun(reply) or not 200 <= reply.status < 300 or reply.status in _NO_CONTENT:
        return False
    is_closed = body[-64:].rstrip().lower().endswith(b"</html>")
    return not is_closed and "Content-Encoding" not in reply.headers
