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


def test_a_cookie_that_expires_is_renewed(serve, crawl):
    pages, served, session = library(60), itertools.count(1), [0]

    def gated(request):
        if request.headers["Cookie"] != f"session={session[0]}":
            return redirect("/gate")
        session[0] += next(served) % 20 == 0
        return pages.get(request.path, status(404))

    def gate(_request):
        return redirect("/", headers={"Set-Cookie": f"session={session[0]}; Path=/"})

    site = serve({"/robots.txt": "", "/gate": gate, "*": gated})

    result = crawl(site.url(), concurrency=4)

    assert (len(result.paths), result.verdict) == (61, "complete")


def test_pages_behind_a_gate_that_has_broken_count_as_lost(serve, crawl):
    site = serve(behind_gate(library(5)))
    killed(crawl, site)
    site.routes["/gate"] = status(403)

    result = crawl(site.url())

    assert (result.verdict, result.fate(site.url("/books/3"))) == (
        "incomplete",
        "failed/http_error",
    )
    assert f"403 at {site.url('/gate')}" in crawl.command("explain", crawl.out, "/books/3").stdout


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
