"""Links in headers and handlers, in whole crawls."""

from support import Reply, page


def unchanging(title, **headers):
    """A page whose 304 repeats none of its headers."""

    def answer(request):
        if request.headers.get("If-None-Match"):
            return Reply(status=304)
        return Reply(page(title), headers={"ETag": '"1"', **headers})

    return answer


def test_links_in_headers_are_followed_under_the_rules_and_again_after_a_304(serve, crawl):
    click = """<button onclick="location='/?add-to-cart=7'">Buy</button>"""
    site = serve(
        {
            "/": unchanging("Home", Link="</2>; rel=next"),
            "/2": unchanging("Two", Refresh="5; url=/3"),
            "/3": Reply(page("Three", body=click), headers={"Link": '</4>; rel="next nofollow"'}),
        }
    )

    for _ in range(2):
        result = crawl(site.url(), nofollow="obey")

        assert (result.verdict, result.paths) == ("complete", ["/", "/2", "/3"])
        assert result.fate(site.url("/4")) == "skipped/nofollow"
        assert result.fate(site.url("/?add-to-cart=7")) == "skipped/action"
    assert sum("If-None-Match" in request.headers for request in site.requests) == 2


def test_the_summary_names_the_option_for_a_seed_that_is_a_feed(serve, crawl):
    site = serve({"/news": Reply("<rss/>", content_type="application/rss+xml")})

    result = crawl(site.url("/news"))

    assert result.verdict == "failed"
    assert f"If {site.url('/news')} is a sitemap or a feed, add `--sitemap`" in result.output
