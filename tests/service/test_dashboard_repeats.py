"""In Chromium: no form acts twice or is lost, and no refusal is a dead end."""

import sqlite3
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect
from support import library

from crawlerproj.service.store import DATABASE

from . import test_dashboard
from .test_dashboard import check_layout, follow, press

browser, open_tab = test_dashboard.browser, test_dashboard.open_tab

# Three at once and one after, as clicks over a slow link arrive. Each has its own boundary.
SEND_OFTEN = """async form => {
    const send = () => fetch(form.action, {method: "POST", body: new FormData(form)});
    const answers = [...await Promise.all([send(), send(), send()]), await send()];
    return [...new Set(answers.map(it => it.url))];
}"""
# Playwright turns off the cache from which Back restores a page.
RESTORE = "dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))"


@pytest.fixture
def expire(service, api):
    def expire_sessions():
        with closing(sqlite3.connect(service.data / DATABASE)) as database, database:
            sql = "UPDATE sessions SET expires_at = ? WHERE key = ?"
            database.execute(sql, [time.time(), api.data("GET", "/keys")[-1]["id"]])

    return expire_sessions


def test_a_second_click_or_a_reload_makes_nothing_more(open_tab, api, serve, receiver):
    tab, other, site = open_tab(), open_tab(), serve(library(1))
    for path, typed, listing in (
        ("/new/crawl", {"urls": site.url()}, "/scrapers/jobs"),
        ("/sites/new", {"urls": site.url(), "name": "Once"}, "/sites"),
        ("/sites/new", {"urls": site.url(), "name": "Once"}, "/sites"),  # Anew, so it counts.
        ("/keys", {"name": "Once"}, "/keys"),
        ("/webhooks", {"url": receiver.url}, "/webhooks"),
    ):
        before = len(api.data("GET", listing))
        tab.goto(path)
        for name, value in typed.items():
            tab.locator(f"#{name}").fill(value)
        [onward] = tab.locator("main form[data-in-place]").evaluate(SEND_OFTEN)
        if "/secrets/" in onward:
            tab.goto(onward)
            secret = tab.locator("#secret").input_value()
            tab.reload()
            expect(tab.locator("#secret")).to_have_value(secret)
            assert other.goto(onward).status == 410
            follow(tab, "I have copied it")
            assert (tab.goto(onward).status, secret in tab.content()) == (410, False)
        assert len(api.data("GET", listing)) == before + 1, path


def test_a_page_that_back_restores_acts_anew_and_hides_its_secret(open_tab, api):
    tab, before = open_tab(), len(api.data("GET", "/keys"))
    tab.goto("/keys")
    tab.locator("#name").fill("Twice")
    form = tab.locator("main form[data-in-place]")
    form.evaluate(SEND_OFTEN)
    tab.evaluate(RESTORE)
    [onward] = form.evaluate(SEND_OFTEN)
    assert len(api.data("GET", "/keys")) == before + 2

    tab.goto(onward)
    tab.request.get(f"{onward}/copied")
    tab.evaluate(RESTORE)
    expect(tab.get_by_role("heading")).to_have_text("This secret is no longer shown")


def test_a_refusal_with_no_form_of_its_own_keeps_what_was_typed(open_tab, api, nowhere):
    saved = api.data("POST", "/sites", json={"name": "Old", "options": {"urls": [nowhere.url()]}})
    tab = open_tab()
    tab.goto(f"/sites/{saved['id']}/edit")
    tab.locator("#name").fill("Typed")
    api.delete(f"/sites/{saved['id']}")

    tab.locator("#name").press("Enter")

    expect(tab.locator("[data-progress]")).to_contain_text("Not found")
    expect(tab.locator("#name")).to_have_value("Typed")


def test_a_form_outlives_its_sign_in(open_tab, service, api, serve, expire):
    tab, site = open_tab(), serve(library(1))
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(site.url())
    tab.get_by_text("Signing in").press("Enter")
    tab.get_by_label("Headers").fill("X-Token: sesame")
    expire()

    press(tab, "Start crawl")
    expect(tab.get_by_role("dialog")).to_contain_text("Your sign-in has ended")
    check_layout(tab)
    tab.keyboard.press("Escape")
    expect(tab.get_by_text("Not sent")).to_be_visible()
    press(tab, "Start crawl")
    stranger = service.new_client("elsewhere")
    for key in ("cp_wrong", stranger.key, api.key):
        expect(tab.get_by_label("API key")).to_have_value("")
        tab.get_by_label("API key").fill(key)
        press(tab, "Sign in")

    expect(tab.locator("#status")).to_have_text("finished")
    assert site.requests_for("/")[0].headers["X-Token"] == "sesame"
    assert "sesame" not in tab.content() + service.log
    assert [len(it.data("GET", "/scrapers/jobs")) for it in (api, stranger)] == [1, 0]

    plain = open_tab(java_script_enabled=False)
    plain.goto("/keys")
    plain.get_by_label("Name").fill("Kept")
    expire()
    press(plain, "Create key")
    with plain.context.expect_page() as opened:
        plain.get_by_role("link", name="Sign in, in a new tab").click()
    opened.value.get_by_label("API key").fill(api.key)
    press(opened.value, "Sign in")
    opened.value.wait_for_url("/jobs")
    plain.reload()
    expect(plain.get_by_role("heading")).to_have_text("Your new key")
    assert api.data("GET", "/keys")[0]["name"] == "Kept"


def test_a_conflict_and_a_failing_webhook_lead_to_the_job(open_tab, api, serve, receiver):
    tab, site, receiver.status = open_tab(), serve(library(1)), 500
    gate = site.hold("/books/1")
    api.data("POST", "/webhooks", json={"url": receiver.url, "events": ["scraper.job.started"]})
    saved = api.data("POST", "/sites", json={"name": "Busy", "options": {"urls": [site.url()]}})
    tab.goto(f"/sites/{saved['id']}")
    job = api.data("POST", f"/sites/{saved['id']}/crawl")["id"]

    press(tab, "Recrawl now")
    back = tab.get_by_role("link", name="Go back")
    expect(back).to_have_attribute("href", f"/sites/{saved['id']}")
    follow(tab, "See the job")
    expect(tab.locator("#status")).to_have_text("running")
    gate.open()
    assert api.ended(job)
    assert api.delete(f"/scrapers/jobs/{job}").json()["error"]["details"]["job_id"] == job

    follow(tab, "Webhooks")
    expect(tab.locator("tbody .badge.failed")).to_have_text("failing")
    follow(tab, receiver.url)
    receiver.status = 204
    with tab.expect_navigation():
        press(tab, "Resend")
    expect(tab.locator("#health .badge")).to_have_text("working")
    press(tab, "Send a test event")
    expect(tab.get_by_role("row", name="webhook.test")).to_contain_text("delivered")
    follow(tab, f"Job {job[:8]}")
    assert tab.url.endswith(job)
