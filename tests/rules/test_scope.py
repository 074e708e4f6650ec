"""Which links enter a crawl, and how many under one prefix."""

import pytest

from crawlerproj.records import Reason, skipped
from crawlerproj.rules.globs import PathPattern
from crawlerproj.rules.prefix_budget import PrefixBudget, default_budget
from crawlerproj.rules.scope import DomainPattern, Scope

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("regex", "url", "matches"),
    [
        (r"example\.com", "https://example.com/", True),
        (r"example\.com", "http://www.example.com:8080/a", True),
        (r"example\.com", "https://notexample.com/", False),
        (r"example\.com", "https://example.com.evil.test/", False),
        (r"example\.com", "https://other.test/?u=example.com", False),
        (r"example\.co", "https://example.com/", False),
        (r"example\.(co|com)", "https://example.com/", True),
        (r"(?i)EXAMPLE\.(co|com)", "https://example.com/", True),
        (r"^example\.com$", "https://example.com/a", True),
        (r"https://example\.com", "http://example.com/", False),
        (r"https://example\.com/docs", "https://example.com/docs/a", True),
        (r"https://example\.com/docs", "https://example.com/blog", False),
        (r"\[::1\]", "http://[::1]:8000/", True),
    ],
)
def test_domain_matches_from_a_label_to_the_end_of_the_host(regex, url, matches):
    assert DomainPattern(regex).matches(url) is matches


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("/blog/*", ["/blog", "/blog/", "/blog/a/b", "/blog?page=2"], ["/blogs", "/a/blog/b"]),
        ("blog/*", ["/blog/a"], ["/a/blog/b"]),
        ("*.pdf", ["/a/b.pdf", "/b.pdf?v=1"], ["/a?file=b.pdf", "/apdf"]),
        ("/find?q=*", ["/find?q=a"], ["/findxq=a", "/find"]),
        ("*sort=*", ["/a?b=1&sort=up"], ["/sort"]),
        ("/café/*", ["/caf%C3%A9/a", "/caf%c3%a9/a"], ["/cafe/a"]),
        ("/[a]", ["/[a]"], ["/a"]),
        (r"re:page=\d+$", ["/a?page=2"], ["/a?page=b"]),
        ("re:café", ["/caf%C3%A9"], ["/cafe"]),
    ],
)
def test_a_path_pattern_matches_only_what_it_names(pattern, inside, outside):
    assert list(filter(PathPattern(pattern).matches, inside + outside)) == inside


def test_the_default_site_is_the_seeds_exact_host_on_either_scheme():
    scope = Scope([f"{SITE}/docs/"])
    assert scope.refusal("http://example.com/blog", 1) is None
    assert scope.refusal("https://www.example.com/", 1) == skipped(Reason.DOMAIN)
    assert scope.refusal("https://example.com:8443/", 1) == skipped(Reason.DOMAIN)


@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("https://other.test/old", skipped(Reason.DOMAIN)),
        (f"{SITE}/fr/old", skipped(Reason.DELIMITER)),
        (f"{SITE}/en/docs/old", skipped(Reason.EXCLUDE, "*/old")),
        (f"{SITE}/en/blog", skipped(Reason.INCLUDE)),
        (f"{SITE}/en/docs/a", skipped(Reason.DEPTH)),
    ],
)
def test_the_first_rule_to_refuse_gives_the_reason_and_seeds_pass_them_all(url, refusal):
    scope = Scope([f"{SITE}/"], delimiter="/en/", include=["*/docs/*"], exclude=["*/old"], depth=1)
    assert scope.refusal(url, 2) == refusal
    assert scope.refusal(url, 0) is None


def test_where_a_seed_redirects_joins_the_site_unless_domain_is_given():
    moved = "https://example.org/"
    default, given = Scope([f"{SITE}/"]), Scope([f"{SITE}/"], domain=r"example\.com")
    assert [default.adopt(moved), default.adopt(moved), given.adopt(moved)] == [True, False, False]
    assert default.refusal(moved, 1) is None
    assert given.refusal(moved, 1) == skipped(Reason.DOMAIN)


def test_target_decides_what_is_collected_and_not_what_is_followed():
    scope = Scope([f"{SITE}/"], target=r"item-\d")
    assert scope.refusal(f"{SITE}/list", 1) is None
    assert not scope.collects(f"{SITE}/list")
    assert scope.collects(f"{SITE}/item-1")


def test_each_origin_and_first_segment_has_its_own_budget():
    budget = PrefixBudget(1)
    urls = [f"{SITE}/a/1", f"{SITE}/b/1", "https://example.org/a/1", f"{SITE}/a?page=2"]
    refusal = skipped(Reason.PREFIX_BUDGET, f"{SITE}/a*")
    assert [budget.spend(url) for url in urls] == [None, None, None, refusal]


def test_the_longest_named_prefix_sets_the_budget():
    budget = PrefixBudget(None, {"/a/": 1, "/a/b/": 2})
    paths = ["/a/b/1", "/a/b/2", "/a/b/3", "/a/1", "/a/2", "/c/1"]
    assert [path for path in paths if budget.spend(SITE + path)] == ["/a/b/3", "/a/2"]


def test_the_default_budget_leaves_room_for_the_limit():
    assert [default_budget(limit) for limit in (None, 10, 200_000)] == [250_000, 250_000, 400_000]
