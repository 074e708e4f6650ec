"""Permits, crashes and restarts."""

import gzip
import signal
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from support import library
from support.service import Client, eventually, file_of

from crawlerproj.errors import UsageError
from crawlerproj.service.store import DATABASE, Store
from crawlerproj.service.store.database import SCHEMA_VERSION

LEDGERS = Path(__file__).parents[1] / "ledgers"


def statuses(api):
    return Counter(job["status"] for job in api.data("GET", "/scrapers/jobs?per_page=100"))


def kill_crawl(service):
    [crawl] = psutil.Process(service.process.pid).children()
    crawl.kill()


def test_a_kill_with_5_running_and_20_queued_loses_and_doubles_no_page(start_service, serve):
    service = start_service("--max-running", 5)
    api, sites = service.client, [serve(library(12)) for _ in range(25)]
    gates = [site.hold("/books/7") for site in sites]
    jobs = [api.start(site.url()) for site in sites]
    for job in jobs[:5]:
        eventually(lambda job=job: api.job(job)["counters"]["processed"] == 7)
    assert statuses(api) == {"running": 5, "queued": 20}

    service.stop(signal.SIGKILL)
    service.start()
    for gate in gates:
        gate.open()

    for job, site in zip(jobs, sites, strict=True):
        ended, urls = api.ended(job), sorted(site.urls(*library(12)))
        assert (ended["status"], ended["counters"]["credits_spent"]) == ("finished", 13)
        assert sorted(item["url"] for item in api.results(job)) == urls
        assert (
            sorted(it["url"] for it in api.download(file_of(ended, "json_results")).json()) == urls
        )
        assert [site.fetched.count(path) for path in ("/", "/books/6")] == [1, 1]
    assert "Traceback" not in service.log


def test_a_killed_crawl_goes_on_and_one_that_keeps_dying_frees_its_permit(start_service, serve):
    service = start_service("--max-running", 1)
    api, doomed, lucky = service.client, serve(library(1)), serve(library(1))
    doomed.hold("/books/1")
    gate = lucky.hold("/books/1")
    first, second = api.start(doomed.url()), api.start(lucky.url())

    for times in (1, 2, 3):
        eventually(lambda times=times: doomed.fetched.count("/books/1") == times)
        eventually(lambda: api.job(first)["counters"]["processed"])
        assert api.job(second)["status"] == "queued"
        kill_crawl(service)
    eventually(lambda: "/books/1" in lucky.fetched)
    kill_crawl(service)
    gate.open()

    assert (api.job(first)["status"], "breaking off" in api.job(first)["error"]) == ("failed", True)
    assert [item["status"] for item in api.results(first)] == ["finished", "skipped"]
    assert (api.ended(second)["status"], len(api.results(second))) == ("finished", 2)


def test_a_stop_right_after_a_kill_gives_files_with_every_counted_page(start_service, serve):
    """One job has the files of an earlier interruption, one has none, and one is a recrawl."""
    service = start_service()
    api, formats = service.client, ["jsonl", "urls"]
    stale, bare, saved = (serve(library(6)) for _ in range(3))

    def reach(job, pages):
        eventually(lambda: api.job(job)["counters"]["processed"] == pages)

    site = api.data(
        "POST",
        "/sites",
        json={"name": "Saved", "options": {"urls": [saved.url()], "formats": formats}},
    )
    api.ended(api.data("POST", f"/sites/{site['id']}/crawl")["id"])
    gates = [stale.hold(f"/books/{number}") for number in (3, 4, 5)]
    for each in (stale, bare, saved):
        each.hold("/books/6")
    jobs = [api.start(stale.url(), formats=formats)]
    reach(jobs[0], 3)
    service.stop()
    service.start()
    for gate in gates:
        gate.open()
    jobs.append(api.start(bare.url(), formats=formats))
    jobs.append(api.data("POST", f"/sites/{site['id']}/crawl")["id"])
    for job in jobs:
        reach(job, 6)

    crawls = psutil.Process(service.process.pid).children()
    for crawl in crawls:
        crawl.suspend()  # Or it would see the service go, and write its files.
    service.stop(signal.SIGKILL)
    for crawl in crawls:
        crawl.kill()
    # Stops that come before any crawl has been resumed.
    with closing(sqlite3.connect(service.data / DATABASE)) as database, database:
        database.execute("UPDATE jobs SET status = 'stopping' WHERE finished_at IS NULL")
    service.start()

    for job in map(api.ended, jobs):
        assert (job["status"], job["counters"]["billable_success"]) == ("stopped", 6)
        for kind in ("pages_jsonl", "pages_urls"):
            assert len(api.download(file_of(job, kind)).text.splitlines()) == 6
        assert api.download(file_of(job, "status_csv")).text.count(",collected,") == 6
        assert api.download(file_of(job, "report_json")).json()["counts"]["collected"] == 6


def test_a_database_of_format_1_opens_whole(start_service, tmp_path):
    """Its jobs have ended and its schedule and webhook are paused, so it contacts nothing."""
    (tmp_path / "data").mkdir()
    packed = (LEDGERS / "service-1.db.gz").read_bytes()
    (tmp_path / "data" / DATABASE).write_bytes(gzip.decompress(packed))
    service = start_service("--retention-hours", 10**6)

    with Client(service.origin, "cp_" + "1" * 48) as api:
        [job], [site], [hook], keys = (
            api.data("GET", path) for path in ("/scrapers/jobs", "/sites", "/webhooks", "/keys")
        )
        deliveries = api.data("GET", f"/webhooks/{hook['id']}/deliveries")

    assert (job["site_id"], job["counters"]["processed"]) == (site["id"], 3)
    assert (site["cron"], site["timezone"]) == ("0 3 * * *", "Europe/Berlin")
    assert site["options"]["headers"] == {"X-Token": "***"}
    assert [delivery["status"] for delivery in deliveries] == ["delivered", "delivered"]
    assert [bool(key["revoked_at"]) for key in keys] == [True, False]


@pytest.mark.parametrize(
    ("pragma", "words"),
    [(f"user_version = {SCHEMA_VERSION + 1}", "newer"), ("application_id = 7", "left alone")],
)
def test_a_newer_or_foreign_database_is_refused(tmp_path, pragma, words):
    Store(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / DATABASE)) as database:
        database.execute(f"PRAGMA {pragma}")

    with pytest.raises(UsageError, match=words):
        Store(tmp_path)
