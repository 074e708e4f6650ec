"""A single-page documentation site, whose pages are all routes of one empty document."""

import pytest
from support import Reply

pytestmark = pytest.mark.usefixtures("chromium")

SHELL = """<!doctype html><title>Ferry</title><link rel="stylesheet" href="/app.css">
<div id="app">Loading…</div><script>$docsify = {}</script><script src="/app.js"></script>"""
STYLES = ".sub { display: none } li:hover > .sub { display: block } .q { display: none }"
APP = """
async function show() {
  if (!location.hash) history.replaceState(null, "", "#/");
  const route = location.hash.slice(1).split("?")[0];
  const response = await fetch(`/text${route}`);
  const text = response.ok ? await response.text() : "<h1>404 - Not found</h1>";
  app.innerHTML = `
    <aside><ul>
      <li><a href="#/">Home</a>
      <li><a href="#/guide/">Guide</a><ul class="sub"><li><a href="#/guide/fares">Fares</a></ul>
      <li><a href="#${route}?id=details">On this page</a>
    </ul></aside>
    <article>${text}</article><p><a class="q" href="#/bait">Offers</a></p>`;
  document.title = app.querySelector("h1").textContent;
}
addEventListener("hashchange", show);
show();
"""


def text(title, more=""):
    return (
        f"<h1>{title}</h1><p>Everything that a passenger should know about {title}.</p>"
        f'<h2 id="details">Details</h2>{more}'
    )


def test_a_hash_routed_site_is_crawled_whole_and_each_route_once(serve, crawl):
    site = serve(
        {
            "/": SHELL,
            "/app.js": Reply(APP, content_type="text/javascript"),
            "/app.css": Reply(STYLES, content_type="text/css"),
            "/text/": text("Ferry"),
            "/text/guide/": text("Guide", '<p>See <a href="#/api?id=details">the API</a>.</p>'),
            "/text/guide/fares": text("Fares"),
            "/text/api": text("API", "<pre><code>book(seats=2)</code></pre>"),
        }
    )

    result = crawl(site.url())

    assert result.verdict == "complete"
    assert {record["url"]: record["title"] for record in result.records} == {
        site.url("/"): "Ferry",
        site.url("/#/guide/"): "Guide",
        site.url("/#/guide/fares"): "Fares",
        site.url("/#/api"): "API",
    }
    assert "book(seats=2)" in result.record(site.url("/#/api"))["markdown"]
    assert result.fate(site.url("/#/bait")) == "skipped/hidden"
    assert [url for url in result.rows if "id=" in url] == []
    assert len(site.requests_for("/text/api")) == 1
