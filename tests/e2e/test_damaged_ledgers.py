"""A ledger that was cut short or overwritten, and one with a single damaged value."""

import sqlite3
from contextlib import closing

import pytest
from support import Reply, library, page

import crawlerproj

HARMS = {
    "truncated": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "overwritten": lambda data: b"Not SQLite. " * 100,
    "zeroed": lambda data: data[:8192] + bytes(len(data) - 8192),
}


def damage(crawl, sql):
    with closing(sqlite3.connect(crawl.out / "crawl.db")) as database, database:
        assert database.execute(sql).rowcount


def damage_record(crawl):
    damage(crawl, "UPDATE pages SET record = substr(record, 1, 40) WHERE url LIKE '%/books/1'")


@pytest.mark.parametrize("harm", HARMS)
def test_it_is_named_and_fresh_passes_it_deleting_nothing(serve, crawl, harm):
    site, ledger = serve(library(2)), crawl.out / "crawl.db"
    crawl(site.url(), formats=["jsonl", "html"])
    (crawl.out / "html/mine.html").write_text("Mine.")
    ledger.write_bytes(harmed := HARMS[harm](ledger.read_bytes()))

    refused = crawl(site.url())
    with pytest.raises(crawlerproj.CrawlError, match=r"crawl\.db is damaged.*--fresh"):
        crawlerproj.open_crawl(crawl.out)
    again = crawl(site.url(), formats=["jsonl", "html"], fresh=True)

    assert (refused.exit, "--fresh" in refused.output) == (2, True)
    assert (again.verdict, len(again.records)) == ("complete", 3)
    assert "damaged-1" in again.output
    assert (crawl.out / "damaged-1/crawl.db").read_bytes() == harmed
    assert again.text("html/mine.html") == "Mine."


def test_export_and_pages_give_the_rest_and_name_a_damaged_record(serve, crawl):
    site = serve(library(3))
    crawl(site.url())
    damage_record(crawl)
    damage(crawl, "UPDATE bodies SET data = x'00' WHERE id = (SELECT max(body) FROM pages)")

    result = crawl.command("export", crawl.out, "--formats", "jsonl,csv,text,markdown,html")
    read = []
    with pytest.raises(crawlerproj.CrawlError, match="/books/1 is damaged"):
        read.extend(page.url for page in crawlerproj.open_crawl(crawl.out).pages)

    assert (result.exit, result.paths) == (1, ["/", "/books/2", "/books/3"])
    assert f"{site.url('/books/1')}, {site.url('/books/3')} is damaged" in result.stderr
    assert len(list((crawl.out / "html").iterdir())) == 2
    assert read == result.urls


@pytest.mark.parametrize(
    ("harm", "cache"),
    [
        ("reading = x'00'", "offline"),
        ("reading = x'00', data = x'00'", "revalidate"),
        ("data = x'00'", "reuse"),
    ],
)
def test_a_recrawl_replaces_a_damaged_cache_entry(serve, crawl, harm, cache):
    def home(request):
        unchanged = request.headers.get("If-None-Match")
        return Reply(status=304) if unchanged else Reply(page("Home"), headers={"ETag": '"1"'})

    site = serve({"/": home})
    crawl(site.url())
    damage(crawl, f"UPDATE bodies SET {harm}")

    again = crawl(site.url(), cache=cache, formats=["jsonl", "html"])

    assert (again.verdict, again.records[0]["change"]) == ("complete", "unchanged")


def test_offline_a_damaged_cache_entry_fails_its_page(serve, crawl):
    site = serve(library(3))
    crawl(site.url())
    last = "(SELECT max(body) FROM pages)"
    damage(crawl, f"UPDATE bodies SET data = x'00', reading = x'00' WHERE id = {last}")

    again = crawl(site.url(), cache="offline")

    assert (again.verdict, again.fate(site.url("/books/3"))) == ("incomplete", "failed/parse_error")


def test_a_resume_fetches_a_damaged_page_again(serve, crawl):
    site = serve(library(3))
    gate = site.hold("/books/3")
    crawl.start(site.url()).kill_at(gate)
    damage_record(crawl)

    resumed = crawl(site.url())

    assert (resumed.verdict, len(resumed.records)) == ("complete", 4)
    assert f"{site.url('/books/1')} is damaged" in resumed.output
