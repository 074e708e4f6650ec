"""The files of a crawl, and `crawlerproj export`."""

import csv
import io
import json

from support import library, page

FORMATS = ["json", "jsonl", "csv", "markdown", "text", "html", "urls"]
STANDARD_FIELDS = {
    *("url", "requested_url", "status", "depth", "parent", "title", "description", "language"),
    *("markdown", "links", "rendered", "content_hash", "fetched_at", "change"),
}


def test_every_format_holds_the_same_pages_in_natural_order(serve, crawl):
    titles = {"/": "Home", "/item-9": 'Naïve, "quoted" 日本語', "/item-10": "Ten"}
    site = serve({path: page(title, "/item-10", "/item-9") for path, title in titles.items()})
    urls = site.urls(*titles)

    result = crawl(site.url(), formats=FORMATS)

    assert result.urls == result.text("urls.txt").splitlines() == urls
    assert json.loads(result.text("pages.json")) == result.records
    table = csv.DictReader(io.StringIO(result.text("pages.csv").removeprefix("\ufeff")))
    assert [row["title"] for row in table] == list(titles.values())
    sources = [line for line in result.text("context.md").splitlines() if "## Source:" in line]
    assert sources == [f"## Source: [{title}]({site.url(path)})" for path, title in titles.items()]
    for record, path in zip(result.records, titles, strict=True):
        assert record.keys() >= STANDARD_FIELDS
        assert record["title"] in record["text"]
        assert record["title"] in result.text("pages.txt")
        assert result.text(record["html_file"]) == site.routes[path]


def test_awkward_urls_get_html_files_of_their_own_inside_the_folder(serve, crawl):
    paths = ["/a", "/A", "/a/", "/a?x=1", "/a?x=2", "/..%2F..%2Fup", "/" + "long" * 100]
    site = serve({"/": page("Home", *paths), "*": lambda request: page(request.path)})

    result = crawl(site.url(), formats=["jsonl", "html"])

    files = [(result.out / record["html_file"]).resolve() for record in result.records]
    assert all(file.is_file() and file.is_relative_to(result.out.resolve()) for file in files)
    # In lower case, because macOS and Windows don't tell such names apart.
    assert len({str(file).lower() for file in files}) == len(paths) + 1


def test_markdown_is_the_main_content_with_absolute_links(serve, crawl):
    site = serve(
        {
            "/docs/": """<title>Guide</title><nav><a href="/docs/">Site menu</a></nav>
            <main><h1>Guide</h1><p>Read <a href="setup">the setup</a> before you begin.</p>
            <pre><code>if a &lt; b:\n    run()</code></pre></main><footer>Small print</footer>"""
        }
    )

    [record] = crawl(site.url("/docs/")).records

    assert f"[the setup]({site.url('/docs/setup')})" in record["markdown"]
    assert "if a < b:\n    run()" in record["markdown"]
    assert "Site menu" not in record["markdown"]
    assert "Small print" not in record["markdown"]


def test_export_writes_further_formats_without_the_network(serve, crawl):
    site = serve(library(2))
    direct = crawl(site.url(), formats=["text"], out="direct")
    context = crawl(site.url()).text("context.md")
    site.requests.clear()

    exported = crawl.command("export", crawl.out, "--formats", "text,html")

    assert (exported.exit, site.requests) == (0, [])
    assert exported.text("pages.txt") == direct.text("pages.txt")
    saved = {file.read_text() for file in (crawl.out / "html").rglob("*.html")}
    assert saved == set(site.routes.values())
    assert exported.text("context.md") == context


def test_export_does_not_overwrite_a_foreign_file(serve, crawl):
    crawl(serve(library(1)).url())
    (crawl.out / "urls.txt").write_text("Mine.")

    exported = crawl.command("export", crawl.out, "--formats", "urls")

    assert (exported.exit, exported.text("urls.txt")) == (2, "Mine.")
