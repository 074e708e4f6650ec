"""Crawling a site again: the cache, `change` and `diff`."""

import hashlib
import json
import sqlite3
import time
from contextlib import closing

from support import Reply, library, page, redirect, status

import crawlerproj


def tagged(html):
    tag = f'"{hashlib.sha256(html.encode()).hexdigest()[:8]}"'
    return lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"] == tag
        else Reply(html, headers={"ETag": tag})
    )


def dated(html):
    date = "Tue, 01 Sep 2026 10:00:00 GMT"
    return lambda request: (
        Reply(status=304)
        if request.headers["If-Modified-Since"] == date
        else Reply(html, headers={"Last-Modified": date})
    )


def changes(result):
    return dict(zip(result.paths, (record["change"] for record in result.records), strict=True))


def diff(crawl):
    lines = crawl.command("diff", crawl.out, "--json").stdout.splitlines()
    return {row["url"].rpartition("/")[2]: row["kind"] for row in map(json.loads, lines)}


def test_an_unchanged_page_is_only_asked_about_and_still_gives_its_links(serve, crawl):
    site = serve({"/": tagged(page("Home", "/a")), "/a": dated(page("A", "/b")), "/b": page("B")})
    first = crawl(site.url(), target="/[ab]$").records

    second = crawl(site.url(), target="/[ab]$").records
    crawl(site.url(), cache="off")

    def lasting(record):
        return {name: record[name] for name in record if name not in ("change", "fetched_at")}

    assert list(map(lasting, second)) == list(map(lasting, first))
    assert [record["change"] for record in second] == ["unchanged"] * 2
    for path, name in [("/", "If-None-Match"), ("/a", "If-Modified-Since")]:
        assert [name in asked.headers for asked in site.requests_for(path)] == [False, True, False]


def test_other_rules_are_tried_on_stored_pages_with_no_network(serve, crawl):
    routes = {"/old": redirect("/a"), "/a": page("A", body="<b>7 euros</b>"), "/dead": status(404)}
    site = serve({"/": page("Home", "/old", "/dead"), **routes})
    fates = {url: row["outcome"] for url, row in crawl(site.url()).rows.items()}
    site.close()

    result = crawl(site.url(), cache="offline", extract={"price": "b"}, formats=["jsonl", "html"])

    assert result.record(site.url("/a"))["extract"] == {"price": "7 euros"}
    assert {url: row["outcome"] for url, row in result.rows.items()} == fates
    assert (result.verdict, result.report["requests"]) == ("complete", 0)


def test_a_raised_limit_with_reuse_fetches_each_page_once(serve, crawl):
    site = serve(library(30))
    crawl(site.url(), limit=10, concurrency=1)

    partly = crawl(site.url(), cache="offline")
    assert (len(partly.paths), partly.verdict) == (10, "limited")
    result = crawl(site.url(), cache="reuse")

    assert len(result.paths) == 31
    assert all(len(site.requests_for(f"/books/{n}")) == 1 for n in range(1, 10))


def test_diff_tells_added_changed_gone_and_stale_apart(serve, crawl):
    names = ["/same", "/edited", "/removed", "/ailing"]
    routes = {name: page(name) for name in (*names, "/unlinked", "/behind", "/added")}
    routes["/ailing"] = page("Ailing", "/behind")
    site = serve(routes | {"/": page("Home", "/hub"), "/hub": page("Hub", *names, "/unlinked")})
    crawl(site.url())
    site.routes |= {
        "/hub": page("Hub", *names, "/added"),
        "/edited": page("/edited", body="<p>One more line.</p>"),
        "/removed": status(404),
        "/ailing": status(503),
    }

    result = crawl(site.url(), retries=0)

    assert (changes(result)["/ailing"], changes(result)["/behind"]) == ("stale", "unchanged")
    assert (result.fate(site.url("/ailing")), result.verdict) == ("failed/http_error", "incomplete")
    expected = {"added": "added", "edited": "changed", "removed": "gone", "ailing": "stale"}
    assert diff(crawl) == expected | {"hub": "changed"}

    site.routes["/ailing"] = routes["/ailing"]
    assert set(changes(crawl(site.url())).values()) == {"unchanged"}
    assert diff(crawl) == {"unlinked": "gone"}


def test_a_run_that_was_cut_short_calls_nothing_gone_and_forgets_nothing(serve, crawl):
    site = serve(library(12))
    crawl(site.url())

    crawl(site.url(), limit=3)
    assert diff(crawl) == {}
    crawl(site.url(), depth=0)
    assert diff(crawl) == {}

    assert set(changes(crawl(site.url())).values()) == {"unchanged"}


def test_the_pages_of_a_host_that_is_down_are_stale(serve, crawl):
    other = serve(library(3, "/tales/") | {"/": page("Tales", "/tales/1", "/tales/2")})
    seeds = [serve({"/": page("Home")}).url(), other.url()]
    crawl(seeds)
    other.routes["/robots.txt"] = status(500)

    result = crawl(seeds, retries=0)

    stale = [record["url"] for record in result.records if record["change"] == "stale"]
    assert stale == other.urls("/", "/tales/1", "/tales/2")


def test_the_pages_behind_a_redirect_that_fails_are_still_checked(serve, crawl):
    site = serve({"/": redirect("/en/"), "/en/": page("Home", "/a"), "/a": page("A")})
    crawl(site.url())
    site.routes["/"] = status(503)

    result = crawl(site.url(), retries=0)

    assert changes(result) == {"/a": "unchanged", "/en/": "unchanged"}
    assert (result.fate(site.url()), result.verdict) == ("failed/http_error", "incomplete")


def test_a_page_that_redirects_is_gone_only_once_its_target_answers(serve, crawl):
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    crawl(site.url())
    site.routes |= {"/a": redirect("/b"), "/b": status(503)}

    crawl(site.url(), retries=0)
    assert diff(crawl) == {}

    site.routes["/b"] = page("B")
    crawl(site.url())
    assert diff(crawl) == {"a": "gone", "b": "added"}


def test_a_page_behind_a_cookie_gate_is_unchanged_in_every_mode(serve, crawl):
    def gated(request):
        return page("A") if "ok=1" in request.headers.get("Cookie", "") else redirect("/gate")

    gate = redirect("/a", headers={"Set-Cookie": "ok=1; Path=/"})
    site = serve({"/": page("Home", "/a"), "/a": gated, "/gate": gate})
    crawl(site.url())

    for mode in ("revalidate", "reuse", "offline"):
        assert changes(crawl(site.url(), cache=mode)) == {"/": "unchanged", "/a": "unchanged"}


def test_a_record_that_was_not_fetched_keeps_its_time(serve, crawl):
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    then = crawl(site.url()).record(site.url("/a"))["fetched_at"]
    site.routes["/a"] = status(503)
    time.sleep(1)

    for options in ({"retries": 0}, {"cache": "offline"}):
        assert crawl(site.url(), **options).record(site.url("/a"))["fetched_at"] == then


def test_offline_trials_on_a_few_pages_keep_the_others_stored(serve, crawl):
    site = serve(library(3))
    crawl(site.url())
    with closing(sqlite3.connect(crawl.out / "crawl.db")) as ledger, ledger:
        ledger.execute("UPDATE answers SET run = run - 30")  # As old as they may get.

    crawl(site.url(), cache="offline", limit=1)

    assert len(crawl(site.url(), cache="offline").paths) == 4


def test_gone_pages_are_in_natural_order(serve, crawl):
    site = serve({"/": page("Home", "/9", "/10"), "/9": page("Nine"), "/10": page("Ten")})
    crawl(site.url())
    site.routes |= {"/9": status(404), "/10": status(404)}
    crawl(site.url())

    assert list(diff(crawl)) == ["9", "10"]


def test_a_replaced_result_says_so_and_never_passes_for_the_later_one(serve, tmp_path):
    site = serve(library(2))
    pages = crawlerproj.stream(site.url(), out=tmp_path / "crawl", limit=1)
    list(pages)
    crawlerproj.crawl(site.url(), out=tmp_path / "crawl")

    assert pages.crawl.verdict == "limited"
    assert "replaced" in repr(pages.crawl)
    assert pages.crawl._repr_html_() is None


def test_a_failed_run_leaves_the_last_good_files_and_their_diff(serve, crawl):
    site = serve(library(2))
    before = crawl(site.url()).text("pages.jsonl")
    site.routes["/robots.txt"] = status(500)

    result = crawl(site.url(), retries=0)

    assert (result.exit, result.text("pages.jsonl")) == (1, before)
    assert set(diff(crawl).values()) == {"added"}
    assert "failed and is left out" in crawl.command("diff", crawl.out).stderr


def test_the_ledger_does_not_grow_with_daily_runs(serve, crawl):
    site, sizes = serve({}), []
    for day in range(5):
        site.routes = library(5, f"/day-{day}/")
        crawl(site.url())
        with closing(sqlite3.connect(crawl.out / "crawl.db")) as ledger:
            tables = ("runs", "urls", "pages", "answers", "bodies")
            sizes.append([ledger.execute(f"SELECT count(*) FROM {t}").fetchone() for t in tables])

    assert sizes[2] == sizes[3] == sizes[4]


def test_a_stale_page_and_its_twin_are_still_one_record(serve, crawl):
    site = serve({"/": page("Home", "/a", "/b"), "/a": page("Twin"), "/b": page("Twin")})
    crawl(site.url())
    site.routes["/a"] = status(503)

    result = crawl(site.url(), retries=0)

    assert [record["title"] for record in result.records] == ["Home", "Twin"]


def test_pages_of_a_sitemap_that_went_missing_are_not_called_gone(serve, crawl):
    site = serve({"/": page("Home"), "/listed": page("Listed")})
    site.routes["/robots.txt"] = Reply(
        f"Sitemap: {site.url('/map.txt')}", content_type="text/plain"
    )
    site.routes["/map.txt"] = Reply(site.url("/listed"), content_type="text/plain")
    assert crawl(site.url(), sitemap=True).paths == ["/", "/listed"]
    site.routes["/map.txt"] = status(403)

    crawl(site.url(), sitemap=True)

    assert diff(crawl) == {}
