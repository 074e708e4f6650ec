import subprocess
import sys

import pytest

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.data.article import iso_date

PROSE = "<p>Rye needs a sour dough, and a day of rest before it is cut.</p>" * 10


def field(kind, page, path="/rye"):
    options = ExtractOptions(data=(kind,))
    return read_page(page.encode(), f"https://site.test{path}", "utf-8", options).fields[kind]


def linked(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_an_article_is_read_from_its_markup():
    graph = """{"@graph": [{"@type": "BlogPosting", "author": [{"@id": "#a"}, "By Bo Li"],
        "datePublished": "2024-03-05T10:00:00Z", "dateModified": "2024-04-01"},
        {"@id": "#a", "name": "Ann Lee"}]}"""
    assert field("article", linked(graph) + PROSE) == {
        "authors": ["Ann Lee", "Bo Li"],
        "published": "2024-03-05T10:00:00+00:00",
        "modified": "2024-04-01",
    }


def test_an_article_is_read_from_its_byline():
    page = f'<h1>Rye</h1><p><a rel="author" href="/ann">Ann Lee</a> March 5th, 2024</p>{PROSE}'
    assert field("article", page) == {
        "authors": ["Ann Lee"],
        "published": "2024-03-05",
        "modified": None,
    }


TEASER = f'<article><h2><a href="/a">Rye</a></h2><time>2024-03-05</time>{PROSE}</article>'
DATED = '<meta property="article:published_time" content="2024-03-05">'


@pytest.mark.parametrize(
    "page",
    [
        f"<h1>About us</h1>{PROSE}",
        f'<meta property="og:type" content="article"><article><h1>About</h1>{PROSE}</article>',
        f'<meta property="og:type" content="article"><h1>Blog</h1>{TEASER * 3}',
        DATED + linked('{"@type": "DiscussionForumPosting"}') + PROSE,
        DATED + linked('{"@type": "Product"}') + PROSE,
    ],
)
def test_other_pages_are_no_article(page):
    assert field("article", page) is None


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2024-03-05 10:00:00 +0100", "2024-03-05T10:00:00+01:00"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05T10:00:00+00:00"),
        ("am 5.3.2024", "2024-03-05"),
        ("5 Mar. 2024", "2024-03-05"),
        ("03/05/2024", None),
        ("2024-13-45", None),
        ("0001-01-01T00:00:00Z", None),
    ],
)
def test_dates_are_iso_8601_or_nothing(text, date):
    assert iso_date(text) == date


def test_schema_has_each_syntax():
    page = linked('{"@type": "Event"}') + (
        '<meta property="og:image" content="/a"><meta property="og:image" content="/b">'
        '<p itemscope itemtype="https://schema.org/Person"><b itemprop="name">Ann</b></p>'
    )
    person = {"type": "https://schema.org/Person", "id": None, "properties": {"name": ["Ann"]}}
    assert field("schema", page) == {
        "json_ld": [{"@type": "Event"}],
        "microdata": [person],
        "open_graph": {"og:image": ["/a", "/b"]},
    }
    assert field("schema", PROSE) is None


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('{"a": [1, 2,], "b": "x,]",}', [{"a": [1, 2], "b": "x,]"}]),
        ('//<![CDATA[\n{"a": "http://b" /* c */}\n//]]>', [{"a": "http://b"}]),
        ('{"a": "b\nc"};', [{"a": "b\nc"}]),
        ('{"a": 1} {"b": 2}', [{"a": 1}, {"b": 2}]),
        ('{"a": "Ann\\\'s"}', [{"a": "Ann's"}]),
        ('{\n"a": "a 24" screen",\n"b": 1}', [{"a": 'a 24" screen', "b": 1}]),
        ("{&quot;a&quot;: 1}", [{"a": 1}]),
        ('{"a": "\\ud800"}', None),
        ("[" * 300 + "]" * 300, None),
        ("[" * 5000, None),
    ],
)
def test_broken_json_ld_is_repaired_or_left_out(text, values):
    assert (field("schema", linked(text) + PROSE) or {}).get("json_ld") == values


def test_the_price_parser_is_not_loaded_with_the_page_reader():
    code = "import sys, crawlerproj.extract.html.page; sys.exit('price_parser' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
