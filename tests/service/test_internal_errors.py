"""When the fault is the service's, its log says why and the client learns nothing of the server."""

import sqlite3
from contextlib import closing

from support import library
from support.service import eventually, refusal


def test_a_job_whose_files_cannot_be_written_keeps_its_results(api, service, serve):
    site = serve(library(1))
    gate, job = site.hold("/books/1"), api.start(site.url())
    eventually(lambda: "/books/1" in site.fetched)
    in_the_way = service.data / "jobs" / job / "results.json"
    in_the_way.mkdir()
    gate.open()

    ended = api.ended(job)

    assert (ended["status"], ended["files"]) == ("failed", [])
    assert ended["error"] == "The result files could not be written. The service's log says why."
    assert ended["counters"]["processed"] == len(api.results(job)) == 2
    assert str(in_the_way) in service.log


def test_a_500_has_the_headers_of_any_answer_and_names_no_file(start_service, nowhere):
    service = start_service()
    api = service.client
    job = api.crawl(nowhere.url())["id"]
    ledger = service.data / "jobs" / job / "crawl.db"
    with closing(sqlite3.connect(ledger)) as database:
        database.execute("DROP TABLE urls")

    usual = api.get(f"/scrapers/jobs/{job}")
    once = {"connection": "close"}  # The server hangs up after a 500.
    page = api.get(f"{service.origin}/jobs/{job}", headers=once)
    results = api.get(f"/scrapers/jobs/{job}/results", headers=once)

    assert refusal(results) == (500, "INTERNAL_ERROR")
    for response in (page, results):
        assert (response.status_code, str(service.data) in response.text) == (500, False)
        for name in ("Content-Security-Policy", "X-Content-Type-Options", "Cache-Control"):
            assert response.headers[name] == usual.headers[name]
    eventually(lambda: str(ledger) in service.log)
