"""The ways to a page other than a plain link, and the markup that only looks like one."""

import html

import pytest

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.signals import with_header_links

SITE = "https://example.com"


def read(markup, rendered=False):
    return read_page(markup.encode(), f"{SITE}/", "utf-8", ExtractOptions(), rendered)


def paths(urls):
    return [url.removeprefix(SITE) for url in urls]


def button(script):
    return f'<button onclick="{html.escape(script)}">Go</button>'


@pytest.mark.parametrize(
    "script",
    [
        "location='/a'",
        ' window.location.href = "/a" ; ',
        "JavaScript: document.location='a';return false;",
        "window.top.location.assign( `/a` )",
        "self.location.replace('/a#part')\n return !1",
        "event.stopPropagation(); parent.location.href=('/a')",
        "window.open('/a', '_self')",
        r"location.href='\/\u0061'",
    ],
)
def test_an_onclick_that_only_sets_the_location_is_a_link(script):
    assert read(button(script)).links == {f"{SITE}/a": "Go"}


@pytest.mark.parametrize(
    "script",
    [
        "if (confirm('Sure?')) location.href='/a'",
        "confirm('Sure?') && (location='/a')",
        "save(); location='/a'",
        "location='/a'; save()",
        "location='/a'; return confirm('Sure?')",
        "return false; location='/a'",
        "location='/a?id=' + this.id",
        "location='/a'\n + '/b'",
        "location=`/a/${id}`",
        "location=='/a'",
        "map.location='/a'",
        "location.hash='/a'",
        "// location='/a'",
        "location='mailto:a@example.com'",
        "location='#top'",
    ],
)
def test_any_other_onclick_is_none(script):
    assert read(button(script)).links == {}


def test_clicks_keep_their_order_and_labels_and_leave_the_content_alone():
    parsed = read(
        """<table><tr onclick="location='/row'"><td>Oak</td><td>12</td></tr></table>
        <a href="javascript:;" onclick="location='/a'">Prices</a><a href="/plain">Plain</a>
        <input type="button" value="Log out" onclick="location='/bye'">
        <img alt="Map" onclick="location='/map'"><button disabled onclick="location='/off'">"""
    )

    assert paths(parsed.links) == ["/row", "/a", "/plain", "/bye", "/map"]
    assert list(parsed.links.values()) == ["Oak 12", "Prices", "Plain", "Log out", "Map"]
    assert "/row" not in parsed.fields["markdown"]


@pytest.mark.parametrize("rendered", [False, True])
def test_a_hidden_click_is_a_hidden_link(rendered):
    parsed = read(
        """<p>Text</p><div style="display:none" onclick="location='/own'">x</div><p>Text</p>
        <p hidden><span onclick="location='/inside'">x</span></p><p>Text</p>
        <a hidden href="#" onclick="location='/anchor'">x</a><p onclick="location='/shown'">x</p>
        <nav><div hidden onclick="location='/menu'">x</div></nav>""",
        rendered,
    )

    assert sorted(paths(parsed.hidden)) == ["/anchor", "/inside", "/own"]


def test_every_kind_of_link_has_its_say_on_nofollow():
    parsed = read(
        """<link rel="next nofollow" href="/marked"><link rel="next" href="/next">
        <a href="#" rel="nofollow" onclick="location='/click'">x</a>
        <a rel="nofollow" href="/next">x</a><template><a href="/click">x</a></template>
        <a rel="nofollow" href="/row">x</a><p onclick="location='/row'">x</p>"""
    )

    assert paths(parsed.signals.nofollow) == ["/click", "/marked"]


def test_of_the_heads_links_only_the_next_page_is_followed():
    parsed = read(
        """<link rel="prefetch NEXT" href="/2"><link rel="next" href=""><link rel="icon" href="/i">
        <link rel="next" href="/3"><a href="/a">A</a><a href="/3">Three</a>"""
    )

    assert parsed.links == {f"{SITE}/a": "A", f"{SITE}/3": "Three", f"{SITE}/2": ""}


def test_a_template_says_nothing_unless_it_is_a_shadow_root():
    parsed = read(
        f"""<template><base href="/other/"><a href="/a">x</a><iframe src="/b"></iframe>
        <link rel="next" href="/c"><link rel="canonical" href="/d">{button("location='/e'")}
        <meta name="robots" content="nofollow">
        <p><template shadowrootmode="open"><a href="/f">x</a></template></p></template>
        <div><template shadowrootmode="open"><a href="shown">x</a>
        <template><a href="/g">x</a></template></template></div>"""
    )

    assert paths(parsed.links) == ["/shown"]
    assert (parsed.signals.canonical, parsed.signals.robots) == (None, [])


@pytest.mark.parametrize("directive", ['v-if="open"', "v-else", "#footer", 'x-if="open"'])
def test_a_template_that_a_framework_shows_in_place_has_links(directive):
    inner = '<a href="/shown" rel="nofollow">x</a><template><a href="/inert">x</a></template>'

    parsed = read(f"<template {directive}>{inner}</template>")

    assert paths(parsed.links) == paths(parsed.signals.nofollow) == ["/shown"]


@pytest.mark.parametrize(
    ("name", "line", "linked"),
    [
        ("Link", '</1>; rel="prev", </2?a=1,2>; title="a, <b>"; REL="last Next"', ["/2?a=1,2"]),
        ("Link", "</2>;rel=next,</s.css>;rel=preload", ["/2"]),
        ("Link", '</1>; title="; rel=next"; rel=prev, </2>; rel=next-archive', []),
        ("Refresh", "5; url=/new?a=1&copy=2", ["/new?a=1&copy=2"]),
        ("Refresh", "2.5,URL='caf\xc3\xa9'", ["/caf%C3%A9"]),
        ("Refresh", "30", []),
        ("Refresh", "30; url=/", []),
        ("Refresh", "soon; url=/new", []),
    ],
)
def test_headers_name_links(name, line, linked):
    assert paths(with_header_links(read("<p>Text"), {name: [line]}, f"{SITE}/").links) == linked


def test_a_headers_link_is_weighed_with_the_pages_own():
    parsed = read('<a rel="nofollow" href="/a">A</a><a hidden href="/b">B</a><a href="/c">C</a>')
    lines = ["</a>; rel=next, </b>; rel=next", *(f'</{it}>; rel="next nofollow"' for it in "cd")]

    parsed = with_header_links(parsed, {"Link": lines}, f"{SITE}/")

    assert (parsed.hidden, paths(parsed.signals.nofollow)) == (set(), ["/d"])
    assert list(parsed.links.values()) == ["A", "B", "C", ""]
