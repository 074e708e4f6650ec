"""The two options that the service sets on its crawls, as anyone else can use them."""

import pytest
from support import library, page, status

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options


def test_limit_can_count_failures_too(crawl, serve):
    site = serve(library(9) | {"/books/1": status(404), "/books/2": status(404)})

    result = crawl(site.url(), limit=5, limit_counts="processed")

    assert (len(site.fetched), len(result.records)) == (5, 3)


def test_linear_regex_matches_where_backtracking_would_never_end(crawl, serve):
    site = serve({"/": page("Home", "/" + "a" * 64 + "!", "/aaa"), "/aaa": page("A")})

    assert crawl(site.url(), delimiter="/(a+)+$", linear_regex=True).paths == ["/", "/aaa"]


@pytest.mark.parametrize("rule", [{"target": r"(a)\1"}, {"exclude": ["re:a(?!b)"]}], ids=str)
def test_linear_regex_refuses_what_needs_backtracking(rule):
    options = {"urls": "https://example.com/", **rule}
    load_options(options)

    with pytest.raises(UsageError, match="RE2"):
        load_options(options | {"linear_regex": True})
