"""Reading robots.txt."""

import pytest

from crawlerproj.rules.robots import MAX_BYTES, Robots, forbids_everything

SITE = "https://example.com"


def forbidden(body, paths=("/a", "/b", "/c")):
    robots = Robots(body.encode() if isinstance(body, str) else body)
    return [path for path in paths if not robots.allows(SITE + path)]


@pytest.mark.parametrize("body", [b"", b"<html>Not found</html>", b"Disallow: /", b"\xff\x00\xfe"])
def test_a_file_with_no_group_allows_everything(body):
    assert forbidden(body) == []


@pytest.mark.parametrize(
    "name", ["crawlerproj", "CrawlerProj", "crawlerproj/1.0", "crawlerproj*", "crawlerproj # us"]
)
def test_our_own_group_replaces_the_general_one(name):
    assert forbidden(f"User-agent: *\nDisallow: /a\nUser-agent: {name}\nDisallow: /b") == ["/b"]


@pytest.mark.parametrize(
    "name", ["crawler", "c", "crawler*", "*bot", "crawlerproj-news", "crawlerproj2", "爬虫", ""]
)
def test_a_group_for_another_agent_is_not_ours(name):
    assert forbidden(f"User-agent: *\nDisallow: /a\nUser-agent: {name}\nDisallow: /b") == ["/a"]


def test_all_groups_that_name_us_are_merged():
    body = (
        "User-agent: crawlerproj/1.0\nUser-agent: other\nDisallow: /a\n"
        "User-agent: other\nDisallow: /b\n"
        "User-agent: other\nUser-agent: crawlerproj\nDisallow: /c\n"
    )
    assert forbidden(body) == ["/a", "/c"]


def test_the_longest_rule_wins_and_allow_wins_a_tie():
    body = "User-agent: *\nDisallow: /a\nAllow: /a/open\nDisallow: /b\nAllow: /b"
    assert forbidden(body, ["/a/shut", "/a/open", "/b"]) == ["/a/shut"]


def test_rules_have_wildcards_and_see_through_escapes():
    body = "User-agent: *\nDisallow: /*.pdf$\nDisallow: /*?sort=\nDisallow: /café"
    shut = ["/a/b.pdf", "/a?sort=up", "/caf%C3%A9"]
    assert forbidden(body, [*shut, "/b.pdf.html", "/a?page=2"]) == shut


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf", b"\xef\xbb"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_byte_order_marks_and_line_ends_make_no_difference(mark, end):
    assert forbidden(mark + end.join([b"User-agent: *", b"# caf\xe9", b"Disallow: /a"])) == ["/a"]


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_an_oversized_file_is_read_up_to_its_last_whole_rule(end):
    start, kept = f"User-agent: *{end}Disallow: /a{end}", f"{end}Disallow: /"
    assert forbidden(start.ljust(MAX_BYTES - len(kept), "#") + kept + "cut") == ["/a"]


@pytest.mark.parametrize(("value", "seconds"), [("2.5", 2.5), ("soon", 0), ("-1", 0), ("inf", 0)])
def test_crawl_delay_comes_from_our_group(value, seconds):
    body = f"User-agent: *\nCrawl-delay: {value}\n\nUser-agent: crawler\nCrawl-delay: 60"
    assert Robots(body.encode()).crawl_delay == seconds


def test_only_a_failing_or_overloaded_server_forbids_everything():
    assert list(filter(forbids_everything, [200, 401, 403, 404, 429, 500, 503])) == [429, 500, 503]
