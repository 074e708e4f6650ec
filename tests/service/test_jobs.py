"""Crawler jobs through the REST API."""

import csv
import io

from support import Reply, library, page, redirect, status
from support.service import eventually, file_of, refusal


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


def test_results_are_sorted_and_paged_alike_while_a_job_runs_and_after(api, serve):
    site = serve(
        {
            "/m": page("Seed", "/z", "/b", "/k"),
            "/b": page("B", "/a", "/y"),
            **{path: page(path) for path in ("/z", "/k", "/a", "/y")},
        }
    )
    site.hold("/y")
    job = api.start(site.url("/m"), maxDepth=2, concurrency=1)
    path = f"/scrapers/jobs/{job}/results"

    def check(total):
        whole = api.results(job)
        assert len(whole) == total
        for sort, field in ("createdAt", "created_at"), ("url", "url"), ("depth", "depth"):
            forwards = api.results(job, sort=sort)
            assert [item[field] for item in forwards] == sorted(item[field] for item in whole)
            for name, expected in (sort, forwards), (f"-{sort}", forwards[::-1]):
                query = {"sort": name, "per_page": 4}
                pages = [api.get(path, params=query | {"page": n}).json() for n in (1, 2, 3)]
                assert [it["data"] for it in pages] == [expected[:4], expected[4:], []]
        assert pages[1]["meta"] == {"page": 2, "per_page": 4, "total": total, "total_pages": 2}
        return whole

    eventually(lambda: api.job(job)["counters"]["processed"] == 5)
    live = check(5)
    site.routes["/y"].open()
    api.ended(job)

    assert check(6)[:5] == live
    assert refusal(api.delete(f"/scrapers/jobs/{job}")) == (409, "CONFLICT")


def test_path_rules_and_robots_choose_the_pages_and_a_url_counts_once(api, serve):
    links = ("/blog/a?x=1&y=2", "/blog/a?y=2&x=1&UTM_source=nav#top", "/blog/tag/t", "/shop")
    site = serve(
        {
            "/": page("Home", *links, "/blog/secret", "/blog/index"),
            "/robots.txt": Reply(
                "User-agent: *\nDisallow: /blog/secret", content_type="text/plain"
            ),
            "*": lambda request: page(request.path),
        }
    )

    job = api.crawl(
        site.url(),
        includePaths=["/blog/*"],
        excludePaths=["/blog/tag/*"],
        target="/blog/a",
        outputFormat=["json", "html"],
        formats=["jsonl", "csv", "parquet", "xlsx", "chunks", "llms"],
        rows="//h1",
        extract={"heading": "."},
    )

    assert sorted(site.fetched) == ["/", "/blog/a?x=1&y=2", "/blog/index"]
    results = {item["url"].removeprefix(site.origin): item for item in api.results(job["id"])}
    assert (results["/blog/secret"]["status"], results["/blog/secret"]["reason"]) == (
        "skipped",
        "robots",
    )
    assert results["/blog/a?x=1&y=2"]["result_payload"]["json"]["title"] == "/blog/a?x=1&y=2"
    traversed = results["/blog/index"]
    assert (traversed["outcome"], traversed["billing_status"]) == ("traversed", "billed")
    assert api.download(traversed["result_payload"]["htmlFileId"]).text == page("/blog/index")
    assert api.download(file_of(job, "pages_jsonl")).json()["url"] == site.url(links[0])
    assert api.download(file_of(job, "rows_csv")).text.endswith(f",{links[0]}\r\n")
    assert api.download(file_of(job, "pages_parquet")).content.startswith(b"PAR1")
    assert api.download(file_of(job, "pages_xlsx")).content.startswith(b"PK")
    assert api.download(file_of(job, "chunks_jsonl")).text.startswith('{"id":')
    assert site.url("/blog/a") in api.download(file_of(job, "llms_txt")).text


def test_a_job_that_collects_nothing_fails_and_says_why(api, serve):
    job = api.crawl(serve({}).url())

    assert (job["status"], job["counters"]["non_billable_failed"]) == ("failed", 1)
    assert "404" in job["error"]
    assert [file["file_type"] for file in job["files"]] == ["json_results", "csv_results"]


def test_a_rendered_page_costs_five_credits(api, serve, chromium):
    words = page("Filled").partition("<body>")[2].partition("</body>")[0]
    shell = f"<div id=root></div><script>root.innerHTML = `{words}`</script>"
    site = serve({"/": page("Plain", "/app"), "/app": shell})

    job = api.crawl(site.url(), outputFormat=["text"])

    plain, rendered = api.results(job["id"])
    assert (plain["credits_spent"], plain["billable_result_category"]) == (1, "page")
    assert (rendered["credits_spent"], rendered["billable_result_category"]) == (5, "rendered_page")
    assert "Filled" in rendered["result_payload"]["text"]
    assert job["counters"]["credits_spent"] == 6


def test_a_queued_job_is_stopped_without_waiting_for_a_permit(desk, nowhere):
    waiting, stopped = desk.start(nowhere.url()), desk.stop(desk.start(nowhere.url()))

    assert (stopped["status"], stopped["started_at"]) == ("stopped", None)
    assert desk.stop(stopped["id"]) == stopped
    assert desk.results(waiting) == desk.results(stopped["id"]) == []
    assert desk.download(file_of(stopped, "json_results")).json() == []
    assert [job["id"] for job in desk.data("GET", "/scrapers/jobs")] == [stopped["id"], waiting]
    assert [job["id"] for job in desk.data("GET", "/scrapers/jobs?status=queued")] == [waiting]
