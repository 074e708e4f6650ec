"""The crawl's folder: who may use it, and whose files are in it."""

import pytest
from support import library, page, status


def test_a_folder_in_use_is_refused_even_with_fresh(serve, crawl):
    site = serve(library(2))
    gate = site.hold("/books/2")
    first = crawl.start(site.url())
    first.wait_at(gate)

    second = crawl(site.url(), fresh=True)
    gate.open()

    assert second.exit == 2
    assert "in use" in second.output
    assert first.finish().paths == ["/", "/books/1", "/books/2"]
    assert len(site.requests_for("/")) == 1


def test_an_ended_crawl_is_crawled_again_with_any_options(serve, crawl):
    site = serve(library(3))
    crawl(site.url(), formats=["jsonl", "html"])
    site.routes["/books/1"] = page("Second edition")

    again = crawl(site.url(), exclude=["/books/2"], formats=["jsonl", "html"])

    assert again.paths == ["/", "/books/1", "/books/3"]
    assert again.record(site.url("/books/1"))["title"] == "Second edition"
    assert again.fate(site.url("/books/2")) == "skipped/exclude"
    assert len(list((again.out / "html").rglob("*.html"))) == 3


def test_a_crawl_that_fails_leaves_the_earlier_page_files(serve, crawl):
    site = serve(library(2))
    earlier = crawl(site.url()).text("context.md")
    site.routes["/"] = status(404)

    failed = crawl(site.url())

    assert (failed.exit, failed.verdict) == (1, "failed")
    assert failed.text("context.md") == earlier
    assert len(failed.records) == 3


def test_other_peoples_files_survive_even_fresh(serve, crawl):
    site = serve(library(1))
    crawl(site.url(), formats=["html"])
    # pages.csv is a name of ours, but no crawl here has written it.
    theirs = [crawl.out / name for name in ("notes.md", "html/mine.html", "pages.csv", "a.tmp")]
    for path in theirs:
        path.write_text("Mine.")

    result = crawl(site.url(), formats=["html"], fresh=True)

    assert result.exit == 0
    assert [path.read_text() for path in theirs] == ["Mine."] * len(theirs)


@pytest.mark.parametrize("name", ["crawl.db", "report.json", "urls.txt"])
def test_a_foreign_file_with_one_of_our_names_stops_the_run(serve, crawl, name):
    site = serve(library(1))
    crawl.out.mkdir()
    (crawl.out / name).write_text("Mine.")

    result = crawl(site.url(), formats=["urls"], fresh=True)

    assert (result.exit, site.requests) == (2, [])
    assert name in result.output
    assert result.text(name) == "Mine."


def test_the_default_folder_is_named_for_the_host_and_the_rules(serve, crawl):
    site = serve(library(1), host="localhost")

    crawl.command("crawl", site.url())
    narrowed = crawl.command("crawl", site.url(), "--exclude", "/books/*")

    folders = [folder.name for folder in (crawl.folder / "crawls").iterdir()]
    assert [name.startswith("localhost-") for name in folders] == [True, True]
    assert sum(name in narrowed.output for name in folders) == 1
