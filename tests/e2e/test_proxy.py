"""Crawling through a forward proxy that asks for a login."""

from contextlib import closing

import pytest
from support import Proxy, library, page, redirect
from support.proxy import SocksProxy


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


@pytest.mark.usefixtures("trusted_certificates")
def test_all_proxy_may_be_socks_and_no_proxy_may_name_a_port(serve, crawl):
    far, near = serve(library(1), host="localhost", tls=True), serve({"/": page("Near")})
    plain = serve({"/": page("Plain")})

    with closing(SocksProxy(far.port, plain.port, user="me", password="open:sesame")) as proxy:
        crawl.env |= {"ALL_PROXY": proxy.url, "no_proxy": f"10.0.0.0/8,{near.authority}"}
        result = crawl([far.url(), near.url(), plain.url()])

    assert len(result.records) == 4
    assert set(proxy.forwarded) == {far.authority, plain.authority}
    assert not any("Proxy-Authorization" in request.headers for request in plain.requests)
    assert result.files_containing("sesame") == []


def test_a_socks_proxys_refusal_fails_the_crawl_and_is_named(serve, crawl):
    site = serve(library(1))

    with closing(SocksProxy(site.port, user="me", password="right")) as proxy:
        result = crawl(site.url(), proxy=proxy.url.replace("right", "mistyped"), retries=0)

    assert (result.exit, site.requests) == (1, [])
    assert "(the SOCKS proxy failed" in result.output
    assert "mistyped" not in result.output


@pytest.mark.usefixtures("chromium")
def test_the_browser_goes_through_all_proxy_too(serve, crawl):
    script = "fetch('/words').then(r => r.text()).then(t => document.body.innerText = t)"
    site = serve({"/": f"<body><script>{script}</script>", "/words": "Fetched by a script"})

    with closing(SocksProxy(site.port, user="me", password="sesame")) as proxy:
        crawl.env["all_proxy"] = proxy.url
        result = crawl(site.url(), render="always")

    assert "Fetched by a script" in result.records[0]["markdown"]
    assert len(proxy.forwarded) >= 2


def test_each_hop_of_a_projects_download_gets_its_own_hosts_proxy(serve, crawl, project):
    near, far = serve({"/": page("Near"), "/end": "end"}), serve({})
    near.routes["/file"], far.routes["/hop"] = redirect(far.url("/hop")), redirect(near.url("/end"))
    project.write(
        f"""
        class Mine(SiteSpider):
            name = "mine"

            async def parse_page(self, response, record):
                await self.crawler.engine.download_async(Request("{near.url("/file")}"))
        """
    )

    with closing(Proxy(far, near, user="me", password="p@ss")) as proxy:
        crawl.env |= {"all_proxy": proxy.url, "no_proxy": near.authority}
        project.crawl("mine", near)

    assert set(proxy.forwarded) == set(far.urls("/robots.txt", "/hop"))
    assert "Proxy-Authorization" not in near.requests_for("/end")[0].headers
