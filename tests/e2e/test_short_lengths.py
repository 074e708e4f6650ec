"""A `Content-Length` that is too small costs no part of a page."""

from contextlib import closing

from support.verbatim import HANG_UP, VerbatimServer


def reply(body, length, after=b""):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n" % length
    return [head + body + after, HANG_UP]


def html(name, paragraphs=1):
    text = f"<p>Words about {name}.</p>" * paragraphs
    return f'<html><title>{name}</title>{text}<a href="/{name}-end">End</a></html>'.encode()


def test_links_past_the_stated_length_are_followed(crawl):
    routes = {
        "/small": reply(html("small"), 40),
        "/large": reply(html("large", 30_000), 100_001),
        "/zero": reply(html("zero"), 0),
        "/junk": reply(html("junk"), len(html("junk")), b'<a href="/never">12 ms</a>'),
    }
    seeds = list(routes)
    for path in seeds:
        end = f"<html><title>{path}</title><p>The end of {path}.</p></html>".encode()
        routes[f"{path}-end"] = reply(end, len(end))

    with closing(VerbatimServer(routes)) as server:
        result = crawl([server.origin + path for path in seeds])

    assert sorted(result.urls) == sorted(server.origin + path for path in routes)
    assert server.origin + "/never" not in result.rows
