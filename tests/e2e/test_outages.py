"""Hosts that go down in mid-crawl, and recrawls on a bad day."""

import time

import pytest
from support import Reply, in_turn, library, page, redirect, status
from support.replies import hang_up

BOOKS = 40


class Outage:
    """From the `after`th request on, a site answers everything with `fault`, for `seconds`."""

    def __init__(self, fault, after=12, seconds=3600.0):
        self.fault, self.after, self.seconds = fault, after, seconds
        self.began, self.refused = None, 0

    def over(self, routes):
        return {path: self._guarded(route) for path, route in routes.items()}

    def _guarded(self, route):
        def answer(_request):
            self.after -= 1
            if self.after > 0:
                return route
            self.began = self.began or time.monotonic()
            if time.monotonic() > self.began + self.seconds:
                return route
            self.refused += 1
            return self.fault

        return answer


@pytest.mark.parametrize(
    "fault",
    [hang_up, status(503), status(530), status(403), status(404), redirect("/maintenance")],
    ids=["away", "503", "530", "403", "404", "redirect"],
)
def test_a_host_that_is_down_for_a_while_loses_no_page(serve, crawl, fault):
    outage = Outage(fault, seconds=3)
    site = serve(outage.over(library(BOOKS)))

    result = crawl(site.url(), concurrency=2)

    assert (result.verdict, len(result.records)) == ("complete", BOOKS + 1)
    assert outage.refused < 25
    assert f"{site.authority} is down" in result.output


def test_a_site_that_stays_missing_is_not_taken_for_dead_links(serve, crawl):
    outage = Outage(status(404))
    site = serve(outage.over(library(BOOKS)))

    assert crawl(site.url(), concurrency=2, max_outage=1).verdict == "incomplete"

    outage.seconds = 0
    assert len(crawl(site.url(), cache="reuse").records) == BOOKS + 1


def test_a_run_of_dead_links_is_no_outage(serve, crawl):
    routes = library(BOOKS) | {f"/books/{n}": status(404) for n in range(5, 25)}

    result = crawl(serve(routes).url())

    assert (result.verdict, len(result.records)) == ("complete", BOOKS + 1 - 20)


def test_max_time_in_an_outage_does_not_replace_a_crawl(serve, crawl):
    site = serve(library(BOOKS))
    pages = crawl(site.url()).text("pages.jsonl")
    site.routes = Outage(status(503), after=4).over(site.routes)

    result = crawl(site.url(), max_time=5)

    assert (result.verdict, result.text("pages.jsonl")) == ("incomplete", pages)


def test_a_recrawl_does_not_try_every_url_of_a_host_that_refuses_all(serve, crawl):
    site = serve(library(BOOKS))
    crawl(site.url())
    outage = Outage(status(503), after=0)
    site.routes = outage.over(site.routes)

    result = crawl(site.url(), concurrency=2, max_outage=1)

    assert (result.verdict, outage.refused < 20) == ("failed", True)
    assert len(result.records) == BOOKS + 1


def test_a_signed_in_crawl_is_not_resumed_without_its_session(serve, crawl):
    site = serve(library(5))
    crawl.start(site.url(), cookies={"sid": "1"}).kill_at(site.hold("/books/3"))

    refused = crawl(site.url())

    assert (refused.exit, "was signed in" in refused.output) == (2, True)
    assert crawl(site.url(), cookies={"sid": "1"}).verdict == "complete"


def test_a_session_that_ends_at_a_form_on_the_home_page_is_a_loss(serve, crawl):
    form = (
        '<title>Sign in</title><form method="post"><input name="user">'
        '<input type="password" name="password"><button>Sign in</button></form>'
    )
    routes = library(6) | {f"/books/{n}": redirect("/") for n in (5, 6)}
    site = serve(routes | {"/": in_turn(routes["/"], form)})

    result = crawl(site.url(), cookies={"sid": "1"})

    assert result.fate(site.url("/books/5")) == "failed/login_required"


def test_a_chain_of_pages_waits_too(serve, crawl):
    chain = {f"/{n}": page(f"Part {n}", f"/{n + 1}") for n in range(5)} | {"/5": page("End")}
    site = serve(Outage(hang_up, after=3, seconds=4).over(chain))

    assert len(crawl(site.url("/0")).records) == 6


@pytest.mark.parametrize("code", [503, 429])
def test_a_host_that_stays_down_is_given_up_and_only_the_rest_is_fetched_later(serve, crawl, code):
    outage = Outage(status(code))
    site = serve(outage.over(library(BOOKS)))

    first = crawl(site.url(), concurrency=2, max_outage=2)
    assert first.verdict == "incomplete"
    assert len(first.rows) == BOOKS + 1
    assert outage.refused < 20
    assert "--cache reuse" in first.output

    missing = set(library(BOOKS)) - set(first.paths)
    outage.seconds = 0
    site.requests.clear()
    second = crawl(site.url(), cache="reuse")
    assert (second.verdict, len(second.records)) == ("complete", BOOKS + 1)
    assert {path for path in site.fetched if path in site.routes} == missing


def test_a_section_that_always_fails_is_no_outage(serve, crawl):
    routes = library(BOOKS) | {f"/books/{n}": status(500) for n in range(5, 25)}

    result = crawl(serve(routes).url(), retries=0)

    assert (result.verdict, len(result.records)) == ("incomplete", BOOKS + 1 - 20)
    assert "is down" not in result.output


def test_a_page_that_brings_its_host_down_is_not_tried_for_ever(serve, crawl):
    outage = Outage(hang_up, after=0, seconds=0)

    def crash(_request):
        outage.began, outage.seconds = time.monotonic(), 0.9
        return hang_up

    site = serve(outage.over({"/": page("Home", "/crash")}) | {"/crash": crash})

    result = crawl(site.url(), retries=1)

    assert (result.verdict, result.fate(site.url("/crash"))) == ("incomplete", "failed/connection")


def test_a_ban_during_a_recrawl_leaves_the_pages_as_stale(serve, crawl):
    site = serve(library(BOOKS))
    crawl(site.url(), formats=["jsonl", "html"])
    files = sorted((crawl.out / "html").rglob("*"))
    site.routes = Outage(status(403)).over(site.routes)

    result = crawl(site.url(), formats=["jsonl", "html"], max_outage=1)

    assert (result.verdict, len(result.records)) == ("incomplete", BOOKS + 1)
    assert sum(record["change"] == "stale" for record in result.records) > BOOKS / 2
    assert sorted((crawl.out / "html").rglob("*")) == files


def test_a_resume_with_every_host_down_keeps_the_queue(serve, crawl):
    sites = [serve(library(10, prefix)) for prefix in ("/a/", "/b/")]
    sites[1].routes["/"] = page("Annex", *(f"/b/{number}" for number in range(1, 11)))
    seeds, routes = [site.url() for site in sites], [dict(site.routes) for site in sites]
    gates = [sites[0].hold("/a/3"), sites[1].hold("/b/3")]
    running = crawl.start(seeds, concurrency=1)
    running.wait_at(gates[0])
    running.kill_at(gates[1])
    gates[0].open()

    for site in sites:
        site.routes = {"*": hang_up, "/robots.txt": hang_up}
    refused = crawl(seeds, concurrency=1)
    assert refused.exit == 1
    assert "can't be crawled just now" in refused.output

    for site, given in zip(sites, routes, strict=True):
        site.routes = given
    result = crawl(seeds, concurrency=1)
    assert (result.verdict, len(result.records)) == ("complete", 22)


def test_a_maintenance_page_does_not_replace_a_crawl(serve, crawl):
    site = serve(library(BOOKS))
    pages = crawl(site.url()).text("pages.jsonl")
    site.routes = {"*": Reply(page("Back soon"))}

    for _ in range(2):  # The second such run is still measured against the good one.
        result = crawl(site.url(), strict=True)
        assert (result.exit, result.verdict) == (3, "incomplete")
        assert result.report["shrunk"]["before"] == BOOKS + 1
        assert "allow_shrink" in result.output
        assert result.text("pages.jsonl") == pages
    assert crawl.command("export", crawl.out).text("pages.jsonl") == pages
    assert "gone" not in crawl.command("diff", crawl.out).stdout

    site.routes = library(BOOKS)
    assert set(crawl(site.url()).report["changes"]) <= {"unchanged", "changed"}


def test_a_site_that_has_shrunk_is_accepted_when_the_user_says_so(serve, crawl):
    site = serve(library(BOOKS))
    crawl(site.url())
    site.routes = library(3)
    assert crawl(site.url()).verdict == "incomplete"

    result = crawl(site.url(), allow_shrink=True)

    assert (result.verdict, len(result.records)) == ("complete", 4)
    assert result.report["changes"]["gone"] == BOOKS - 3


def test_a_lower_limit_is_no_shrinking(serve, crawl):
    site = serve(library(BOOKS))
    crawl(site.url())

    result = crawl(site.url(), limit=5)

    assert (result.verdict, len(result.records)) == ("limited", 5)
