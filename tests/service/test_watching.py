"""Watching a site for changes, in Chromium and through the API."""

import json
import re

from playwright.sync_api import expect
from support import library, page, status

from crawlerproj.service.http.dashboard.filters import diff_lines

from .test_dashboard import HOSTILE, browser, check_layout, figure, follow, open_tab, press
from .test_sites import recrawl, save

__all__ = ["browser", "open_tab"]


def mug(price, *more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    data = {"@context": "https://schema.org", "@type": "Product", "name": "Mug", "offers": offer}
    text = "".join(f"<p>{line}</p>" for line in (f"It costs {price} euros today.", *more))
    return page("Mug", body=f'<script type="application/ld+json">{json.dumps(data)}</script>{text}')


def changes_of(api, job):
    return api.get(f"/scrapers/jobs/{job['id']}/changes").json()


def test_changes_show_fields_and_lines_and_outlive_their_site(open_tab, serve, api):
    web = serve({"/": page("Home", "/mug", "/jug"), "/mug": mug("10"), "/jug": page("Jug")})
    site = save(api, web.url(), {"data": ["product"]}, cron="0 3 1 1 *", timezone="Asia/Tokyo")
    tab = open_tab()
    first = recrawl(api, site)
    assert changes_of(api, first)["comparison"]["state"] == "first"
    more = [HOSTILE.replace("<", "&lt;"), *(f"Line {number}." for number in range(20))]
    web.routes |= {"/": page("Home", "/mug"), "/mug": mug("12", *more)}
    gate = web.hold("/mug")
    job = api.data("POST", f"/sites/{site['id']}/crawl")

    follow(tab, "Sites")
    follow(tab, "Not compared yet")
    expect(tab.locator("#view")).to_contain_text("Nothing was compared yet.")
    gate.open()

    row = tab.locator(".changes li", has=tab.get_by_role("link", name=web.url("/mug")))
    expect(row.locator("dt:text-is('price') + dd")).to_have_text(re.compile(r"10(\.0+)? → 12"))
    expect(row.locator(".diff del")).to_have_text("It costs 10 euros today.")
    expect(tab.locator(".notice, main img")).to_have_count(0)
    follow(tab, "All its differences")
    expect(tab.locator(".diff ins").last).to_have_text("Line 19.")
    follow(tab, "All changes")
    follow(tab, web.url("/jug"))
    expect(tab.locator("pre")).to_contain_text("gone: an earlier run collected it")
    expect(tab.locator("pre")).not_to_contain_text("never seen")
    answer = changes_of(api, job)
    change = next(it for it in answer["data"] if it["url"] == web.url("/mug"))
    assert [float(it) for it in change["fields"]["product.price"].values()] == [10, 12]
    assert "+It costs 12 euros today." in change["lines"]
    assert (answer["comparison"]["state"], answer["data"][-1]["kind"]) == ("whole", "gone")

    follow(tab, "Sites")
    expect(tab.get_by_role("link", name="changed, 1 gone")).to_be_visible()
    follow(tab, "Site")
    expect(tab.get_by_role("link", name="changed, 1 gone")).to_be_visible()
    expect(figure(tab, "Schedule")).to_have_text("At 03:00 on January 1")
    expect(tab.locator("main")).not_to_contain_text("UTC")
    api.delete(f"/sites/{site['id']}")
    tab.goto(f"/jobs/{job['id']}")
    follow(tab, "Changes")
    expect(figure(tab, "Gone")).to_have_text("1")
    tab.goto(f"/jobs/{first['id']}")
    follow(tab, "Changes")
    expect(tab.locator("#view")).to_contain_text("this job has no earlier crawl")


def test_changes_say_what_was_not_compared_and_why(open_tab, serve, api):
    web, tab = serve(library(4)), open_tab()
    site = save(api, web.url(), {"limit": 3, "retries": 0})

    def notice(job):
        tab.goto(f"/jobs/{job['id']}/changes")
        check_layout(tab)
        assert "Nothing has changed" not in tab.content()
        return tab.locator(".notice").inner_text()

    assert "its limit of 3 pages" in notice(recrawl(api, site))
    options = {"urls": [web.url()], "max_requests": 3, "exclude": "/x", "retries": 0}
    api.data("PUT", f"/sites/{site['id']}", json={"name": "Site", "options": options})
    partial = notice(recrawl(api, site))
    for words in ("is partial", "limit of 3 requests", "before was limited", "in exclude."):
        assert words in partial
    follow(tab, "Site")
    expect(tab.locator(".notice")).to_contain_text("limit of 3 requests")

    gate = web.hold("/")
    stopped = api.stop(api.data("POST", f"/sites/{site['id']}/crawl")["id"])
    gate.open()
    assert "Nothing was compared. The crawl was stopped" in notice(stopped)
    web.routes |= dict.fromkeys(web.routes, status(401))
    refused = recrawl(api, site)
    assert re.search("Nothing was compared. The crawl failed.*401", notice(refused))
    assert changes_of(api, refused)["comparison"]["state"] == "none"


def test_the_default_depth_and_each_other_gap_make_a_comparison_partial(serve, api):
    web = serve({"/": page("Home", "/a", "/b"), "/a": page("A", "/deep"), "/b": page("B")})
    site = save(api, web.url(), {"retries": 0})

    def notes(**options):
        body = {"name": "Site", "options": site["options"] | options}
        api.data("PUT", f"/sites/{site['id']}", json=body)
        found = changes_of(api, recrawl(api, site))["comparison"]
        assert found["state"] == "partial"
        return " ".join(found["notes"])

    recrawl(api, site)
    assert notes() == (
        "Its depth of 1 (Depth, or `depth`) kept the crawl from 1 URL."
        " Pages that it didn't reach may have changed or gone."
    )
    assert "With `cache` set to reuse, no stored page was fetched." in notes(cache="reuse")
    web.routes["/b"] = status(403)
    web.routes |= library(4) | {"/": page("Home", "/b", *(f"/books/{n}" for n in range(1, 5)))}
    several = notes(prefix_budget="/books/=2")
    assert "could not read 1 URL (status 403)" in several
    assert "`prefix_budget` kept the crawl from 2 URLs" in several


def test_a_site_that_has_shrunk_can_be_accepted_once(open_tab, serve, api):
    web, tab = serve(library(24)), open_tab()
    site = save(api, web.url())
    recrawl(api, site)
    web.routes |= library(2)
    assert changes_of(api, recrawl(api, site))["comparison"]["counts"]["gone"] == 0

    tab.goto(f"/sites/{site['id']}")
    expect(tab.locator(".notice")).to_contain_text("found 3 pages where there were 25")
    expect(tab.locator(".facts")).to_contain_text(re.compile(r"limit\s*100\s*depth\s*1"))
    tab.locator("summary", has_text="Accept the smaller site").click()
    press(tab, "Yes, accept the smaller site")
    follow(tab, "Changes")

    expect(figure(tab, "Gone")).to_have_text("22", timeout=30_000)
    assert "allow_shrink" not in api.data("GET", f"/sites/{site['id']}")["options"]


def test_a_sites_form_explains_its_schedule_and_loses_nothing(open_tab, serve, api):
    web, tab = serve({}), open_tab(timezone_id="America/New_York")
    follow(tab, "New crawl")
    tab.get_by_label("Start URLs").fill(web.url().replace("//", "//ann:sesame@"))
    press(tab, "Save as a site")
    expect(tab.get_by_label("Time zone")).to_have_value("America/New_York")
    expect(tab.get_by_label("Most pages")).not_to_have_value("100")
    tab.locator("#name").fill("Shop")
    tab.locator("#cron").fill("30 6 1 1 *")
    words = re.compile(r"At 06:30 on January 1, America/New_York time.*(06:30 EST.*){3}")
    expect(tab.locator("schedule-preview")).to_have_text(words)
    press(tab, "Save site")
    follow(tab, "Edit")
    [site] = api.data("GET", "/sites")
    path, options = f"/sites/{site['id']}", site["options"] | {"headers": {"X-Token": "hush"}}
    api.data("PUT", path, json={"name": "Theirs", "cron": "0 4 2 2 *", "options": options})

    tab.locator("#name").fill("Ours")
    press(tab, "Save site")
    expect(tab.get_by_role("alert")).to_contain_text("Name: was saved as “Theirs” since")
    press(tab, "Save site")

    expect(tab.get_by_role("heading", level=1)).to_have_text("Ours")
    site = api.data("GET", path)
    assert (site["cron"], site["options"]["headers"]) == ("0 4 2 2 *", {"X-Token": "***"})
    follow(tab, "Edit")
    tab.get_by_label("Headers").fill("")
    tab.get_by_label("Start URLs").fill(web.url("/shop"))
    press(tab, "Save site")
    expect(tab.get_by_role("alert")).to_contain_text(f"login for {web.origin} would be lost")
    check_layout(tab)
    assert "sesame" not in tab.content()
    tab.get_by_label("Start URLs").fill(web.url("/shop").replace("//", "//@"))
    press(tab, "Save site")
    expect(tab.locator(".facts")).to_contain_text(web.url("/shop"))


def test_the_words_that_differ_in_a_line_are_marked():
    lines = ["@@ -1 +1 @@", "-It costs 10 euros.", "+It costs only 12 euros.", " ", "@@ @@", "+New"]

    marked = [(line.sign, line.marked) for line in diff_lines(lines)]

    assert marked == [("-", "10"), ("+", "only 12"), ("@", ""), ("+", "")]
