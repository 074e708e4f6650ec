"""Diffs, files with numbered lines, and the frame that applications put around them."""

import pytest

from crawlerproj.extract import ExtractOptions, read_page

STORY = "<p>The dough rests overnight in a cold room, and is baked before the shop opens.</p>"
CHANGE = " flour\n-salt *1*\n+salt *2*"


def content(body):
    page = f"<!doctype html><body>{body}".encode()
    return read_page(page, "https://example.test/", "utf-8", ExtractOptions()).fields["markdown"]


@pytest.mark.parametrize(
    "wrapper", ['<table class="diff"><tr><td>{}</table>', '<div class="patch">{}</div>']
)
def test_a_diff_with_a_block_for_each_line_is_fenced(wrapper):
    lines = (
        '<div>--- <a href="/a">a/rye</a><br>+++ b/rye</div>\n<div>@@ -1,2 +1,2 @@</div>\n'
        "<div>&nbsp;flour</div><div>-salt *1*</div><div>+salt <span>*2*</span></div>"
    )
    expected = f"```diff\n--- a/rye\n+++ b/rye\n@@ -1,2 +1,2 @@\n{CHANGE}\n```"
    assert content(wrapper.format(lines)) == expected


@pytest.mark.parametrize(
    "rows",
    [
        "<tr><th>1<th>1<td>flour<tbody class=rem><tr><th>2<th><td>salt *1*"
        "<tbody class=add><tr><th><th>2<td>salt *2*",
        "<tr><td class=lineno>1<td>flour<td class=lineno>1<td>flour"
        "<tr><td class=lineno>2<td>salt *1*<td class=lineno>2<td>salt *2*",
        "<tr><td class=num>1<td> flour<tr><td class=num>2<td class=del>-salt *1*"
        "<tr><td class=num>2<td class=add>+salt *2*",
        "<tr><td class=diffln><pre>1\n2\n\n</pre><td class=diffsep><pre> \n-\n+\n</pre>"
        "<td><pre>flour\n<del>salt *1*</del>\n<ins>salt *2*</ins>\n</pre>",
    ],
)
def test_a_diff_in_columns_is_fenced_in_unified_form(rows):
    assert content(f'<table class="diff">{rows}</table>') == f"```diff\n{CHANGE}\n```"


def test_a_table_that_compares_things_is_no_diff():
    rows = "<tr><th>Loaf<th>Rye<th>Wheat<tr><th>Crumb<td>dense<td>open"
    assert "| Crumb | dense | open |" in content(f'<table class="diff">{rows}</table>')


@pytest.mark.parametrize(
    "view",
    [
        "<table><tr><td><pre>1\n2\n3</pre><td><pre>if a:\n\n  b_*</pre></table>",
        '<table class="code"><thead><tr><th>Line<th></thead><tr><th id="L1">1<td>if a:\n'
        '<tr><th id="L2">2<td>\n<tr><th id="L3">3<td>  b_*\n</table>',
        '<div><a class="linenr"> 1</a> if&nbsp;a:</div>\n<div><a class="linenr"> 2</a> </div>\n'
        '<div><a class="linenr"> 3</a> &nbsp;&nbsp;b_*</div>',
    ],
)
def test_a_file_loses_its_line_numbers(view):
    assert content(view) == "```\nif a:\n\n  b_*\n```"


def test_a_commit_s_comment_is_no_discussion():
    fields = '<tr><th>Note<td class="infoComment">Less salt<tr><th>By<td><b>ann</b> 2024-03-03'
    markdown = content(f"<h1>Commit</h1><table>{fields}</table><pre>diff --git a b</pre>")
    assert "| Note | Less salt |" in markdown
    assert markdown.endswith("```diff\ndiff --git a b\n```")


def test_a_clock_in_the_footer_goes_from_a_short_page():
    assert (
        content('<p>Empty.</p><div class="footer">This page took 0.007 seconds to make</div>')
        == "Empty."
    )


def test_the_end_of_a_doctype_is_no_text():
    page = b'<!DOCTYPE html [<!ENTITY nbsp "&#xA0;">]><html><body><p>Rye</p>'
    assert (
        read_page(page, "https://example.test/", "utf-8", ExtractOptions()).fields["markdown"]
        == "Rye"
    )


def test_a_ranking_is_no_file():
    rows = '<tr><td class="num">1<td>Rye<tr><td class="num">2<td>Spelt'
    assert "| 2 | Spelt |" in content(f"<table>{rows}</table>")


def test_a_commit_s_message_keeps_its_paragraphs():
    body = '<div class="commit-msg">Less&nbsp;salt,\nplease.\n\nIt was sharp.</div>'
    assert content(body) == "Less salt, please.\n\nIt was sharp."


@pytest.mark.parametrize(
    "frame",
    [
        '<table id="header"><tr><td class="logo"><a href="/"><img src="l.png"></a><td>Site</table>',
        '<table class="tabs"><tr><td><a href="/log">log</a><a href="/tree">tree</a></table>',
        '<div class="panel"><b>options</b><form method="get">lines: <input></form></div>',
        '<div><a href="/login">Sign in</a></div>',
        '<a class="jump-link" href="#search">Jump to search</a>',
        '<div class="printfooter">Retrieved from revision 12</div>',
        '<p><a class="btn" href="/review">Write a review</a></p>',
        '<h2>Products you recently viewed</h2><ul><li><a href="/tin">Tin</a> 9 euros</ul>',
    ],
)
def test_an_application_s_frame_goes(frame):
    assert content(f"<h1>Rye</h1>{STORY}{frame}") == content(f"<h1>Rye</h1>{STORY}")


@pytest.mark.parametrize(
    "part",
    [
        '<div class="header"><a href="/commit">Wanted</a></div>',
        '<ul class="tabs"><li><a href="#one">Wanted</a></ul>',
        '<p><a class="btn" download href="/rye.pdf">Wanted</a></p>',
    ],
)
def test_content_that_is_named_like_a_frame_stays(part):
    assert "Wanted" in content(f"<h1>Rye</h1>{STORY}{part}")


def test_a_listing_shows_dates_for_ages_and_parts_its_links():
    row = (
        '<td><span title="2024-03-03 09:30:00 +0000">2 min.</span>'
        '<td><a href="/a">log</a><a href="/b">plain</a><td><table><tr><td class="bar"></table>'
    )
    assert content(f"<table><tr><th>Age<th>Views<th>Size<tr>{row}</table>").endswith(
        "| 2024-03-03 09:30 +0000 | [log](https://example.test/a) "
        "[plain](https://example.test/b) |  |"
    )
