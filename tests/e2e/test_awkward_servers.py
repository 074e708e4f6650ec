"""Servers that bend HTTP, where a careless client would lose a page or keep half of one."""

import gzip

from support import Reply, library, page, status

LONG = page(
    "Long", body="".join(f"<p>Paragraph {n * n} of many.</p>" for n in range(3000))
).encode()
PACKED = gzip.compress(LONG)
NO_ROBOTS = {"/robots.txt": status(404)}


def encoded(body, encoding="gzip"):
    return Reply(body, headers={"Content-Encoding": encoding})


def test_compressed_bodies_are_whole_or_they_fail(serve, crawl):
    routes = {
        "/half": encoded(PACKED[: len(PACKED) // 2]),
        "/alias": encoded(gzip.compress(page("Alias").encode()), "x-gzip"),
        "/twice": encoded(gzip.compress(gzip.compress(page("Twice").encode())), "gzip, gzip"),
        "/comment": encoded(gzip.compress(page("Comment").encode()) + b"<!-- cached -->"),
        "/members": encoded(gzip.compress(LONG[:5000]) + gzip.compress(LONG[5000:])),
    }
    site = serve({"/": page("Home", *routes), **routes})

    result = crawl(site.url(), retries=0)

    assert result.paths == ["/", "/alias", "/comment", "/members", "/twice"]
    assert f"Paragraph {2999**2} " in result.record(site.url("/members"))["markdown"]
    assert result.fate(site.url("/half")) == "failed/connection"


def test_a_cookie_goes_back_as_it_was_set_beside_the_users(serve, crawl):
    cookie = r'note="a\073b c"'
    home = Reply(page("Home", "/next"), headers={"Set-Cookie": f"{cookie}; Path=/"})
    site = serve({"/": home, "/next": page("Next")})

    crawl(site.url(), cookies={"member": "7"})

    assert site.requests_for("/next")[0].headers["Cookie"] == f"member=7; {cookie}"


def test_a_refresh_header_is_a_redirect_and_no_content_is_no_page(serve, crawl):
    moved = Reply(page("Moved"), headers={"Refresh": "0; url=/new"})
    routes = {"/old": moved, "/new": page("New"), "/empty": Reply(status=204)}
    site = serve({"/": page("Home", "/old", "/empty"), **routes})

    result = crawl(site.url())

    assert result.paths == ["/", "/new"]
    assert result.fate(site.url("/empty")) == "skipped/not_html"


def test_a_page_that_asks_for_a_days_wait_fails_alone(serve, crawl):
    site = serve(library(5) | {"/books/2": status(503, {"Retry-After": "86400"})})

    result = crawl(site.url())

    assert len(result.paths) == 5
    assert len(site.requests_for("/books/2")) == 1


def test_a_host_that_keeps_asking_for_a_days_wait_is_left_alone(serve, crawl):
    site = serve({"/": library(60)["/"], "*": status(503, {"Retry-After": "86400"})} | NO_ROBOTS)

    result = crawl(site.url())

    assert len(site.fetched) < 30
    assert (result.verdict, result.report["counts"]["failed"]) == ("incomplete", 60)


def test_resuming_while_the_site_is_down_keeps_the_queue(serve, crawl):
    site = serve(library(30))
    gate = site.hold("/books/20")
    running = crawl.start(site.url(), concurrency=1, delay=0.02)
    running.wait_at(gate)
    running.kill()
    gate.open()

    site.routes["/robots.txt"] = status(503)
    while_down = crawl(site.url(), retries=0)
    site.routes |= NO_ROBOTS
    result = crawl(site.url())

    assert while_down.exit == 1
    assert len(result.paths) == 31
    assert len(site.requests_for("/books/1")) == 1
