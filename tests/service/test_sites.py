"""Saved sites and their schedules."""

import asyncio
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from support import page, status
from support.service import eventually, issues, refusal

from crawlerproj.service.components import Service
from crawlerproj.service.settings import Settings
from crawlerproj.service.sites import manager
from crawlerproj.service.sites.cron import next_run_time
from crawlerproj.service.store import Store

TAXONOMY = (
    "Unique ID\tParent\tName\tTier 1\tTier 2\tTier 3\tTier 4\t\n1\t\tSports\tSports\t\t\t\t\n"
)


def save(client, url, options=None, **fields):
    body = {"name": "Site", "options": {"urls": [url], **(options or {})}, **fields}
    return client.data("POST", "/sites", json=body)


def recrawl(client, site):
    return client.ended(client.data("POST", f"/sites/{site['id']}/crawl")["id"])


def jobs_of(client, site):
    return client.data("GET", "/scrapers/jobs", params={"site_id": site["id"]})


@pytest.mark.parametrize(
    ("cron", "zone", "after", "due"),
    [
        ("0 3 * * *", "Europe/Berlin", "2026-01-10T12:00Z", "2026-01-11T02:00Z"),
        ("0 3 * * *", "Europe/Berlin", "2026-07-10T12:00Z", "2026-07-11T01:00Z"),
        # 02:30 is left out in spring, and comes twice in autumn.
        ("30 2 * * *", "Europe/Berlin", "2026-03-28T12:00Z", "2026-03-29T01:00Z"),
        ("30 2 * * *", "Europe/Berlin", "2026-10-25T00:30Z", "2026-10-26T01:30Z"),
        ("30 2 * * *", "Europe/Berlin", "2026-10-25T01:10Z", "2026-10-26T01:30Z"),
        ("@daily", "Asia/Kolkata", "2026-01-10T12:00Z", "2026-01-10T18:30Z"),
        ("0 0 3 ? * MON", "UTC", "2026-01-10T12:00Z", "2026-01-12T03:00Z"),
        ("0 0 3 ? * MON#3", "UTC", "2026-01-10T12:00Z", "2026-01-19T03:00Z"),
    ],
)
def test_a_schedule_follows_its_time_zone(cron, zone, after, due):
    start, expected = (datetime.fromisoformat(time).timestamp() for time in (after, due))

    assert next_run_time(cron, zone, start) == expected


@pytest.mark.parametrize(
    ("start", "fired"),
    [
        ("2026-03-28T00:00Z", ["28 02:30 CET", "29 03:00 CEST", "30 02:30 CEST"]),
        ("2026-10-24T00:00Z", ["24 02:30 CEST", "25 02:30 CEST", "26 02:30 CET"]),
    ],
)
def test_a_schedule_fires_once_a_day_across_a_clock_change(
    tmp_path, monkeypatch, nowhere, start, fired
):
    now = datetime.fromisoformat(start)
    monkeypatch.setattr(manager, "time", SimpleNamespace(time=lambda: now.timestamp()))
    body = {"cron": "30 2 * * *", "timezone": "Europe/Berlin", "options": {"urls": [nowhere.url()]}}
    times = []

    async def three_days():
        nonlocal now
        service = Service(Settings(tmp_path, allow_private=True))
        with closing(service.store) as store:
            site = await service.sites.create("ours", manager.SiteRequest(name="Site", **body))
            for _ in range(3 * 24 * 6):
                now += timedelta(minutes=10)
                await service.sites.start_due()
                if job := store.jobs.unfinished_of(site.id):
                    times.append(f"{now.astimezone(ZoneInfo(site.timezone)):%d %H:%M %Z}")
                    store.jobs.change(job, status="stopped", finished_at=now.timestamp())

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running in this one.
        thread.submit(asyncio.run, three_days()).result()

    assert times == fired


@pytest.mark.parametrize(
    "fields",
    [{"cron": "daily"}, {"cron": "0 0 31 2 *"}, {"cron": "0 0 3 ? * 2"}, {"timezone": "Mars"}],
    ids=str,
)
def test_a_bad_schedule_is_refused(desk, nowhere, fields):
    body = {"name": "Site", "options": {"urls": [nowhere.url()]}, **fields}

    assert list(issues(desk.post("/sites", json=body))) == list(fields)


def test_a_site_is_saved_paused_and_deleted(desk, nowhere):
    site = save(desk, nowhere.url(), cron="15 4 1 1 *", timezone="Asia/Tokyo")
    path = f"/sites/{site['id']}"

    due = datetime.fromisoformat(site["next_run_at"]).astimezone(ZoneInfo("Asia/Tokyo"))
    assert (due.month, due.day, due.hour, due.minute) == (1, 1, 4, 15)
    paused = {"name": "Paused", "options": site["options"], "cron": site["cron"], "enabled": False}
    assert desk.data("PUT", path, json=paused)["next_run_at"] is None
    job = desk.data("POST", f"{path}/crawl")["id"]
    assert desk.delete(path).status_code == 204
    assert (refusal(desk.get(path)), desk.job(job)["site_id"]) == ((404, "NOT_FOUND"), None)


def test_hidden_secrets_cannot_be_sent_to_another_place(desk, nowhere, serve):
    site = save(desk, nowhere.url(), {"headers": {"X-Token": "hush"}})

    for change in ({"urls": [serve({}).url()]}, {"credential_hosts": ["localhost"]}):
        body = {"name": "Moved", "options": site["options"] | change}
        assert list(issues(desk.put(f"/sites/{site['id']}", json=body))) == ["options.headers"]


def test_a_site_never_overlaps_itself(desk, nowhere):
    site = save(desk, nowhere.url(), cron="* * * * * *")
    path = f"/sites/{site['id']}"
    [job] = eventually(lambda: jobs_of(desk, site))

    due = desk.data("GET", path)["next_run_at"]
    eventually(lambda: desk.data("GET", path)["next_run_at"] > due)
    response = desk.post(f"{path}/crawl")

    assert refusal(response) == (409, "CONFLICT")
    assert response.json()["error"]["details"] == {"job_id": job["id"]}
    assert len(jobs_of(desk, site)) == 1
    desk.stop(job["id"])
    eventually(lambda: len(jobs_of(desk, site)) == 2)
    desk.delete(path)


def test_a_week_of_missed_times_makes_one_crawl(desk, busy_service, nowhere):
    site = save(desk, nowhere.url(), cron="@hourly")
    with closing(Store(busy_service.data)) as store:
        stored = store.sites.get(desk.data("GET", "/keys")[0]["workspace"], site["id"])
        store.sites.change(stored, next_run_at=stored.next_run_at - 7 * 24 * 3600)

    eventually(lambda: jobs_of(desk, site))

    eventually(
        lambda: desk.data("GET", f"/sites/{site['id']}")["next_run_at"] >= site["next_run_at"]
    )
    assert len(jobs_of(desk, site)) == 1


def test_a_recrawl_shows_changes_and_pages_stay_listed_for_48_hours(api, service, serve):
    paths = ("/same", "/edited", "/gone", "/down")
    web = serve({"/": page("Home", *paths, "/new"), **{path: page(path) for path in paths}})
    site = save(api, web.url(), {"retries": 0})
    first = recrawl(api, site)
    web.routes |= {"/edited": page("Edited"), "/new": page("New")}
    web.routes |= {"/gone": status(404), "/down": status(500)}

    second = recrawl(api, site)

    def changes(job):
        read = [item for item in api.results(job["id"]) if item["status"] == "finished"]
        return {it["url"]: it["result_payload"]["json"]["change"] for it in read}

    def listed():
        answer = api.get(f"/sites/{site['id']}/pages").json()
        assert answer["meta"]["total"] == len(answer["data"])
        return {entry["url"].removeprefix(web.origin): entry["title"] for entry in answer["data"]}

    assert changes(first) == dict.fromkeys(web.urls("/", *paths), "new")
    now = [changes(second).get(url) for url in web.urls("/same", "/edited", "/new", "/gone")]
    assert now == ["unchanged", "changed", "new", None]
    fresh = {"/": "Home", "/same": "/same", "/edited": "Edited", "/new": "New"}
    assert listed() == fresh | {"/down": "/down"}
    for hours, expected in (47, fresh | {"/down": "/down"}), (49, fresh):
        then = (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="seconds")
        with closing(sqlite3.connect(service.data / "jobs" / second["id"] / "crawl.db")) as db, db:
            db.execute("UPDATE answers SET fetched_at = ? WHERE url = ?", (then, web.url("/down")))
        assert listed() == expected


def test_a_sites_pages_have_their_categories_and_ad_slots(
    start_service, serve, serve_model, chromium, tmp_path
):
    model = serve_model(lambda _: json.dumps({"categories": [{"name": "Sports", "confidence": 1}]}))
    (tmp_path / "taxonomy.tsv").write_text(TAXONOMY)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in model.options.items()]
    api = start_service(*flags, "--taxonomy", tmp_path / "taxonomy.tsv").client
    slot = '<div data-promovolve-slot="leader" data-w="970" data-h="250"></div>'
    web = serve({"/": page("Race", body=f"<p>{'The riders climbed the hill. ' * 20}</p>{slot}")})
    site = save(api, web.url(), {"classify": "llm", "ad_slots": True})
    assert api.data("GET", f"/sites/{site['id']}/pages") == []

    recrawl(api, site)

    [entry] = api.data("GET", f"/sites/{site['id']}/pages")
    assert (entry["categories"][0]["name"], entry["slots"][0]["id"]) == ("Sports", "leader")
    assert datetime.fromisoformat(entry["confirmed_at"]).tzinfo == UTC
