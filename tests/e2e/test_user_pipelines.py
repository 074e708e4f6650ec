"""A user's pipeline runs before the store, so what it does shows in the files."""

import json
from pathlib import Path

import pytest
from support import library


@pytest.fixture
def site(serve):
    return serve(library(20))


@pytest.fixture
def crawl_with(site, crawl):
    crawl.env["PYTHONPATH"] = str(Path(__file__).parent)

    def run(pipeline, **options):
        setting = "ITEM_PIPELINES=" + json.dumps({f"user_pipelines.{pipeline}": 300})
        return crawl.scrapy(site.url(), "-s", setting, limit=4, **options)

    return run


def test_an_added_field_reaches_the_files(crawl_with):
    result = crawl_with("AddWordCount", formats="jsonl,csv")

    assert [item["words"] == len(item["markdown"].split()) for item in result.records] == [True] * 4
    assert "words" in result.text("pages.csv").splitlines()[0].split(",")


def test_dropped_items_are_skipped_and_do_not_use_up_the_limit(crawl_with, site):
    result = crawl_with("DropOddBooks")

    assert result.paths == ["/", "/books/2", "/books/4", "/books/6"]
    assert result.fate(site.url("/books/1")) == "skipped/dropped"


def test_an_exception_loses_one_page_and_is_shown(crawl_with, site):
    result = crawl_with("RaiseOnFirstBook")

    assert result.paths == ["/", "/books/2", "/books/3", "/books/4"]
    assert result.rows[site.url("/books/1")]["outcome"] in ("failed", "skipped")
    assert "a bug in the user's pipeline" in result.output


def test_a_returned_copy_is_what_gets_stored(crawl_with):
    result = crawl_with("ReturnCopy")

    titles = [record["title"] for record in result.records]
    assert titles == ["LIBRARY", "BOOK /BOOKS/1", "BOOK /BOOKS/2", "BOOK /BOOKS/3"]
