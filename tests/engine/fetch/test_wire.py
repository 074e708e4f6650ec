"""Replies are read as Chromium reads them, and none leaks into the next."""

import asyncio
from contextlib import closing

import aiohttp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Reply
from support.verbatim import HANG_UP, VerbatimServer

from crawlerproj.engine.fetch import heads
from crawlerproj.engine.fetch.connections import BoundedConnector
from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.engine.fetch.wire import VerbatimRequest

OK, LENGTH, CHUNKED = b"HTTP/1.1 200 OK", b"Content-Length: 5", b"Transfer-Encoding: chunked"
CHUNKS = b"2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n"


def reply(*lines, body=b"hello", status=OK):
    return b"\r\n".join([status, b"Content-Type: text/html", *lines, b"", body])


FORGED = reply(b"Content-Length: 6", body=b"forged")
WELL_FORMED = {
    "length": [reply(LENGTH)],
    "chunks": [reply(CHUNKED, body=CHUNKS)],
    "early hints": [b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + reply(LENGTH)],
    "continue": [b"HTTP/1.1 100 Continue\r\n\r\n" + reply(LENGTH)],
    "odd chunks": [reply(CHUNKED, body=b'05 ;a b="\nhello\n0\r\nno colon\r\n\n')],
    "control byte": [reply(LENGTH, b"X: a\x01\x7f\xffb")],
}
ODD = {
    "length twice": [reply(LENGTH, LENGTH)],
    "length as a list": [reply(b"Content-Length: 5, 5")],
    "length in words": [reply(b"Content-Length: five"), HANG_UP],
    "negative length": [reply(b"Content-Length: -1"), HANG_UP],
    "empty length": [reply(b"Content-Length:"), HANG_UP],
    "endless length": [reply(b"Content-Length: " + b"9" * 30), HANG_UP],
    "length and chunks": [reply(b"Content-Length: 2", CHUNKED, body=CHUNKS)],
    "chunked twice": [reply(CHUNKED, CHUNKED, body=CHUNKS)],
    "identity": [reply(b"Transfer-Encoding: identity", LENGTH)],
    "no colon": [reply(b"X-Frame-Options=DENY", LENGTH)],
    "no name": [reply(b": x", LENGTH)],
    "space in a name": [reply(b"Powered By: x", b"N\xe4me: x", LENGTH)],
    "space before the colon": [reply(b"Content-Length : 5")],
    "folded": [reply(b"X: a", b"\tContent-Length: 2", LENGTH)],
    "blank of spaces": [reply(b" ", LENGTH)],
    "bare CR": [reply(b"X: a\rb", LENGTH)],
    "bare LF": [reply(LENGTH).replace(b"\r", b"")],
    "status line twice": [reply(OK, LENGTH)],
    "BOM": [b"\xef\xbb\xbf" + reply(LENGTH)],
    "blank line first": [b"\r\n" + reply(LENGTH)],
    "lower case": [reply(LENGTH, status=b"http/1.1 200 ok")],
    "other version": [reply(LENGTH, status=b"HTTP/2 200")],
    "no status": [reply(LENGTH, status=b"HTTP/1.1")],
    "tight reason": [reply(LENGTH, status=b"HTTP/1.1  200OK")],
    "text after the body": [reply(LENGTH) + b"<!-- 12 ms -->"],
    "text after the chunks": [reply(CHUNKED, body=CHUNKS) + b"<!-- 12 ms -->"],
    "reply after the body": [reply(LENGTH) + FORGED],
    "reply after the chunks": [reply(CHUNKED, body=CHUNKS) + FORGED],
    "half a reply after the chunks": [reply(CHUNKED, body=CHUNKS) + FORGED[:20]],
    "reply while idle": [reply(LENGTH), FORGED],
}
REFUSED = {
    "lengths disagree": [reply(LENGTH, b"Content-Length: 4")],
    "NUL": [reply(LENGTH, b"X: a\0b")],
    "not HTTP": [b"SSH-2.0-OpenSSH_9.2\r\n"],
    "endless head": [OK + b"\r\n" + b"X: y\r\n" * 50_000],
    "broken chunk": [reply(CHUNKED, body=b"2\r\nhe\r\n"), b"zz\r\n"],
    "chunk too long": [reply(CHUNKED, body=b"2\r\nhello\r\n0\r\n\r\n")],
    "no last chunk": [reply(CHUNKED, body=b"5\r\nhello\r\n"), HANG_UP],
    "endless chunk line": [reply(CHUNKED, body=b"5;" + b"x" * 20_000)],
    "cut short": [reply(LENGTH, LENGTH, body=b"he"), HANG_UP],
}


def client():
    return aiohttp.ClientSession(
        connector=BoundedConnector(GuardedResolver(True, ()), most_idle=2),
        request_class=VerbatimRequest,
        timeout=aiohttp.ClientTimeout(total=20),
    )


def bodies(parts, method="GET", pause=0.0):
    """The body of this reply and of a good one after it, and whether they shared a connection."""

    async def fetch():
        async with client() as session:
            async with session.request(method, server.origin) as first:
                body = await first.read()
            await asyncio.sleep(pause)
            async with session.get(server.origin + "/next") as second:
                return body, await second.read(), len(set(server.client_ports)) == 1

    routes = {"/": parts, "/next": [reply(LENGTH, body=b"other")]}
    with closing(VerbatimServer(routes)) as server:
        return asyncio.run(fetch())


@pytest.mark.parametrize("name", WELL_FORMED)
def test_a_well_formed_reply_keeps_its_connection_however_it_is_cut_up(name):
    [whole] = WELL_FORMED[name]

    assert bodies([whole]) == (b"hello", b"other", True)
    assert bodies([bytes([byte]) for byte in whole]) == (b"hello", b"other", True)


@pytest.mark.parametrize("name", ODD)
def test_an_odd_reply_is_read_and_ends_its_connection(name):
    assert bodies(ODD[name], pause=0.5 * ("idle" in name)) == (b"hello", b"other", False)


@pytest.mark.parametrize("after", [b"", FORGED])
def test_a_body_larger_than_the_buffers_is_read_whole(after):
    chunk = bytes(range(256)) * 20
    chunks = (b"%x\r\n%s\r\n" % (len(chunk), chunk)) * 600 + b"0\r\n\r\n"
    whole = chunk * 600

    for big in (reply(CHUNKED, body=chunks), reply(b"Content-Length: %d" % len(whole), body=whole)):
        assert bodies([big + after], pause=0.1)[:2] == (whole, b"other")


def test_a_body_where_none_belongs_is_not_the_next_reply():
    not_modified = reply(status=b"HTTP/1.1 304 Not Modified", body=FORGED)

    assert bodies([not_modified]) == (b"", b"other", False)
    assert bodies([reply(LENGTH, body=FORGED)], "HEAD") == (b"", b"other", False)


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_browser_refuses_fails_as_a_connection_fault(name):
    with pytest.raises((aiohttp.ClientError, heads.InvalidHead)) as caught:
        bodies(REFUSED[name])

    assert fate_of(caught.value).reason == "connection"


@given(st.lists(st.sampled_from([LENGTH, CHUNKED, b"\r", b"\n", b" ", b":", b",", b"x", b"\x0b"])))
def test_any_head_is_repaired_whole_or_refused(parts):
    try:
        head = heads.repaired(OK + b"".join(parts) + b"\r\n\r\n")
    except heads.InvalidHead:
        return
    assert heads.WELL_FORMED.fullmatch(head)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["text/plain", "text/html"], "text/html"),
        (["text/html; charset=koi8-r", "text/html"], "text/html; charset=koi8-r"),
        (["text/html, text/html; charset=koi8-r"], "text/html; charset=koi8-r"),
        (["text/html", "", "*/*", "nonsense"], "text/html"),
        (['text/html; x="a,b/c"'], 'text/html; x="a,b/c"'),
    ],
)
def test_the_last_media_type_counts(values, expected):
    assert heads.content_type_of(values) == expected


def test_header_bytes_are_sent_as_they_are_but_never_end_a_line(serve):
    site = serve({"/": Reply()})

    async def send(value, data=None):
        async with client() as session:
            await session.post(site.url(), headers={"Cookie": value}, data=data)
            await session.get(site.url(), headers={"Cookie": value})

    asyncio.run(send("a=\udce7", b"form"))
    with pytest.raises(ValueError, match="control character"):
        asyncio.run(send("a=\udce7\r\nX: y"))

    assert [(r.headers["Cookie"], r.body) for r in site.requests] == [
        ("a=\xe7", b"form"),
        ("a=\xe7", None),
    ]
