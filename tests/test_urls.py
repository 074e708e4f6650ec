"""Resolving links, page keys and natural order."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerproj.urls import Base, PageKeys, hostname_of, natural_key, origin_of, split, web_url

SITE = "https://example.com"
key = PageKeys()

words = st.text("abcXYZ019-_~", min_size=1, max_size=8)
queries = st.dictionaries(words.map("p{}".format), words, min_size=1, max_size=5).map(
    lambda pairs: [f"{name}={value}" for name, value in pairs.items()]
)
awkward = st.text(st.sampled_from("%/?&=;#.+ 2eEF4a[é") | st.characters(codec="utf-8"))


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("next", f"{SITE}/docs/next"),
        ("../../up", f"{SITE}/up"),
        ("?page=2", f"{SITE}/docs/intro?page=2"),
        ("next#part", f"{SITE}/docs/next"),
        (" \n/a\tb ", f"{SITE}/ab"),
        ("\\a\\b", f"{SITE}/a/b"),
        ("/a b/é", f"{SITE}/a%20b/%C3%A9"),
        ("//EXAMPLE.org:443", "https://example.org/"),
        ("//bücher.example/", "https://xn--bcher-kva.example/"),
        ("//user:secret@example.org/@me", "https://example.org/@me"),
    ],
)
def test_a_link_resolves_as_in_a_browser_less_fragment_and_login(href, expected):
    assert Base(f"{SITE}/docs/intro").resolve(href) == expected


@pytest.mark.parametrize(
    "href",
    ["mailto:a@example.com", "javascript:go()", "file:///a", "http://[", "//a:99999", "/\udc80"],
)
def test_what_is_no_web_url_resolves_to_nothing(href):
    assert Base(SITE).resolve(href) is None
    assert web_url(href) is None


@pytest.mark.parametrize(
    ("encoding", "text", "sent"),
    [
        ("windows-1252", "é", "%E9"),
        ("windows-1252", "ж", "%26%231078%3B"),
        ("windows-874", "ก", "%A1"),
        ("Shift_JIS", "①", "%87@"),
        ("UTF-16LE", "é", "%C3%A9"),
    ],
)
def test_a_query_is_sent_in_its_pages_encoding_and_a_path_in_utf8(encoding, text, sent):
    assert Base(SITE, encoding).resolve(f"/é?q={text}#top") == f"{SITE}/%C3%A9?q={sent}"


@given(awkward)
def test_resolving_a_resolved_url_changes_nothing(href):
    url = Base(SITE).resolve(href) or f"{SITE}/"
    assert web_url(url) == url


def test_a_url_splits_into_its_parts():
    assert split("http://[::1]:81/a/b?c=/d") == ("http", "[::1]:81", "/a/b?c=/d")
    assert [hostname_of(host) for host in ("[::1]:81", "a:81", "a")] == ["::1", "a", "a"]
    assert origin_of("http://a/b/c") == "http://a"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/a?"),
        ("/a", "/a?UTM_Source=x&gclid=1&fbclid=2"),
        ("/a?b=1", "/a?PHPSESSID=9&b=1"),
        ("/a?b=1", "/a;jsessionid=9F?b=1"),
        ("/a", "/a?sid=" + "0f" * 16),
        ("/caf%C3%A9", "/caf%c3%a9"),
        ("/a?b[]=1", "/a?b%5B%5D=1"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert key(SITE + one) == key(SITE + other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/A"),
        ("/a", "/a/"),
        ("/", "/index.html"),
        ("/?a", "/?a="),
        ("/a/b", "/a%2Fb"),
        ("/?a=1&b=2", "/?a=1%26b=2"),
        ("/?a=1&a=2", "/?a=2&a=1"),
        ("/?sid=1", "/?sid=2"),
        ("/", "/?not_utm_source=1"),
    ],
)
def test_urls_that_may_be_different_pages_keep_different_keys(one, other):
    assert key(SITE + one) != key(SITE + other)


def test_ignored_parameters_are_globs_with_literal_brackets():
    keys = PageKeys(["sort*", "filter[size]"])
    assert keys(f"{SITE}/?sort_by=a&filter[size]=9&filters=1") == f"{SITE}/?filters=1"


@given(awkward)
def test_a_key_is_its_own_key(text):
    once = key(web_url(f"{SITE}/{text}"))
    assert key(once) == once


@given(queries, words, st.data())
def test_order_and_tracking_parameters_never_change_a_key(query, tag, data):
    shuffled = data.draw(st.permutations([*query, f"utm_{tag}={tag}"]))
    assert key(f"{SITE}/?{'&'.join(shuffled)}") == key(f"{SITE}/?{'&'.join(query)}")


@given(queries)
def test_every_ordinary_parameter_counts(query):
    assert key(f"{SITE}/?{'&'.join(query)}") != key(f"{SITE}/?{'&'.join(query[1:])}")


@given(words)
def test_escaping_an_unreserved_character_never_changes_a_key(word):
    escaped = "".join(f"%{byte:02x}" for byte in word.encode())
    assert key(f"{SITE}/{escaped}?q={escaped}") == key(f"{SITE}/{word}?q={word}")


@given(st.lists(st.tuples(st.integers(0, 10**30), st.integers(0, 200))))
def test_numbers_in_urls_sort_by_value(pairs):
    url = f"{SITE}/part-%d/item-%d"
    urls = [url % pair for pair in pairs]
    assert sorted(urls, key=natural_key) == [url % pair for pair in sorted(pairs)]


@given(st.lists(words))
def test_sqlite_agrees_with_python_on_natural_order(paths):
    keys = [natural_key(f"{SITE}/{path}") for path in paths]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE keys (key TEXT)")
        database.executemany("INSERT INTO keys VALUES (?)", zip(keys))
        assert [k for (k,) in database.execute("SELECT key FROM keys ORDER BY 1")] == sorted(keys)
