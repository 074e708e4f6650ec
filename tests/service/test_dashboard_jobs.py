"""Getting the wanted pages: a job's form, its notices, and batches with bad rows."""

import asyncio
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from support import Reply, library, page
from support.members import PASSWORD, Members
from support.replies import PATIENCE
from support.service import Client, file_of, issues

from crawlerproj import document_types
from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.options import Options
from crawlerproj.records import LINK_REASONS, Reason
from crawlerproj.results.explain import _OPTION_BEHIND
from crawlerproj.service.errors import ApiError
from crawlerproj.service.http.dashboard.forms import Form
from crawlerproj.service.http.dashboard.option_fields import OPTION_FIELDS
from crawlerproj.service.http.dashboard.option_values import request_of, values_of
from crawlerproj.service.jobs.batches import batch_of_good_rows, rows_of
from crawlerproj.service.jobs.spec import build_spec
from crawlerproj.service.records import Product
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import DATABASE

from .test_dashboard import browser, check_layout, figure, follow, open_tab, press
from .test_recovery import LEDGERS

__all__ = ["browser", "open_tab"]


def finished(tab):
    expect(tab.locator("#status")).to_have_text("finished")
    check_layout(tab)
    return tab.url.rpartition("/")[2]


def test_a_job_says_what_went_wrong_and_is_edited_and_run_again(open_tab, serve, api):
    other = serve({})
    home = page("Home", "/paper", "/1", "/2", "/3", other.url("/dead"))
    routes = {f"/{n}": page(f"Page {n}", body=f'<p class="card"><b>{n}</b></p>') for n in "123"}
    pdf = Reply(b"%PDF-1.4", headers={"Content-Type": "application/pdf"})
    site, tab = serve(routes | {"/": home, "/paper": pdf}), open_tab()
    options = {"extract": {"n": ".nope"}, "headers": {"X-Token": "sesame"}, "retries": 1}
    first = api.crawl(site.url(), limit=3, concurrency=1, **options)

    assert first["counters"]["non_billable_failed"] == 1
    tab.goto("/jobs")
    expect(tab.locator("[data-label=Failed]")).to_have_text("0")
    tab.goto(f"/jobs/{first['id']}")
    expect(figure(tab, "Failed")).to_have_text("0")
    expect(tab.locator(".notice")).to_contain_text(["“Most pages” (3)", "selector .nope"])
    expect(tab.locator("main")).to_contain_text("nothing is charged")

    follow(tab, "Edit and run again")
    expect(tab.locator(".notice")).to_contain_text("are kept: concurrency, retries")
    for field in OPTION_FIELDS:
        expect(tab.locator(f"#{field.name}")).to_have_count(1)
    tab.get_by_label("Most pages").fill("")
    tab.get_by_label("Fields to extract").fill("n=b")
    tab.get_by_label("Repeated items").fill(".card")
    tab.get_by_text("Files and broken links").click()
    tab.get_by_label("pages.csv").check()
    tab.get_by_label("Check links to other sites").check()
    press(tab, "Start crawl")
    expect(tab.get_by_role("alert")).to_contain_text("type the value of X-Token")
    tab.get_by_label("Headers").fill("X-Token: again")
    press(tab, "Start crawl")

    job = api.job(finished(tab))
    assert (job["input"]["limit"], job["input"]["retries"]) == (10_000, 1)
    assert site.requests_for("/3")[-1].headers["X-Token"] == "again"
    expect(figure(tab, "Collected")).to_have_text("4")
    expect(tab.locator(".notice")).to_contain_text(["Broken links to other sites: 1"])
    expect(tab.locator(".files li", has_text="rows.csv")).to_contain_text("each repeated item")
    assert other.url("/dead") in api.download(file_of(job, "report_html")).text


def test_a_batch_runs_its_good_rows_and_a_stop_blames_no_limit(open_tab, serve, api):
    site, tab = serve(library(3)), open_tab()
    one, two, three = site.urls("/books/1", "/books/2", "/books/3")
    follow(tab, "New batch")
    tab.locator("#list").fill(f"my pages\n{one} {two}\n\nftp://x\n{three}")
    press(tab, "Start batch")
    finished(tab)
    expect(figure(tab, "Collected")).to_have_text("3")
    expect(tab.locator("#skipped-rows li")).to_contain_text(["Line 1: 'my pages'", "Line 4: 'ftp"])
    follow(tab, "Edit and run again")
    expect(tab.locator("#list")).to_have_value(f"{one}\n{two}\n{three}")

    gate = site.hold("/books/1")
    job = api.start(site.url(), concurrency=1)
    assert gate.reached(PATIENCE)
    api.stop(job)
    api.ended(job)
    gate.open()
    tab.goto(f"/jobs/{job}")
    expect(tab.locator(".notice")).to_contain_text("The job was stopped")
    follow(tab, "Left out")
    expect(tab.locator(".reasons")).to_contain_text("the job ended first")
    assert "max_requests" not in tab.content()


def test_the_api_skips_bad_rows_only_when_asked(desk, nowhere):
    urls = [f"{nowhere.url('/a')} {nowhere.url('/b')}", "", "ftp://x"]
    assert list(issues(desk.ask(*urls, product="batch"))) == ["urls.1", "urls.2"]
    assert "line 2" in issues(desk.ask(*urls[1:], product="batch", skipInvalid=True))["urls"]

    listed = desk.ask(*urls, product="batch", skipInvalid=True)
    uploaded = desk.post(
        "/scrapers/batch/jobs",
        files={"file": ("a.csv", f"name,url\nA,{urls[0]}\nB,\n")},
        data={"options": json.dumps({"skipInvalid": True})},
    )

    for answer, lines in ((listed, [2, 3]), (uploaded, [3])):
        given = answer.json()["data"]["input"]
        assert given["urls"] == nowhere.urls("/a", "/b")
        assert [row["line"] for row in given["skippedRows"]] == lines


def test_any_number_of_private_rows_leave_the_others_to_run(monkeypatch, tmp_path):
    check = GuardedResolver.check

    async def without_lookups(resolver, hostname):
        if not hostname.endswith(".test"):
            await check(resolver, hostname)

    monkeypatch.setattr(GuardedResolver, "check", without_lookups)
    urls = [*(f"http://127.0.0.{n}/" for n in range(1, 101)), "https://a.test/"]
    building = batch_of_good_rows(rows_of(urls), {}, "urls", Settings(data=tmp_path))

    with ThreadPoolExecutor() as thread:
        given = thread.submit(asyncio.run, building).result().input

    assert (given["urls"], given["skippedRowCount"]) == (["https://a.test/"], 100)
    assert "127.0.0.100" in given["skippedRows"][-1]["reason"]


def test_the_sign_in_fields_fill_a_real_form(open_tab, service, serve):
    members = Members()
    site, tab = serve(members.routes(library(2))), open_tab()
    typed = f'user=ann\npassword="{PASSWORD}"'
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(site.url())
    tab.get_by_text("Signing in").press("Enter")
    tab.get_by_label("What to fill in").fill(typed)
    press(tab, "Start crawl")
    expect(tab.get_by_role("alert")).to_contain_text("is needed to sign in")
    tab.get_by_label("Address of the sign-in form").fill(site.url("/enter"))
    tab.get_by_label("What to fill in").fill("email=ann\npassword=x")
    press(tab, "Preview")
    expect(tab.get_by_role("alert")).to_contain_text("no field named email")
    tab.get_by_label("What to fill in").fill(typed)
    press(tab, "Preview")
    expect(tab.locator("#preview")).to_contain_text("/books/")
    press(tab, "Save as a site")
    tab.get_by_label("Name", exact=True).fill("Members")
    tab.locator("main form button.primary").click()
    press(tab, "Recrawl now")
    finished(tab)
    expect(figure(tab, "Collected")).to_have_text("3")

    follow(tab, "Edit and run again")
    assert "sesam" not in tab.content() + service.log
    tab.get_by_label("What to fill in").fill("user=ann\npassword=sesame")
    before = members.attempts
    press(tab, "Start crawl")
    expect(tab.locator("#status")).to_have_text("failed")
    expect(tab.locator(".notice.bad")).to_contain_text("the site refused it")
    assert members.attempts == before + 1
    assert "sesam" not in tab.content() + service.log


def test_the_pages_show_a_database_of_format_1(browser, start_service, tmp_path):
    (tmp_path / "data").mkdir()
    packed = (LEDGERS / "service-1.db.gz").read_bytes()
    (tmp_path / "data" / DATABASE).write_bytes(gzip.decompress(packed))
    service = start_service("--retention-hours", 10**6)
    key = "cp_" + "1" * 48
    with Client(service.origin, key) as api:
        job, site, hook = (
            api.data("GET", path)[0]["id"] for path in ("/scrapers/jobs", "/sites", "/webhooks")
        )
    paths = ["/sites", f"/webhooks/{hook}", f"/new/crawl?from={job}"]
    paths += [f"/jobs/{job}{tab}" for tab in ("", "/changes", "/left-out")]
    paths += [f"/sites/{site}{tab}" for tab in ("", "/pages", "/edit")]

    with browser.new_context(base_url=service.origin) as context:
        tab = context.new_page()
        tab.goto("/")
        tab.get_by_label("API key").fill(key)
        press(tab, "Sign in")
        tab.wait_for_url("/jobs")
        assert {path: tab.goto(path).status for path in paths} == dict.fromkeys(paths, 200)
        before = tab.request.get(f"/api/v1/sites/{site}", headers={"x-api-key": key}).json()
        tab.locator("main form button.primary").click()
        tab.wait_for_url(f"/sites/{site}")
        after = tab.request.get(f"/api/v1/sites/{site}", headers={"x-api-key": key}).json()

    for name in ("options", "cron", "timezone", "enabled"):
        assert after["data"][name] == before["data"][name]


def test_a_missing_extra_is_named(monkeypatch, tmp_path, nowhere):
    monkeypatch.setattr(document_types, "is_installed", lambda: False)
    body = {"urls": [nowhere.url()], "documents": True}
    refused = build_spec(Product.CRAWLER, body, Settings(data=tmp_path, allow_private=True))

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as thread, pytest.raises(ApiError, match=r"^documents: .* extra"):
        thread.submit(asyncio.run, refused).result()


def test_every_rule_that_why_can_name_has_a_field():
    named = {word for reason in Reason for word in reason.meaning.split("`")[1::2]}
    named |= {*LINK_REASONS, *_OPTION_BEHIND.values(), "target", "only", "views", "traps"}
    with_field = {field.name for field in OPTION_FIELDS}
    assert (named & Options.model_fields.keys()) - with_field == {"allow_private"}


def test_options_come_back_from_their_fields_as_they_were():
    login = {"url": "https://a.test/in", "fields": {"form:user": "ann", "pass": "a;b=c"}}
    request = {"urls": ["https://a.test/"], "limit": None, "login": login, "scroll": 0}
    request |= {"data": ["product"], "views": "keep", "traps": False, "timeout": 5}
    assert request_of(Form(OPTION_FIELDS, values_of(request))) == request

    budgets = {"/a/": 1, "/b/": 2}
    typed = request_of(Form(OPTION_FIELDS, values_of(request | {"prefix_budget": budgets})))
    assert Options(prefix_budget=typed["prefix_budget"]).prefix_budget == budgets

    cleared = Form(OPTION_FIELDS, values_of(request) | {"login": "", "login_url": ""})
    assert "login" not in request_of(cleared, request)
