"""Crawling through a forward proxy that asks for a login."""

from contextlib import closing

import pytest
from support import Proxy, library


@pytest.mark.usefixtures("trusted_certificates")
@pytest.mark.parametrize("tls", [False, True], ids=["http", "https"])
def test_requests_go_through_the_proxy_and_its_login_goes_nowhere_else(serve, crawl, tls):
    site = serve(library(2), host="localhost", tls=tls)

    with closing(Proxy(site, user="crawler", password="p@ss:opensesame")) as proxy:
        result = crawl(site.url(), proxy=proxy.url)

    assert result.paths == ["/", "/books/1", "/books/2"]
    expected = [site.authority] if tls else site.urls("/robots.txt", *result.paths)
    assert set(proxy.forwarded) == set(expected)
    assert not any("Proxy-Authorization" in request.headers for request in site.requests)
    assert result.files_containing("opensesame") == []
    assert "opensesame" not in result.output


def test_a_refused_login_fails_the_crawl_rather_than_going_direct(serve, crawl):
    site = serve(library(1))

    with closing(Proxy(site, user="crawler", password="right")) as proxy:
        result = crawl(site.url(), proxy=proxy.url.replace("right", "mistyped"), retries=0)

    assert (result.exit, site.requests) == (1, [])
    assert "407" in result.output
    assert "mistyped" not in result.output
