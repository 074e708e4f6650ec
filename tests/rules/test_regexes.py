"""The user's regexes mean what they mean to `re`, and can't run for ever."""

import re

import pytest

from crawlerproj.rules.regex_cost import longest_quick_text
from crawlerproj.rules.regexes import SlowRegex, compiled
from crawlerproj.rules.scope import Scope

ENDLESS = r"(\w|\w\w|-)+!$"
SLUG = "long-winded-" * 30
TEXTS = [
    "/a{e}",
    "/a",
    "/b",
    "/aa",
    "/a]",
    "/:]",
    "/हिंदी/",
    "/cafe\u0301",
    "/½‿_",
    "/É-1",
    "/a{1, 2}",
]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "source",
    r"""/a{e} /a{e<=1} /a{2} /a{,2}$ /a{} /[[:alpha:]] ^/\w+/?$ \W+$ [\W\d]+$ [^\W_]+ [\w-]+$ e\b
    e\B \w\b (?a)\w+ (?a)[\W]+ (?a)\b. (?i)é (?<!/)(a)\1? []a]+ [^]a]+ \\w \N{DIGIT\ ONE} a++ [\b]
    (?x)a{1,\ 2} (?#[)\w+]? (?P<n>a)(?P=n)""".replace("\\ ", "\0").split(),
)
def test_a_regex_finds_what_re_finds(source, monkeypatch):
    monkeypatch.setattr("crawlerproj.rules.regex_cost._MOST_STEPS", 0)  # So each match is timed.
    source = source.replace("\0", " ")
    for text in TEXTS:
        ours, theirs = compiled(source).search(text), re.search(source, text)

        assert (ours and ours.span()) == (theirs and theirs.span()), text


@pytest.mark.parametrize("option", ["domain", "delimiter", "target", "include", "exclude"])
def test_each_rule_gives_up_with_an_error_that_names_its_regex(option, monkeypatch):
    monkeypatch.setattr("crawlerproj.rules.regexes._MOST_SAVED", 0.05)
    url = f"https://{SLUG}x/{SLUG}!x"
    regex = ENDLESS.replace("!", "[!?]")
    scope = Scope([url], **{option: [f"re:{regex}"] if "clude" in option else regex})

    with pytest.raises(SlowRegex, match=re.escape(f"'{regex}'")):
        scope.refusal(url, 1) or scope.collects(url)


def test_many_slow_matches_run_out_too(monkeypatch):
    monkeypatch.setattr("crawlerproj.rules.regexes._MOST_SAVED", 0.2)
    monkeypatch.setattr("crawlerproj.rules.regexes._EARNED_A_MATCH", 1e-6)
    pattern = compiled(ENDLESS)

    with pytest.raises(SlowRegex):
        any(pattern.search("a" * 14 + "!x") for _ in range(100_000))


@pytest.mark.parametrize(
    "source",
    [r"(a+)+$", r"(a|a){50}b", r"(?x)(a+) +$", r"(a*)\1b", ".*a" * 9, "a?" * 30, "(a|a)" * 30],
)
def test_a_regex_that_may_be_slow_is_timed_even_on_a_short_url(source):
    assert longest_quick_text(source) < 10


def test_a_plain_regex_needs_no_clock():
    assert longest_quick_text(r"^/(?:en|de)/[*+(]\(\w+\)+$") > 100


def test_a_glob_with_many_stars_is_answered():
    scope = Scope(["https://a.test/"], include=["/" + "*a" * 30 + "*b"])

    assert scope.refusal("https://a.test/" + "a" * 500, 1)
