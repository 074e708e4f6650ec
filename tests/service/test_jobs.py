"""Crawler jobs through the REST API."""

import csv
import io

from support import library, page, redirect, status
from support.service import eventually


def file_of(job, kind):
    return next(file["file_id"] for file in job["files"] if file["file_type"] == kind)


def test_a_crawl_gives_counters_results_and_files(api, serve):
    site = serve(
        {
            "/": page("Home", "/a", "/moved", "/dead", "/twin", "https://elsewhere.example/"),
            "/a": page("A", "/too-deep"),
            "/twin": page("A", "/too-deep"),
            "/moved": redirect("/b"),
            "/b": page("B"),
            "/dead": status(404),
        }
    )

    job = api.crawl(site.url(), outputFormat=["html", "markdown"], extractRules={"head": "h1"})

    assert (job["status"], job["product_code"]) == ("finished", "website_crawler")
    assert job["counters"] == {
        "total": 5,
        "processed": 5,
        "billable_success": 4,
        "non_billable_failed": 1,
        "skipped": 0,
        "credits_spent": 4,
    }
    results = {item["url"]: item for item in api.results(job["id"])}
    assert set(results) == set(site.urls("/", "/a", "/moved", "/dead", "/twin"))
    moved, dead = results[site.url("/moved")], results[site.url("/dead")]
    assert (moved["final_url"], moved["depth"]) == (site.url("/b"), 1)
    assert set(moved["result_payload"]) == {"markdown", "extract", "htmlFileId"}
    assert results[site.url("/twin")]["result_payload"]["extract"] == {"head": "A"}
    assert (dead["status"], dead["target_http_status"], dead["credits_spent"]) == ("failed", 404, 0)
    assert api.download(moved["result_payload"]["htmlFileId"]).text == page("B")
    assert api.download(moved["result_file_id"]).json() == moved
    kinds = [file["file_type"] for file in job["files"]]
    assert kinds == ["json_results", "csv_results", "markdown_results"]
    assert api.download(file_of(job, "json_results")).json() == list(results.values())
    table = api.download(file_of(job, "csv_results")).content.decode("utf-8-sig")
    assert [row["url"] for row in csv.DictReader(io.StringIO(table))] == list(results)
    assert f"## <{site.url('/a')}>\n\n# A" in api.download(file_of(job, "markdown_results")).text


def test_limit_caps_processed_pages_and_no_more_are_fetched(api, serve):
    routes = library(30)
    site = serve(routes | {f"/books/{number}": status(404) for number in (1, 2, 3)})

    job = api.crawl(site.url(), limit=10)

    assert (job["counters"]["processed"], job["counters"]["non_billable_failed"]) == (10, 3)
    assert len(api.results(job["id"])) == len(site.fetched) == job["counters"]["total"] == 10


def test_counters_are_live_and_a_stop_skips_what_was_queued(api, serve):
    site = serve(library(20))
    site.hold("/books/5")
    job = api.start(site.url())

    eventually(lambda: api.job(job)["counters"]["processed"] == 5)
    assert (api.job(job)["status"], api.job(job)["counters"]["total"]) == ("running", 21)
    assert api.data("DELETE", f"/scrapers/jobs/{job}")["status"] == "stopping"
    ended = api.ended(job)

    assert (ended["status"], ended["counters"]["skipped"]) == ("stopped", 16)
    assert [item["status"] for item in api.results(job)] == ["finished"] * 5 + ["skipped"] * 16
    assert len(api.download(file_of(ended, "json_results")).json()) == 21
