"""`crawlerproj explain DIR URL`."""

import pytest
from support import page


@pytest.fixture
def crawled_site(serve, crawl):
    site = serve(
        {
            "/start": page("Start", "/docs"),
            "/docs": page("Docs", "/guide", "/drafts/one"),
            "/guide": page("Guide"),
        }
    )
    crawl(site.url("/start"), exclude=["/drafts/*"])
    return site


def test_a_skipped_url_is_explained_by_its_rule_and_its_chain_of_links(crawled_site, crawl):
    result = crawl.command("explain", crawl.out, crawled_site.url("/drafts/one"))

    assert result.exit == 0
    for expected in ("skipped", "exclude", "/drafts/*", *crawled_site.urls("/start", "/docs")):
        assert expected in result.stdout
    assert crawled_site.url("/guide") not in result.stdout


def test_a_page_is_found_under_any_spelling_of_its_url(crawled_site, crawl):
    result = crawl.command("explain", crawl.out, crawled_site.url("/guide?utm_source=mail#top"))

    assert result.exit == 0
    assert "collected" in result.stdout


def test_a_url_that_the_crawl_never_saw_gets_an_answer_too(crawled_site, crawl):
    result = crawl.command("explain", crawl.out, crawled_site.url("/unlinked"))

    assert crawled_site.url("/unlinked") in result.output
    assert "Traceback" not in result.output
