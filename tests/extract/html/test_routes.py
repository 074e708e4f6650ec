"""Fragments that name the pages of an app."""

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.urls import PageKeys

APP = "https://example.com/app/"
HTML = b"""<main><p>Read <a href="#/guide">the guide</a>, <a href="#!faq">the answers</a>,
<a href="#options">the options</a> or go <a href="#/">home</a>.</p></main>"""


def test_routes_are_pages_only_on_a_rendered_page():
    assert list(read_page(HTML, APP, None, None, rendered=True).links) == [
        APP + "#/guide",
        APP + "#!faq",
        APP,
    ]
    assert read_page(HTML, APP, None, None).links == {}


def test_a_link_within_a_route_stays_on_that_route():
    markdown = read_page(HTML, APP + "#/api", None, ExtractOptions(), rendered=True).fields[
        "markdown"
    ]

    assert f"[the options]({APP}#/api)" in markdown


def test_a_route_makes_another_page_and_tracking_does_not():
    keys = PageKeys()

    assert keys(APP + "?utm_source=x#/a") == keys(APP + "#/a") != keys(APP + "#/b")
