"""robots.txt, as RFC 9309 has it."""

from support import Reply, in_turn, library, page, redirect, status


def robots(text):
    return Reply(text, content_type="text/plain")


def test_rules_reached_through_redirects_apply_to_the_first_host(serve, crawl):
    elsewhere = serve({"/rules.txt": robots("User-agent: *\nDisallow: /books/2")})
    hops = {"/robots.txt": redirect("/moved"), "/moved": redirect(elsewhere.url("/rules.txt"))}
    site = serve(library(2) | hops)

    result = crawl(site.url())

    assert result.fate(site.url("/books/2")) == "skipped/robots"
    assert "/books/2" not in site.fetched
    assert result.verdict == "complete"


def test_each_host_is_asked_once_and_has_its_own_rules(serve, crawl):
    closed = serve(library(5) | {"/robots.txt": robots("User-agent: crawlerproj\nDisallow: /b")})
    public = serve(library(5, prefix="/bulletins/"))

    crawl([closed.url(), public.url()])

    assert (len(closed.fetched), len(public.fetched)) == (1, 6)
    assert len(closed.requests_for("/robots.txt")) == len(public.requests_for("/robots.txt")) == 1


def test_a_host_lost_to_a_5xx_robots_file_makes_the_crawl_incomplete(serve, crawl):
    healthy = serve(library(1))
    broken = serve({"/": page("Unreachable"), "/robots.txt": status(500)})

    result = crawl([healthy.url(), broken.url()], retries=0)

    assert broken.fetched == []
    assert result.fate(broken.url()) == "skipped/robots"
    assert (result.exit, result.verdict) == (0, "incomplete")


def test_a_passing_fault_of_the_robots_file_is_retried(serve, crawl):
    flaky = in_turn(status(500), robots("User-agent: *\nDisallow: /books/2"))

    result = crawl(serve(library(2) | {"/robots.txt": flaky}).url())

    assert (result.paths, result.verdict) == (["/", "/books/1"], "complete")


def test_crawl_delay_wins_over_a_shorter_delay(serve, crawl):
    site = serve(library(3) | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 0.5")})

    crawl(site.url(), delay=0.01)

    # Counted from robots.txt, which surely came first, so that a busy machine can't shorten it.
    assert len(site.fetched) == 4
    assert site.requests[-1].time - site.requests[0].time >= 3 * 0.5


def test_a_forbidden_seed_is_fetched_only_with_robots_off(serve, crawl):
    site = serve(library(1) | {"/robots.txt": robots("User-agent: *\nDisallow: /")})

    obedient = crawl(site.url())

    assert (obedient.exit, obedient.verdict, site.fetched) == (1, "failed", [])
    assert "robots.txt" in obedient.output
    assert crawl(site.url(), robots=False).paths == ["/", "/books/1"]
