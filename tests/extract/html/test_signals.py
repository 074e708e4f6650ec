"""What pages say to crawlers, and when two pages are the same."""

import pytest
from support.applications import article, document, link, words

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.signals import with_headers
from crawlerproj.records import Signals

URL = "https://example.com/a/page"


def read(html, url=URL, **recipe):
    return read_page(html.encode(), url, "utf-8", ExtractOptions(**recipe))


def test_the_canonical_link_and_the_directives_for_us_are_read():
    head = """<link rel="Canonical" href="../b?x=1#top"><link rel="canonical" href="/second">
        <meta name="ROBOTS" content="NoIndex,follow, max-snippet:50">
        <meta name="otherbot" content="nofollow"><meta name="crawlerproj" content="noarchive">"""

    signals = read(article(1, head=head)).signals

    assert signals.canonical == "https://example.com/b?x=1"
    assert signals.robots == ["noindex", "follow", "max-snippet:50", "noarchive"]


@pytest.mark.parametrize(
    ("lines", "robots"),
    [
        (["none"], ["none"]),
        (["noindex nofollow"], ["noindex", "nofollow"]),
        (["otherbot: noindex, nofollow", "noarchive"], ["noarchive"]),
        (["otherbot: nofollow, crawlerproj: noindex"], ["noindex"]),
        (["unavailable_after: 2030-01-01, noindex"], ["unavailable_after: 2030-01-01", "noindex"]),
    ],
)
def test_a_robots_header_applies_unless_it_names_another_crawler(lines, robots):
    assert with_headers(Signals(), {"X-Robots-Tag": lines}, URL).robots == robots


def test_a_link_header_names_the_canonical_page():
    line = '</api/7>; rel="alternate", </real>; rel="canonical"'

    assert with_headers(Signals(), {"Link": [line]}, URL).canonical == "https://example.com/real"


def test_a_url_is_nofollow_only_if_every_link_to_it_is():
    links = link("/a", rel="nofollow") + link("/b", rel="nofollow") + link("/b#part")

    assert read(article(1, links)).signals.nofollow == ["https://example.com/a"]


def test_a_permalink_repeats_its_number_in_its_fragment():
    links = link("/t?p=71#p71") + link("/t?page=2#p71") + link("/t?id=7#top")

    assert read(article(1, links)).signals.permalinks == ["https://example.com/t?p=71"]


BODY = f"<h1>Lamp</h1><p>{words(1)}</p>"
FRAMES = {
    "clock": "<main>" + BODY + "</main><footer>It is 12:0{0}</footer>",
    "bare clock": "<div>" + BODY + "</div><div><p>Served at 12:00:0{0} UTC</p></div>",
    "token": "<main>" + BODY + '<a href="/next?token={0}">Next</a></main>',
    "trail": "<main>" + BODY + '</main><aside><a href="/{0}"><img src="/{0}.jpg">{0}</a></aside>',
}
CONTENTS = {
    "figure": "<main>" + BODY + "<p>Size {0}</p></main>",
    "last line": "<main>" + BODY + "<p>Generated at 12:0{0}</p></main>",
    "picture": "<main>" + BODY + '</main><div><a href="/{0}.jpg"><img src="/s{0}.jpg"></a></div>',
    "player": "<main>" + BODY + '<iframe src="https://video.example/{0}"></iframe></main>',
    "paste": "<main>" + BODY + "<textarea>{0}</textarea></main>",
}


def is_same(template, **recipe):
    one, other = (read(f"<title>Lamp</title>{template.format(n)}", **recipe) for n in (1, 2))
    return one.fingerprint == other.fingerprint


@pytest.mark.parametrize("recipe", [{}, {"full": True}, {"select": ["h1"]}], ids=str)
def test_pages_are_the_same_whatever_their_frames_hold_but_not_their_content(recipe):
    assert [name for name in FRAMES if not is_same(FRAMES[name], **recipe)] == []
    assert [name for name in CONTENTS if is_same(CONTENTS[name], **recipe)] == []


def test_pages_that_differ_in_a_selected_value_are_not_the_same():
    assert not is_same(FRAMES["clock"], extract={"time": "footer"})
    assert not is_same(FRAMES["clock"], select=["footer"])


def test_where_no_content_is_found_the_whole_text_counts():
    assert not is_same(document("Lamp", "", frame="Stand {0}"))
