"""`sitemap` finds pages that no link leads to, and accounts for every sitemap."""

import gzip
import itertools
import signal

from support import Reply, in_turn, page, redirect, status


def listing(*urls: str, index: bool = False) -> Reply:
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return Reply(f"<{root}>{entries}</{root}>", content_type="application/xml")


def text(body: str | bytes) -> Reply:
    return Reply(body, content_type="text/plain")


def pages(*paths: str) -> dict[str, str]:
    return {path: page(f"Page {path}") for path in paths}


def states(result, site) -> dict[str, str]:
    notes = result.report["sitemaps"]
    return {note["url"].removeprefix(site.origin): note["state"] for note in notes}


def test_named_sitemaps_are_read_once_each_under_the_rules_for_pages(serve, crawl):
    site, other = serve(pages("/", "/a", "/b", "/drafts/c")), serve(pages("/"))
    listed = "\n".join([*site.urls("/b", "/a?utm_source=x", "/drafts/c"), other.url()])
    site.routes |= {
        "/robots.txt": text("User-agent: *\nDisallow: /closed\nSitemap: /all.xml"),
        "/all.xml": listing("/all.xml", "/moved.xml", "/b.gz", "/closed", "/gone", index=True),
        "/moved.xml": redirect("/a.xml"),
        "/a.xml": in_turn(status(503), listing(site.url("/a"))),
        "/b.gz": text(gzip.compress(listed.encode())),
    }

    result = crawl(site.url(), sitemap=True, exclude=["/drafts/*"])

    assert (result.verdict, result.paths) == ("complete", ["/", "/a", "/b"])
    assert site.fetched[:6] == ["/all.xml", "/moved.xml", "/a.xml", "/a.xml", "/b.gz", "/gone"]
    assert (len(site.fetched), result.report["requests"], other.requests) == (9, 8, [])
    assert states(result, site) == {
        **dict.fromkeys(("/all.xml", "/moved.xml", "/b.gz"), "read"),
        **dict.fromkeys(("/closed", "/gone"), "unusable"),
    }
    assert f"{site.url('/gone')}: status 404" in result.output
    assert (result.records[1]["depth"], result.records[1]["parent"]) == (1, None)
    assert result.fate(site.url("/drafts/c")) == "skipped/exclude"
    assert (
        f"sitemap  {site.url('/a')}" in crawl.command("explain", result.out, site.url("/a")).output
    )


def test_a_sitemap_that_keeps_failing_makes_the_crawl_incomplete(serve, crawl):
    site = serve(pages("/") | {"/map": status(500)})
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /\nSitemap: /map")

    result = crawl(site.url(), sitemap=True, robots=False, retries=0, strict=True)

    assert (result.exit, result.verdict) == (3, "incomplete")
    assert states(result, site) == {"/map": "failed"}


def test_sitemaps_keep_the_delay_and_leave_requests_for_pages(serve, crawl):
    site = serve(pages("/", "/1", "/2", "/3"))
    site.routes["/sitemap.xml"] = listing("/1.xml", "/2.xml", "/3.xml", index=True)
    site.routes |= {f"/{number}.xml": listing(f"/{number}") for number in "123"}

    result = crawl(site.url(), sitemap=True, max_requests=4, delay=0.2)

    assert site.fetched == ["/sitemap.xml", "/1.xml", "/", "/1"]
    assert (result.verdict, states(result, site)["/2.xml"]) == ("limited", "unread")
    # An answer comes after its request's arrival, so every other gap can't be less than this.
    arrivals = [request.time for request in site.requests]
    assert all(late - early >= 0.2 for early, late in itertools.pairwise(arrivals[:4:2]))


def test_paused_reading_goes_on_when_the_queue_runs_dry(serve, crawl):
    site = serve(
        pages("/", "/a") | {"/1.xml": listing("/x1", "/x2", "/x3"), "/2.xml": listing("/a")}
    )
    site.routes["/robots.txt"] = text(
        "User-agent: *\nDisallow: /x\nSitemap: /1.xml\nSitemap: /2.xml"
    )

    result = crawl(site.url(), sitemap=True, max_requests=5)

    assert (result.verdict, site.fetched) == ("complete", ["/1.xml", "/", "/2.xml", "/a"])


def test_a_resume_reads_only_what_was_left_and_an_offline_run_reads_none(serve, crawl):
    site = serve(pages("/", "/a", "/b") | {"/a.xml": listing("/a"), "/b.xml": listing("/b")})
    site.routes["/sitemap.xml"] = listing("/a.xml", "/b.xml", index=True)
    gate = site.hold("/b.xml")
    running = crawl.start(site.url(), sitemap=True, timeout=600)
    running.wait_at(gate)
    running.send(signal.SIGINT)
    stopped = running.finish()
    assert (stopped.exit, "Traceback" in stopped.output) == (130, False)
    gate.open()

    assert crawl(site.url(), sitemap=True).paths == ["/", "/a", "/b"]
    assert site.fetched[:4] == ["/sitemap.xml", "/a.xml", "/b.xml", "/b.xml"]

    site.requests.clear()
    offline = crawl(site.url(), sitemap=True, cache="offline")

    assert (offline.exit, offline.paths, site.requests) == (0, ["/", "/a", "/b"], [])


def test_seeds_that_are_sitemaps_or_feeds_give_their_pages(serve, crawl):
    site = serve(pages("/a", "/b", "/c"))
    feed = "<rss><channel><item><link>/b</link></item></channel></rss>"
    site.routes |= {
        "/help/map.xml": listing("/a"),
        "/?news": redirect("/?format=rss"),
        "/?format=rss": Reply(feed, content_type="application/rss+xml"),
        "/list.txt": text(site.url("/c")),
    }

    result = crawl(site.urls("/help/map.xml", "/?news", "/list.txt"), sitemap=True, depth=1)

    assert (result.verdict, result.paths) == ("complete", ["/a", "/b", "/c"])
    assert "Sitemaps: 3 of 3 read" in result.output


def test_sitemaps_are_found_beside_a_seed_and_where_one_redirects(serve, crawl):
    site = serve(pages("/en/v2/intro.html", "/en/unlinked", "/blog/", "/blog/unlinked", "/a"))
    site.routes |= {
        "/robots.txt": text("Sitemap: /named.xml"),
        "/named.xml": listing("/a"),
        "/en/sitemap.xml": listing("/en/unlinked"),
        "/": redirect("/blog/"),
        "/blog/sitemap.xml": listing("/blog/unlinked"),
    }

    result = crawl(site.urls("/en/v2/intro.html", "/"), sitemap=True)

    assert (result.verdict, len(result.paths)) == ("complete", 5)
    assert states(result, site)["/en/v2/sitemap.xml"] == "missing"
