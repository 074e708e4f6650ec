"""Bad input gets one message and exit status 2, before any request."""

import pytest
from support import library


def assert_refused(result, *mentions):
    assert result.exit == 2
    assert "Traceback" not in result.output
    for mention in mentions:
        assert mention in result.output


@pytest.mark.parametrize(
    ("options", "mentions"),
    [
        ({"target": "item-("}, ["target"]),
        ({"exclude": ["re:[a-"]}, ["exclude"]),
        ({"limt": 5}, ["limt", "limit"]),
        ({"formats": ["markdwon"]}, ["markdwon", "markdown"]),
        ({"concurrency": 0}, ["concurrency"]),
        ({"urls_file": "missing.csv"}, ["missing.csv"]),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_an_invalid_option_is_named(serve, crawl, options, mentions):
    site = serve(library(1))

    assert_refused(crawl(site.url(), **options), *mentions)
    assert site.requests == []
    assert not crawl.out.exists()


def test_an_invalid_header_is_refused_without_showing_its_value(serve, crawl):
    result = crawl(serve(library(1)).url(), headers={"X-Api-Key": ["opensesame"]})

    assert_refused(result, "headers")
    assert "opensesame" not in result.output


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        (["crawl"], "url"),
        (["crawl", "http://["], "http://["),
        (["crawl", "--max-tme", "5"], "max-time"),
        (["crawl", "--config", "missing.toml"], "missing.toml"),
        (["crawl", "--config", "broken.json"], "broken.json"),
        (["explain", "no-crawl-here", "http://localhost/"], "no-crawl-here"),
        (["export", "no-crawl-here", "--formats", "csv"], "no-crawl-here"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_command_that_cannot_start_says_why(crawl, arguments, mention):
    (crawl.folder / "broken.json").write_text('{"urls": ')

    assert_refused(crawl.command(*arguments), mention)


def test_out_may_not_be_a_file(serve, crawl):
    (crawl.folder / "notes.txt").write_text("Mine.")

    assert_refused(crawl(serve(library(1)).url(), out="notes.txt"), "notes.txt")
