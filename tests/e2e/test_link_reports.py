"""links.csv, the report's lists of links, and the pages that `explain` names."""

import csv

from support import page, redirect, status

import crawlerproj
from crawlerproj.results.report import links as report_links

ROUTES = {
    "/": page("Home", "/list", "/a", "/old"),
    "/list": page("List", "/dead?utm_source=list", "/moved"),
    "/a": page("A", "/dead", "/error", body='<a href="/">=SUM(1)</a>'),
    "/old": redirect("/a", 301),
    "/moved": redirect("/vanished", 301),
    "/error": status(500),
}


def test_every_link_has_its_targets_fate_and_every_failure_its_sources(serve, crawl, monkeypatch):
    site = serve(ROUTES)

    crawl(site.url(), formats=["links"], target="/a?$", retries=0)

    def path(url):
        return url.removeprefix(site.url().rstrip("/"))

    with (crawl.out / "links.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {
            (path(row.pop("source")), path(row.pop("target"))): row for row in csv.DictReader(file)
        }
    assert {pair: (row["outcome"], row["status"]) for pair, row in rows.items()} == {
        ("/", "/list"): ("traversed", "200"),
        ("/", "/a"): ("collected", "200"),
        ("/", "/old"): ("redirected", "301"),
        ("/a", "/"): ("collected", "200"),
        ("/a", "/dead"): ("failed", "404"),
        ("/a", "/error"): ("failed", "500"),
        ("/list", "/dead?utm_source=list"): ("failed", "404"),
        ("/list", "/moved"): ("failed", "404"),
    }
    assert rows["/a", "/"]["text"] == "'=SUM(1)"

    report = (crawl.out / "report.html").read_text().partition("Failed URLs")[2]
    failures, _, redirects = report.partition("Redirects that links could skip")
    dead, moved, error, _ = (
        next(row for row in failures.split("<tr>") if f'<b><a href="{site.url(start)}' in row)
        for start in ("/dead", "/moved", "/error", "/vanished")
    )
    assert all(f'"{url}"' in dead for url in site.urls("/list", "/a"))
    assert "status 500" in error
    assert all(text in moved for text in (site.url("/vanished"), "status 404", site.url("/list")))
    assert site.url("/old") in redirects

    opened = crawlerproj.open_crawl(crawl.out)
    assert opened.explain("/dead").endswith(f"Also linked from:\n  {site.url('/a')}")
    monkeypatch.setattr(report_links, "_MOST_FAILURES", 1)
    assert "The first 1 are listed, and 3 are not." in opened._repr_html_()
