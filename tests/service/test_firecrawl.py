"""Firecrawl's API, through its own client."""

import asyncio
import re
import socket

import pytest
from firecrawl import AsyncFirecrawl, Firecrawl
from firecrawl.v2.types import PaginationConfig
from firecrawl.v2.utils.error_handler import (
    BadRequestError,
    FirecrawlError,
    RequestTimeoutError,
    TLSError,
    UnauthorizedError,
)
from support import Reply, library, page, redirect, status
from support.documents import pdf
from support.service import eventually

from crawlerproj.rules.globs import PathPattern
from crawlerproj.service.http.firecrawl import patterns
from crawlerproj.service.records import Scope

pytestmark = pytest.mark.filterwarnings("ignore:Field name")

OFTEN = 0.1
ONE_PAGE = PaginationConfig(auto_paginate=False)
ARTICLE = """<!doctype html><html lang="fr"><head><meta charset="windows-1252"><title>Café</title>
<meta name="description" content="About coffee"><meta property="og:image" content="/cup.png">
</head><body><nav><a href="/menu">The menu</a></nav><main><h1>Café</h1>
<p>Beans are roasted, ground and brewed, as <a href="/how">the guide</a> tells at length.</p>
<p class="aside">Subscribe today.</p><img src="/cup.png" alt="A cup"><script>track()</script>
</main><footer>Small print</footer></body></html>"""


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def client(service, api):
    return Firecrawl(api_key=api.key, api_url=service.origin)


def sitemap(*urls):
    listed = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    return Reply(xml, content_type="application/xml")


def robots(forbidden):
    return Reply(f"User-agent: *\nDisallow: {forbidden}", content_type="text/plain")


def sources(job):
    return sorted(document.metadata.source_url for document in job.data)


def test_scrape_reads_a_pdf_unless_there_are_no_parsers(client, serve):
    url = serve({"/tides": pdf("High water is at noon.", "Low water is at six.")}).url("/tides")
    document = client.scrape(url, formats=["markdown", "html"], parsers=["pdf"])
    assert "Low water is at six." in document.markdown
    assert "<p>High water is at noon.</p>" in document.html
    assert document.metadata.num_pages == 2
    with pytest.raises(Exception, match="not an HTML page"):
        client.scrape(url, parsers=[])


def test_crawl_reads_pdfs(client, serve):
    site = serve({"/": page("Home", "/tides.pdf"), "/tides.pdf": pdf("High water is at noon.")})
    job = client.crawl(site.url("/"), poll_interval=0.1)
    assert sources(job) == [site.url("/"), site.url("/tides.pdf")]
    assert any("High water is at noon." in document.markdown for document in job.data)


def test_scrape_gives_each_format_and_the_metadata(client, serve):
    article = Reply(ARTICLE.encode("cp1252"), content_type="text/html")
    site = serve({"/": redirect("/cafe"), "/cafe": article})

    document = client.scrape(
        site.origin,
        formats=["markdown", {"type": "html"}, "raw_html", "links", "images"],
        headers={"X-Token": "secret"},
        location={"languages": ["fr"]},
    )

    assert document.markdown.startswith("# Café")
    assert "Small print" not in document.markdown + document.html
    assert f'<a href="{site.url("/how")}">the guide</a>' in document.html
    assert "track()" not in document.html
    assert document.raw_html == ARTICLE
    assert (document.links, document.images) == (site.urls("/menu", "/how"), site.urls("/cup.png"))
    assert document.metadata_dict == {
        "title": "Café",
        "description": "About coffee",
        "language": "fr",
        "og_image": "/cup.png",
        "source_url": site.origin,
        "url": site.url("/cafe"),
        "status_code": 200,
        "credits_used": 1,
    }
    sent = site.requests_for("/cafe")[0].headers
    assert (sent["X-Token"], sent["Accept-Language"]) == ("secret", "fr")


def test_tags_and_only_main_content_choose_the_content(client, serve):
    site = serve({"/": ARTICLE})

    whole = client.scrape(site.url(), only_main_content=False, exclude_tags=[".aside", "nav"])
    chosen = client.scrape(site.url(), include_tags=["h1", "footer"], formats=["markdown", "html"])

    assert "Small print" in whole.markdown
    assert not re.search("Subscribe|The menu", whole.markdown)
    assert chosen.markdown.split() == ["#", "Café", "Small", "print"]
    assert "<footer>Small print</footer>" in chosen.html
    assert "Beans" not in chosen.html


def test_a_sites_failure_is_told_and_is_no_5xx(client, serve):
    site, untrusted = serve({"/slow": page("Slow")}), serve({"/": page("Home")}, tls=True)
    site.hold("/slow")

    missing = client.scrape(site.url("/missing"))
    with pytest.raises(RequestTimeoutError):
        client.scrape(site.url("/slow"), timeout=300)
    with pytest.raises(TLSError) as refused:
        client.scrape(untrusted.url())

    assert (missing.metadata.status_code, missing.markdown) == (404, "")
    assert "404" in missing.metadata.error
    assert refused.value.status_code == 422


def test_a_crawl_stays_below_its_url_and_lists_its_errors(client, serve):
    links = ("a", "twin", "dead", "secret", "/docs-old", "/pricing")
    site = serve(
        {
            "/robots.txt": robots("/docs/secret"),
            "/docs/": page("Docs", *links),
            "/docs/a": page("A", "/docs/b"),
            "/docs/twin": page("A", "/docs/b"),
            "/docs/b": page("B", "/docs/c"),
            "/docs/c": page("C"),
            "/docs/listed": page("Listed"),
        }
    )
    site.routes["/sitemap.xml"] = sitemap(*site.urls("/docs/listed", "/elsewhere"))

    job = client.crawl(site.url("/docs/"), poll_interval=OFTEN)
    errors = client.get_crawl_errors(job.id)

    assert (job.status, job.completed, job.total) == ("completed", 5, 5)
    assert sources(job) == site.urls("/docs/", "/docs/a", "/docs/b", "/docs/c", "/docs/listed")
    assert all(document.markdown and not document.html for document in job.data)
    assert [error.url for error in errors.errors] == site.urls("/docs/dead")
    assert errors.robots_blocked == site.urls("/docs/secret")
    assert client.cancel_crawl(job.id) is False


def test_a_crawls_rules_are_honoured(client, serve):
    links = ("/blog/1?a", "/blog/1?b", "/blog/2", "/blog/draft?v=2", "/shop?from=/blog/")
    site = serve(
        {
            "/robots.txt": robots("/"),
            "/docs/": page("Docs", *links),
            "/blog/1": page("Post", "/blog/deep"),
            "/blog/2": page("Post", "/blog/deep"),
        }
    )

    job = client.crawl(
        site.url("/docs/"),
        crawl_entire_domain=True,
        include_paths=["/blog/.*"],
        exclude_paths=["draft$"],
        max_discovery_depth=1,
        sitemap="skip",
        ignore_query_parameters=True,
        ignore_robots_txt=True,
        deduplicate_similar_urls=False,
        max_concurrency=1,
        formats=["rawHtml"],
        poll_interval=OFTEN,
    )

    assert site.fetched == ["/docs/", "/blog/1?a", "/blog/2"]
    assert [document.raw_html for document in job.data[1:]] == [site.routes["/blog/2"]] * 2
    assert job.completed == 3


def test_paging_a_live_crawl_neither_skips_nor_repeats(client, serve):
    site = serve(library(130))
    gate = site.hold("/books/20")
    started = client.start_crawl(site.url(), headers={"X-Token": "secret"})

    eventually(lambda: client.get_crawl_status(started.id).completed == 20)
    status = client.get_crawl_status(started.id, ONE_PAGE)
    [active] = client.get_active_crawls().crawls
    assert (status.status, status.total, len(status.data)) == ("scraping", 131, 20)
    assert (active.id, active.url) == (started.id, site.url())
    assert "secret" not in str(active.options)
    gate.open()
    seen = sources(status)
    while status.next:
        status = client.get_crawl_status_page(status.next)
        seen += sources(status)

    assert sorted(seen) == sorted(site.urls(*library(130)))
    assert len(client.get_crawl_status(started.id, ONE_PAGE).data) == 100
    assert sources(client.get_crawl_status(started.id)) == sorted(seen)
    assert client.get_active_crawls().crawls == []


def test_a_cancelled_crawl_keeps_its_pages_for_its_workspace_alone(service, api, client, serve):
    site = serve(library(9))
    site.hold("/books/3")
    job = client.start_crawl(site.url()).id
    eventually(lambda: client.get_crawl_status(job).completed == 3)
    stranger = Firecrawl(api_key=service.new_client("strangers").key, api_url=service.origin)

    for call in (stranger.get_crawl_status, stranger.get_crawl_errors, stranger.cancel_crawl):
        with pytest.raises(FirecrawlError, match="There is no such job"):
            call(job)
    assert client.cancel_crawl(job) is True
    assert client.get_crawl_status(job).status == "cancelled"
    api.ended(job)

    ended = client.get_crawl_status(job)
    assert (ended.status, ended.total, len(ended.data)) == ("cancelled", 3, 3)
    proxied = {"x-forwarded-proto": "https", "x-forwarded-prefix": "/in", "host": "crawl.example"}
    first = api.get(f"{service.origin}/v2/crawl/{job}?limit=2", headers=proxied).json()
    assert first["next"] == f"https://crawl.example/in/v2/crawl/{job}?skip=2&limit=2"


def test_a_batch_takes_several_hosts_and_long_pages_whole(service, api, client, serve):
    long = {f"/{n}": page(f"Long {n}", body=f"<p>{f'word{n} ' * 400_000}</p>") for n in (1, 2)}
    one, other = serve(long), serve({"/": page("Other"), "/gone": status(410)})
    urls = [*one.urls("/1", "/2"), other.origin, other.url("/gone"), "http://not a url"]
    options = {"formats": ["markdown", "rawHtml"], "headers": {"X-Token": "secret"}}

    started = client.start_batch_scrape(urls, idempotency_key="first", **options)
    api.ended(started.id)

    job = client.get_batch_scrape_status(started.id)
    assert started.invalid_urls == urls[4:]
    assert (job.status, job.completed, sources(job)) == ("completed", 3, sorted(urls[:3]))
    assert sorted(it.markdown.count("word1") for it in job.data) == [0, 0, 400_000]
    assert client.get_batch_scrape_status(started.id, ONE_PAGE).next
    assert [it.url for it in client.get_batch_scrape_errors(started.id).errors] == urls[3:4]
    assert other.requests_for("/")[0].headers["X-Token"] == "secret"
    with pytest.raises(FirecrawlError, match=f"used already, for the job {started.id}"):
        client.start_batch_scrape(urls, idempotency_key="first")
    with pytest.raises(BadRequestError, match=r"urls\.4: "):
        client.start_batch_scrape(urls, ignore_invalid_urls=False)


def test_map_lists_links_and_sitemaps(client, serve):
    site = serve({"/a?page=1": page("Roses", "/b"), "/b": page("B"), "/c": page("C")})
    site.routes["/"] = page("Home", "/a?page=1", "/a?page=2", "/dead", serve({}).url())
    site.routes["/sitemap.xml"] = sitemap(site.url("/c"))

    everything = {link.url: link.title for link in client.map(site.url()).links}
    listed = client.map(site.url(), sitemap="only").links
    searched = client.map(site.url(), search="roses", ignore_query_parameters=False).links

    titles = {"/": "Home", "/a": "Roses", "/b": "B", "/c": "C"}
    assert everything == {site.url(path): title for path, title in titles.items()}
    assert [link.url for link in listed] == site.urls("/", "/c")
    assert [link.url for link in searched] == site.urls("/a?page=1")


def test_the_async_client_works(service, api, serve):
    site = serve(library(5))
    site.routes["/held"] = page("Held")
    site.hold("/held")

    async def use():
        client = AsyncFirecrawl(api_key=api.key, api_url=service.origin)
        batch = await client.start_batch_scrape(site.urls("/held"))
        assert await client.cancel_batch_scrape(batch.id)
        assert (await client.get_batch_scrape_errors(batch.id))["errors"] == []
        return await asyncio.gather(
            client.scrape(site.url("/books/1")),
            client.crawl(
                url=site.url(),
                include_paths=[r"^http://127\.0\.0\.1:\d+/books/[345]"],
                regex_on_full_url=True,
                limit=3,
                poll_interval=OFTEN,
            ),
        )

    document, job = asyncio.run(use())

    assert document.markdown.startswith("# Book /books/1")
    assert sources(job) == site.urls("/", "/books/3", "/books/4")


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("scrape", {"formats": ["screenshot"]}, "formats.0: screenshot is not supported"),
        ("scrape", {"formats": [{"type": "json", "prompt": "?"}]}, "json is not supported"),
        ("scrape", {"mobile": True, "wait_for": 60_001}, "waitFor: .*60000; mobile: true is not"),
        ("scrape", {"fast_mode": True, "wait_for": 500}, "waitFor: needs the browser"),
        ("scrape", {"parsers": [{"type": "pdf", "mode": "ocr"}]}, "ocr is not supported"),
        ("scrape", {"actions": [{"type": "scroll", "direction": "up"}]}, "actions.0.type: is not"),
        ("scrape", {"actions": [{"type": "click", "selector": "a["}]}, "actions.0: .*selector"),
        ("scrape", {"proxy": "stealth"}, "proxy: the operator has no such proxy"),
        ("scrape", {"exclude_tags": ["p", "a["]}, "excludeTags.1: .*selector"),
        ("map", {"location": {"country": "DE"}}, "location.country: the operator has no"),
        ("start_crawl", {"headers": {"a b": "c"}}, "scrapeOptions.headers: a name"),
        ("start_crawl", {"include_paths": ["(?=a)"]}, "includePaths.0: RE2"),
        ("start_crawl", {"exclude_paths": ["*.pdf"]}, "excludePaths.0: .*not a valid regex"),
        ("start_crawl", {"allow_external_links": True}, "allowExternalLinks: true is not"),
        ("start_crawl", {"sitemap": "only"}, "sitemap: only is not supported"),
        ("start_crawl", {"prompt": "The blog"}, "prompt: is not supported"),
        ("start_crawl", {"webhook": "http://localhost/"}, "webhook: is not supported"),
        ("start_crawl", {"limit": 10_001}, "limit: should be at most 10000"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(client, call, arguments, message):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        with pytest.raises(BadRequestError, match=message):
            getattr(client, call)(url, **arguments)


def test_other_endpoints_and_wrong_keys_are_refused(service, api, client):
    reader = Firecrawl(api_key=service.new_client(scopes=[Scope.READ]).key, api_url=service.origin)

    with pytest.raises(FirecrawlError, match="POST /v2/search is not supported"):
        client.search("coffee")
    with pytest.raises(FirecrawlError, match="params-preview is not supported"):
        client.crawl_params_preview(service.origin, "The blog")
    with pytest.raises(UnauthorizedError):
        Firecrawl(api_key="fc-wrong", api_url=service.origin).get_active_crawls()
    with pytest.raises(FirecrawlError, match="lacks the scope scrapers:run"):
        reader.scrape(service.origin)
    old = api.post(f"{service.origin}/v1/scrape", json={})
    assert (old.status_code, old.json()["code"]) == (404, "NOT_SUPPORTED")


@pytest.mark.parametrize(
    ("regex", "target", "matches"),
    [
        ("^/blog/.*$", "/blog/a?page=2", True),
        ("^/blog", "/old/blog", False),
        ("blog", "/shop?from=blog", False),
        ("shop.*blog", "/shop?from=blog", False),
        (r"(?i)\.PDF$|^/x", "/a.pdf?v=1", True),
        (r"a[.$]b\$", "/a$b$", True),
    ],
)
def test_path_regexes_do_not_see_the_query(regex, target, matches):
    assert PathPattern(patterns.on_path(regex), linear=True).matches(target) is matches


def test_subdomains_and_child_paths_are_those_of_the_seed():
    assert patterns.site_name("https://www.example.com:8443/") == "example.com"
    assert patterns.site_name("https://docs.example.com/") == "docs.example.com"
    assert patterns.site_name("http://127.0.0.1:8000/") is None
    assert re.match(patterns.below("https://example.com/docs/index.html?a"), "/docs/intro.html")


def test_wait_for_gives_a_page_time_in_a_browser_that_remembers_nothing(client, serve, chromium):
    script = """<p id="late"></p><script>
    const seen = (localStorage.seen || "") + document.cookie;
    localStorage.seen = document.cookie = "seen=1";
    const began = Date.now();
    setInterval(() => {
      if (Date.now() - began > 2000) late.textContent = seen ? "Welcome back" : "Hello stranger";
    }, 100);
    </script>"""
    site = serve({"/": Reply(page("Café", body=script), content_type="text/html")})
    assert "Hello" not in client.scrape(site.url()).markdown
    for _ in range(2):
        markdown = client.scrape(site.url(), wait_for=2200).markdown
        assert "Hello stranger" in markdown
        assert markdown.startswith("# Café")  # Its encoding is declared nowhere.
