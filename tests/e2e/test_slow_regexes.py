"""A regex that backtracks without end stops the command with an error that names it."""

import pytest
from support import page

SLUG = "/blog/" + "long-winded-" * 30 + "title.html"
ENDLESS = r"^/blog/(\w|\w\w|-)+/?$"


@pytest.fixture
def site(serve):
    return serve({"/": page("Home", SLUG, "/blog/short/"), "/blog/short/": page("Short")})


def test_the_crawl_fails_and_goes_on_with_linear_regex(site, crawl):
    stopped = crawl(site.url(), include=[f"re:{ENDLESS}"])

    assert (stopped.exit, stopped.verdict) == (1, "failed")
    assert ENDLESS in stopped.output
    assert "Traceback" not in stopped.output
    resumed = crawl(site.url(), include=[f"re:{ENDLESS}"], linear_regex=True)
    assert resumed.paths == ["/", "/blog/short/"]


def test_a_url_from_a_sitemap_is_not_left_out_silently(site, crawl):
    site.routes["/"] = page("Home")
    site.routes["/sitemap.xml"] = f"<urlset><url><loc>{site.url(SLUG)}</loc></url></urlset>"

    stopped = crawl(site.url(), include=[f"re:{ENDLESS}"], sitemap=True)

    assert stopped.exit == 1
    assert ENDLESS in stopped.output


def test_a_preview_names_it(site, crawl):
    site.routes[SLUG] = page("Long")

    result = crawl.command("preview", site.url(), "--target", ENDLESS[1:])

    assert result.exit == 1
    assert ENDLESS[1:] in result.stderr
