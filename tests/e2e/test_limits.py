"""`limit`, `depth` and the budgets."""

from support import library, page, slowly, status


def test_a_limit_picks_the_same_pages_whatever_the_timing(serve, crawl):
    shelves = [f"/shelf-{number}" for number in range(1, 5)]
    routes = {shelf: page(shelf, f"{shelf}/a", f"{shelf}/b") for shelf in shelves}
    routes |= {"/": page("Home", *shelves), "*": lambda request: page(request.path)}
    site = serve(routes)
    one_at_a_time = crawl(site.url(), limit=8, concurrency=1, out="serial")
    for position, shelf in enumerate(reversed(shelves)):
        site.routes[shelf] = slowly(0.1 * position, routes[shelf])

    in_reverse = crawl(site.url(), limit=8, concurrency=16)

    assert set(in_reverse.paths) == {"/", *shelves, "/shelf-1/a", "/shelf-1/b", "/shelf-2/a"}
    assert in_reverse.text("context.md") == one_at_a_time.text("context.md")
    assert in_reverse.fate(site.url("/shelf-4/b")) == "skipped/limit"
    assert in_reverse.verdict == "limited"


def test_a_limit_is_exact_across_hosts_and_ignores_duplicates_and_dead_links(serve, crawl):
    sites = [serve(library(20, prefix=f"/{name}/")) for name in ("north", "south")]
    for site, name in zip(sites, ("north", "south"), strict=True):
        site.routes[f"/{name}/1"] = status(404)
        site.routes[f"/{name}/2"] = site.routes["/"]

    result = crawl([site.url() for site in sites], limit=11, concurrency=16)

    assert len(result.records) == result.report["counts"]["collected"] == 11
    assert "queued" not in {row["outcome"] for row in result.rows.values()}


def test_a_limit_that_the_site_just_fills_is_complete(serve, crawl):
    result = crawl(serve(library(3)).url(), limit=4)

    assert (len(result.records), result.verdict) == (4, "complete")


def test_max_requests_counts_neither_robots_nor_retries(serve, crawl):
    site = serve(library(10) | {"/books/1": status(500)})

    result = crawl(site.url(), max_requests=4, retries=1)

    assert sorted(site.fetched) == ["/", "/books/1", "/books/1", "/books/2", "/books/3"]
    assert result.fate(site.url("/books/4")) == "skipped/budget"


def test_max_time_ends_a_crawl_that_waits_for_a_page(serve, crawl):
    site = serve(library(2))
    site.hold("/books/2")

    result = crawl(site.url(), max_time=3, timeout=600)

    assert result.paths == ["/", "/books/1"]
    assert result.fate(site.url("/books/2")) == "skipped/budget"
    assert (result.exit, result.verdict) == (0, "limited")
