"""Flags, the closing summary, verdicts and exit statuses."""

import pytest
from support import library, page, status


def test_flags_and_their_aliases_win_over_a_toml_config(serve, crawl):
    site = serve(library(5))
    config = f'start_urls = ["{site.url()}"]\nmax_pages = 1\nexclude = ["/books/1"]\n'
    (crawl.folder / "crawl.toml").write_text(config)

    result = crawl.command(
        "crawl", "--config", "crawl.toml", "-l", 3, "-o", "out", "--max-depth", 1, "--render=never"
    )

    assert result.paths == ["/", "/books/2", "/books/3"]


def test_the_summary_says_in_plain_lines_what_was_collected_left_out_and_written(serve, crawl):
    site = serve(library(38) | {"/books/1": status(404)})

    result = crawl(site.url(), exclude=["/books/2"], strict=True)

    assert (result.exit, result.verdict) == (0, "complete")
    for expected in ("37", "complete", "exclude", str(crawl.out.name), "context.md"):
        assert expected in result.output.lower()
    assert "\x1b" not in result.output


def test_lost_pages_win_over_a_limit_and_fail_only_a_strict_crawl(serve, crawl):
    site = serve(library(9) | {"/books/1": status(500)})

    lenient = crawl(site.url(), retries=0, limit=3, out="lenient")
    strict = crawl(site.url(), retries=0, limit=3, strict=True)

    assert (lenient.exit, lenient.verdict) == (0, "incomplete")
    assert (strict.exit, strict.verdict, len(strict.records)) == (3, "incomplete", 3)


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"target": "/products/"}, "target"),
        ({"target": "/books/", "delimiter": "/shelves/"}, "delimiter"),
    ],
)
def test_a_crawl_that_collects_nothing_names_the_rule(serve, crawl, options, rule):
    result = crawl(serve(library(2)).url(), **options)

    assert (result.exit, result.verdict) == (1, "failed")
    assert rule in result.output


def test_a_dead_seed_gets_one_message(serve, crawl):
    site = serve({"/": page("Home")})

    result = crawl(site.url("/mistyped"))

    assert (result.exit, result.verdict) == (1, "failed")
    assert "404" in result.output
    assert "Traceback" not in result.output
