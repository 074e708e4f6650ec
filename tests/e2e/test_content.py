"""`content`, `select` and `extract`, and what the files make of them."""

import csv
import io

from support import page

NOTICE = "<p>Prices on this site include tax, and may change without notice.</p>"


def shop():
    items = {
        f"/item-{n}": page(f"Item {n}", body=f'<p class="price">={n}+1</p>{NOTICE}')
        for n in range(1, 5)
    }
    return {"/": page("Shop", *items), **items}


def test_a_repeated_last_block_leaves_the_joined_files_but_not_the_records(serve, crawl):
    site = serve(shop())

    result = crawl(site.url(), formats=["jsonl", "markdown", "text"])

    assert "include tax" in result.record(site.url("/item-1"))["markdown"]
    for name in ("context.md", "pages.txt"):
        assert "Item 4" in result.text(name)
        assert "include tax" not in result.text(name)
    assert "tokens" in result.output


def test_full_content_keeps_repeated_blocks(serve, crawl):
    result = crawl(serve(shop()).url(), content="full")

    assert result.text("context.md").count("include tax") == 4


def test_each_field_is_a_safe_column_that_hides_no_standard_one(serve, crawl):
    site = serve(shop())

    result = crawl(site.url(), extract={"price": ".price", "url": "h1"}, formats=["csv"])

    row = list(csv.DictReader(io.StringIO(result.text("pages.csv").lstrip("\ufeff"))))[1]
    assert (row["url"], row["extract.url"], row["price"]) == (
        site.url("/item-1"),
        "Item 1",
        "'=1+1",
    )


def test_only_a_selector_that_matched_no_page_is_named(serve, crawl):
    result = crawl(serve(shop()).url(), select=[".price", ".cost"], extract={"sku": ".sku"})

    assert [miss["selector"] for miss in result.report["unmatched_selectors"]] == [".cost", ".sku"]
    assert ".cost" in result.output
    assert ".price" not in result.output


def test_a_bad_selector_stops_the_run_before_any_request(serve, crawl):
    site = serve(shop())

    result = crawl(site.url(), extract={"price": "p["})

    assert result.exit == 2
    assert "price" in result.output
    assert site.requests_for("/robots.txt") == []


def test_comments_are_in_the_record_only_on_request(serve, crawl):
    comment = '<li class="comment"><b>ann</b> <time>3 March 2024</time><p>Tasty.</p></li>'
    body = f'<article>{NOTICE * 3}</article><ol class="comments">{comment}</ol>'
    site = serve({"/": page("Rye", body=body)})

    assert "Tasty" not in crawl(site.url()).record(site.url())["markdown"]
    markdown = crawl(site.url(), comments=True).record(site.url())["markdown"]
    assert markdown.endswith("**ann** 3 March 2024\n\nTasty.")
