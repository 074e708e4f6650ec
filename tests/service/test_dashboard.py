"""The dashboard in Chromium, as a person uses it."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright
from support import Reply, library, page, status
from support.replies import PATIENCE

HOSTILE = "<img src=x onerror=\"document.title='taken'\">"
UNLABELLED = """[...document.querySelectorAll('input:not([type=hidden]), select, textarea')]
    .filter(field => !field.labels.length).map(field => field.name)"""


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_tab(browser, service, api):
    """`open_tab(**options)` gives a phone's tab that is signed in. No script may fail in it."""
    contexts, faults = [], []

    def signed_in(**options):
        phone = {"width": 375, "height": 700}
        contexts.append(browser.new_context(base_url=service.origin, viewport=phone, **options))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(PATIENCE * 1000)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda it: "Content Security" in it.text and faults.append(it.text))
        tab.goto("/")
        tab.get_by_label("API key").fill(api.key)
        tab.keyboard.press("Enter")
        tab.wait_for_url("/jobs")
        return tab

    yield signed_in
    for context in contexts:
        context.close()
    assert not faults


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).press("Enter")


def follow(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("link", name=name, exact=True).press("Enter")
    check_layout(tab)


def check_layout(tab):
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375, tab.url
    assert tab.evaluate(UNLABELLED) == []


def figure(tab, name):
    return tab.locator(f".figures div:has(dt:text-is('{name}')) dd")


def test_a_preview_of_a_flat_shop_fills_in_only(open_tab, serve):
    offer = '<p class="price">$9.50</p><button>Add to cart</button>'
    routes = {f"/{name}": page(name, body=offer) for name in ("mug", "jug", "pan", "pot")}
    routes |= {f"/{name}": page(name) for name in ("story", "terms", "jobs", "press")}
    tab = open_tab()
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(serve(routes | {"/": page("Home", *routes)}).url())

    press(tab, "Preview")
    expect(tab.get_by_role("columnheader", name="Products")).to_be_visible()
    press(tab, "Use these rules")
    expect(tab.get_by_label("Collect pages that are")).to_have_value("product")
    press(tab, "Start crawl")

    expect(tab.locator("#status")).to_have_text("finished")
    expect(figure(tab, "Collected")).to_have_text("4")


def test_a_crawl_is_previewed_watched_searched_and_explained(open_tab, serve):
    long_path = "/books/3?" + "x" * 300
    site = serve(library(5) | {"/robots.txt": Reply("User-agent: *\nDisallow: /private")})
    site.routes["/books/2"] = page(HOSTILE, "/private", long_path, body="<p>A zebra.</p>")
    tab = open_tab()
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(site.url())
    tab.get_by_text("Signing in").press("Enter")
    tab.get_by_label("Headers").fill("X-Token: sesame")

    press(tab, "Preview")
    expect(tab.locator("#preview")).to_be_focused()
    expect(tab.get_by_role("row", name="/private")).to_contain_text("skip: robots")
    check_layout(tab)
    press(tab, "Use these rules")
    expect(tab.get_by_label("Collect URLs that match")).to_have_value(re.compile("/books/"))
    gate = site.hold("/books/5")
    press(tab, "Start crawl")
    expect(tab.locator("#status")).to_have_text("running")
    gate.open()

    expect(tab.locator("#status")).to_have_text("finished")
    expect(figure(tab, "Collected")).to_have_text("5")
    expect(tab.get_by_role("button", name="Stop")).to_have_count(0)
    check_layout(tab)
    assert site.requests_for("/books/5")[-1].headers["X-Token"] == "sesame"
    assert "sesame" not in tab.content()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="context.md").click()
    assert "A zebra." in download.value.path().read_text()

    follow(tab, "Pages")
    tab.get_by_role("searchbox").fill("ZEBRAS")
    press(tab, "Search")
    expect(tab.locator(".hits li mark").first).to_be_visible()
    expect(tab.locator(".hits li")).to_have_count(1)
    follow(tab, HOSTILE)
    expect(tab.locator("pre").first).to_contain_text("A zebra.")
    expect(tab.locator("main img")).to_have_count(0)

    follow(tab, "Left out")
    tab.get_by_role("link", name="not allowed by robots.txt").click()
    follow(tab, site.url("/private"))
    expect(tab.locator("pre")).to_contain_text(f"link     {site.url('/books/2')}")
    tab.get_by_label("URL").fill("/nowhere")
    press(tab, "Explain")
    expect(tab.locator("pre")).to_contain_text("never seen")


def test_a_site_is_saved_recrawled_compared_and_deleted(open_tab, serve):
    site, tab = serve(library(3)), open_tab()
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(site.url())
    press(tab, "Save as a site")
    tab.get_by_label("Name").fill("Library")
    tab.get_by_label("Schedule", exact=True).fill("nightly")
    tab.get_by_label("Time zone").select_option("Asia/Tokyo")
    press(tab, "Save site")
    expect(tab.get_by_role("alert")).to_be_focused()
    expect(tab.locator("#cron")).to_have_accessible_description(re.compile("five fields"))
    check_layout(tab)
    tab.locator("#cron").fill("0 3 1 1 *")
    press(tab, "Save site")
    expect(figure(tab, "Next run")).to_contain_text("03:00 JST")

    press(tab, "Recrawl now")
    expect(tab.locator("#status")).to_have_text("finished")
    site.routes |= {"/books/1": page("Revised", "/new"), "/new": page("New")}
    site.routes["/books/2"] = status(404)
    follow(tab, "Library")
    press(tab, "Recrawl now")
    expect(tab.locator("#status")).to_have_text("finished")
    follow(tab, "Changes")
    changes = {"/new": "added", "/books/1": "changed", "/books/2": "gone"}
    expect(tab.locator(".changes .named a")).to_have_text(site.urls(*changes))
    expect(tab.locator(".changes .badge")).to_have_text(list(changes.values()))

    follow(tab, "Sites")
    follow(tab, "Library")
    follow(tab, "Categories and ad slots")
    expect(tab.locator("tbody tr")).to_have_count(4)
    follow(tab, "Overview")
    tab.get_by_text("Delete site…").press("Enter")
    press(tab, "Yes, delete site")
    expect(tab.locator(".empty")).to_contain_text("A site is a saved crawl")


def test_without_scripts_a_batch_is_uploaded_and_stopped(open_tab, serve, api):
    site, tab = serve(library(2)), open_tab(java_script_enabled=False)
    gate = site.hold("/books/2")
    table = "name,url\n" + "".join(f"x,{url}\n" for url in site.urls("/books/1", "/books/2"))
    follow(tab, "New batch")
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": table.encode()}
    tab.get_by_label("Or a file").set_input_files(file)
    press(tab, "Start batch")
    assert gate.reached(PATIENCE)
    tab.wait_for_url("/jobs/*")
    assert 'http-equiv="refresh"' in tab.content()

    with tab.expect_navigation():
        press(tab, "Stop")
    gate.open()

    assert api.ended(tab.url.rpartition("/")[2])["status"] == "stopped"
    tab.reload()
    expect(tab.locator("#status")).to_have_text("stopped")
    assert 'http-equiv="refresh"' not in tab.content()


def test_secrets_are_shown_once_and_signing_out_ends_the_session(open_tab, serve, api):
    tab, endpoint = open_tab(color_scheme="dark"), serve({}).url("/" + "hook" * 50)
    tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Skip to content")).to_be_in_viewport()
    tab.keyboard.press("Enter")
    expect(tab.locator("main")).to_be_focused()

    follow(tab, "Webhooks")
    tab.get_by_label("Endpoint URL").fill(endpoint)
    press(tab, "Add webhook")
    secret = tab.get_by_label("Signing secret").input_value()
    follow(tab, "I have copied it")
    assert secret.startswith("whsec_")
    assert secret not in tab.content()
    tab.get_by_label("scraper.job.started").uncheck()
    press(tab, "Save webhook")
    follow(tab, endpoint)
    assert len(api.data("GET", "/webhooks")[0]["events"]) == 3

    follow(tab, "Keys")
    tab.get_by_label("Name").fill("Reports")
    press(tab, "Create key")
    key = {"x-api-key": tab.locator("#secret").input_value()}
    follow(tab, "I have copied it")
    assert key["x-api-key"] not in tab.content()
    assert api.get("/sites", headers=key).status_code == 200
    tab.get_by_role("row", name="Reports").get_by_text("Revoke…").click()
    press(tab, "Yes, revoke")
    expect(tab.get_by_role("row", name="Reports")).to_contain_text("revoked")
    assert api.get("/sites", headers=key).status_code == 401

    press(tab, "Sign out")
    tab.wait_for_url("/sign-in")
    tab.goto("/keys")
    expect(tab.get_by_role("heading")).to_have_text("Sign in")
