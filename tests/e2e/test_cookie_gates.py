"""Sites that send a visitor without their cookie to a URL that sets it."""

import itertools
import signal

import pytest
from support import behind_gate, library, page, redirect, status


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize("entrance", ["/gate", "/check"])
def test_every_page_behind_one_gate_is_collected(serve, crawl, concurrency, entrance):
    def gated(request):
        return page(request.path) if request.headers["Cookie"] else redirect(entrance)

    gate = redirect("/a", headers={"Set-Cookie": "seen=1; Path=/"})
    routes = {"/check": redirect("/gate"), "/gate": gate, "*": gated}
    site = serve({"/": page("Home", "/a", "/b", "/c"), **routes})

    assert crawl(site.url(), concurrency=concurrency).paths == ["/", "/a", "/b", "/c"]
    assert len(site.requests_for("/gate")) == 1


def killed(crawl, site, **options):
    held = site.hold("/books/3")
    crawl.start(site.url(), **options).kill_at(held)


@pytest.mark.parametrize("options", [{}, {"concurrency": 1}, {"exclude": "/gate"}])
def test_a_resumed_crawl_gets_the_cookie_again(serve, crawl, options):
    site = serve(behind_gate(library(40)))
    killed(crawl, site, **options)

    result = crawl(site.url(), **options)

    assert (len(result.paths), result.verdict) == (41, "complete")
    assert len(site.requests_for("/gate")) == 2


@pytest.mark.parametrize("lifetime", [10, 20])
def test_a_cookie_that_expires_is_renewed(serve, crawl, lifetime):
    pages, served, session = library(60), itertools.count(1), [0]

    def gated(request):
        if request.headers["Cookie"] != f"session={session[0]}":
            return redirect("/gate")
        session[0] += next(served) % lifetime == 0
        return pages.get(request.path, status(404))

    def gate(_request):
        return redirect("/", headers={"Set-Cookie": f"session={session[0]}; Path=/"})

    site = serve({"/robots.txt": "", "/gate": gate, "*": gated})

    result = crawl(site.url(), concurrency=8)

    assert (len(result.paths), result.verdict) == (61, "complete")


@pytest.mark.parametrize(
    ("gate", "cause"),
    [(status(404), "404"), (page("Are you human?"), "no cookie"), (redirect("/"), "no cookie")],
)
def test_pages_behind_a_gate_that_has_broken_count_as_lost(serve, crawl, gate, cause):
    site = serve(behind_gate(library(5)))
    killed(crawl, site)
    site.routes["/gate"] = gate

    result = crawl(site.url())

    assert (result.verdict, result.report["reasons"]) == ("incomplete", {"redirect_loop": 3})
    assert cause in crawl.command("explain", crawl.out, "/books/3").stdout


def test_a_gate_is_followed_through_a_step_that_is_new(serve, crawl):
    site = serve(behind_gate(library(5)))
    killed(crawl, site)
    site.routes |= {"/gate": redirect("/set?token=1"), "/set": site.routes["/gate"]}

    assert len(crawl(site.url()).paths) == 6


def test_reuse_gets_the_cookie_for_the_pages_that_it_lacks(serve, crawl):
    site = serve(behind_gate(library(8)))
    crawl(site.url(), limit=4)

    assert len(crawl(site.url(), cache="reuse").paths) == 9


def test_redirects_to_a_page_that_was_gated_cost_nothing_more(serve, crawl):
    old = {f"/old/{number}": redirect("/") for number in range(5)}
    site = serve(behind_gate({"/": redirect("/en"), "/en": page("Home", *old), **old}))

    crawl(site.url())

    assert sorted(site.fetched) == ["/", "/", "/en", "/gate", *old]


def test_a_plain_redirect_to_a_gate_is_no_loss(serve, crawl):
    site = serve(behind_gate({"/": page("Home", "/logout"), "/logout": redirect("/gate")}))

    result = crawl(site.url())

    assert (result.verdict, result.fate(site.url("/logout"))) == ("complete", "redirected")


def test_going_through_a_gate_again_counts_towards_max_requests(serve, crawl):
    site = serve(behind_gate({"/": page("Home", "/logout"), "/logout": redirect("/gate")}))

    crawl(site.url(), max_requests=5)

    assert site.fetched == ["/", "/gate", "/", "/logout", "/gate"]


def test_a_wait_at_a_gate_does_not_delay_ctrl_c(serve, crawl):
    site = serve(behind_gate(library(5)))
    killed(crawl, site)
    site.routes["/gate"] = status(429, {"Retry-After": "120"})
    held, running = site.hold("/gate"), crawl.start(site.url())
    running.wait_at(held)
    held.open()

    running.send(signal.SIGINT)

    assert running.finish().exit == 130
