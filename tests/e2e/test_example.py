"""The example that the README begins with."""

from support.crawling import PROJECT


def test_the_first_crawl_collects_the_example_site(crawl):
    result = crawl.python(PROJECT / "examples/first_crawl.py", out="crawls/example").finish()

    assert (result.exit, result.verdict) == (0, "complete")
    assert "crawlerproj crawl http://127.0.0.1:" in result.stdout
    pages = list((PROJECT / "examples/site").rglob("*.html"))
    assert len(result.records) == len(pages) - 1, "robots.txt forbids one page"
    assert result.report["reasons"] == {"robots": 1, "http_error": 1}
    written = {path.name for path in result.out.iterdir()}
    assert written >= {"pages.json", "pages.csv", "context.md", "pages.txt", "urls.txt", "html"}
