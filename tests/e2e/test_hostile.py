"""A page that is built to be costly fails alone or is collected, and the crawl goes on."""

import pytest
from support import page

REFUSED = {
    "deep nesting": (lambda: "<div>" * 100_000 + "End", "nested"),
    "nested shadow roots": (lambda: "<template shadowrootmode=open><div>a" * 20_000, "nested"),
    "a million links": (lambda: "<a href=a>a</a>" * 1_000_000, "1,500,000 tags"),
}
READ = {
    "/spans": "<table>" + "<tr><td colspan=999999999 rowspan=65534>a<td>b" * 1_000,
    "/long-cell": f"<table><tr><th rowspan=9999>{'a' * 200_000}<th>b" + "<tr><td>c" * 5_000,
    "/long-header": f"<table><tr><th>{'a' * 200_000}<th>b" + "<tr><td><pre>c\nd</pre><td>e" * 5_000,
}


@pytest.mark.parametrize(("build", "limit"), REFUSED.values(), ids=REFUSED)
def test_a_page_past_a_limit_fails_alone_and_says_which(serve, crawl, build, limit):
    site = serve(
        {
            "/": page("Home", "/hostile", "/after"),
            "/hostile": page("Hostile", body=build()),
            "/after": page("After"),
        }
    )

    result = crawl(site.url())

    assert (result.exit, result.verdict) == (0, "incomplete")
    assert result.paths == ["/", "/after"]
    assert result.fate(site.url("/hostile")) == "failed/parse_error"
    assert limit in result.rows[site.url("/hostile")]["detail"]


def test_a_costly_table_is_collected_in_proportion_to_its_size(serve, crawl):
    tables = {path: page(path, body=f"{table}</table><p>End</p>") for path, table in READ.items()}
    site = serve({"/": page("Home", *tables), **tables})

    result = crawl(site.url())

    assert result.verdict == "complete"
    for path, source in tables.items():
        markdown = result.record(site.url(path))["markdown"]
        assert "End" in markdown
        assert len(markdown) < 5 * len(source)
