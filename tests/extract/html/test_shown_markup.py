"""Markup whose meaning comes from a script or a style reads as a browser shows it."""

import pytest

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.parsing import parse

URL = "https://example.test/"
SENTENCE = "You may ask for a copy of all the data that we hold, and we must answer within a month."


def read(data):
    return read_page(data, URL, None, ExtractOptions())


def markdown_of(body):
    return read(f"<!doctype html>{body}".encode()).fields["markdown"]


def boundary(name, fallback):
    return f'<!--$?--><template id="{name}"></template>{fallback}<!--/$-->'


def test_streamed_parts_replace_their_stand_ins_and_their_links_are_not_hidden():
    page = read(
        f"""<main>{boundary("B:0", "<p>Wait</p><!--$--><p>Wait</p><!--/$-->")}<p>End</p></main>
        <div hidden id="S:0"><p>One</p><template id="P:a"></template>
        <table><tr><th>A<th>B</tr>{boundary("B:1", "<tr><td>Wait</tr>")}</table></div>
        <div hidden id="S:a"><a href="/two">Two</a></div>
        <table hidden><tbody id="S:1"><tr><td>1<td>2</table>""".encode()
    )
    table = "| A | B |\n| --- | --- |\n| 1 | 2 |"
    assert page.fields["markdown"] == f"One\n\n[Two]({URL}two)\n\n{table}\n\nEnd"
    assert (list(page.links), page.hidden) == ([f"{URL}two"], set())


def test_a_stand_in_stays_if_its_part_never_came_or_holds_it():
    assert markdown_of(boundary("B:0", "<p>Wait</p>")) == "Wait"
    assert markdown_of(f'<div id="S:0">{boundary("B:0", "<p>Wait</p>")}</div>') == "Wait"


def test_a_chain_of_streamed_parts_cannot_nest_without_limit():
    part = '<div hidden id="S:{:x}"><div><div>a<template id="P:{:x}"></template></div></div></div>'
    chain = "".join(part.format(number, number + 1) for number in range(2000))
    document = parse(f'<template id="P:0"></template>{chain}'.encode(), None)
    assert max(len(list(box.ancestors)) for box in document.find_all("div")) < 140


def test_children_of_a_shadow_host_go_to_their_slots():
    shadow = '<h2><slot name="t">Untitled</slot></h2><slot></slot><p><slot name="u">End</slot></p>'
    host = (
        f'<template shadowrootmode="open">{shadow}</template><p>Text</p><span slot="t">Rye</span>'
    )
    assert markdown_of(f"<x-card>{host}</x-card>") == "## Rye\n\nText\n\nEnd"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, как у вас дела сегодня", "cp1251"),
        ("図書館は駅のそばにあります。", "shift_jis"),
        ("Zażółć gęślą jaźń, proszę pana", "iso-8859-2"),
        ("Le café coûte très cher à Genève", "cp1252"),
    ],
)
def test_an_undeclared_encoding_is_detected(text, encoding):
    assert read(f"<p>{text}".encode(encoding)).fields["markdown"] == text


@pytest.mark.parametrize(
    "tabs",
    [
        '<div class="tabs"><input type=radio><label>A</label><input type=radio><label>B</label>'
        '</div><div class="blocks"><div>one</div><div>two</div></div>',
        '<div class="tab-set"><input type=radio><label>A</label><div class="tab-content">one</div>'
        '<input type=radio><label>B</label><div class="tab-content">two</div></div>',
        "<ul role=tablist><li role=tab>A<li role=tab>B</ul>"
        "<div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div>",
        "<div><button role=tab aria-controls=a>A</button><button role=tab id=t>B</button></div>"
        "<div id=a>one</div><div role=tabpanel aria-labelledby=t hidden>two</div>",
        '<ul class="nav nav-tabs"><li><a href="#a">A</a><li><a href="#b">B</a></ul>'
        '<div id=a>one</div><div id=b style="display:none">two</div>',
        '<div class="tabs"><button>A</button><button>B</button></div>'
        '<div class="pane">one</div><div class="pane" hidden>two</div>',
    ],
)
def test_each_panel_follows_its_label(tabs):
    assert markdown_of(tabs) == "**A**\n\none\n\n**B**\n\ntwo"


@pytest.mark.parametrize(
    ("icon", "meaning"),
    [
        ('<svg></svg><span class="sr-only">Not included</span>', "Not included"),
        ('<svg role="img" aria-label="Yes"></svg>', "Yes"),
        ("<svg><title>No</title></svg>", "No"),
        ('<i class="fa fa-check" aria-hidden="true"></i>', "✓"),
        ('<i class="bi bi-x-lg"></i>', "✗"),
        ('<svg class="lucide lucide-circle-x"></svg>', "✗"),
        ('<svg><use href="/icons.svg#cross"/></svg>', "✗"),
        ('<img src="/tick.png">', "✓"),
        ('<img src="/check-shirt.jpg">', f"![]({URL}check-shirt.jpg)"),
        ("<input type=checkbox disabled checked>", "✓"),
        ('<svg><path d="M2 8l4 4 8-8"/></svg>', "✓"),
        ('<svg><path d="M6 18L18 6M6 6l12 12"/></svg>', "✗"),
        ('<svg><path d="M0 0h20v20H0z"/><polyline points="5 10 8 13 15 6"/></svg>', "✓"),
        ('<svg><path d="M0 0h20v20H0z"/></svg>', ""),
        ('<svg><path d="M6 9l6 6 6-6"/></svg>', ""),
        ('<span class="no-wrap gap-x-2"></span>', ""),
        ('<span class="feature--not-included"></span>', "✗"),
        ('<svg data-testid="CheckBoxOutlineBlankIcon"></svg>', "✗"),
        ('<span title="2 of 5"><i class="star"></i><i class="star"></i></span>', "2 of 5"),
        ('<span class="form-check"></span>', ""),
        ('<i class="fa fa-check"></i><i class="fa fa-times"></i>', "✓ ✗"),
        ('<img src="/tick.png"><img src="/a.jpg">', f"✓ ![]({URL}a.jpg)"),
        (
            '<a href="/a" title="PDF"><svg/></a><a href="/b" title="Zip"><svg/></a>',
            f"[PDF]({URL}a) [Zip]({URL}b)",
        ),
        ('<i class="fa fa-check"></i> 5 GB', "5 GB"),
    ],
)
def test_a_cell_with_only_an_icon_says_what_it_means(icon, meaning):
    table = f"<table><tr><th>Feature<th>Free<tr><td>Logs<td>{icon}</table>"
    assert markdown_of(table).endswith(f"| Logs | {meaning} |")


@pytest.mark.parametrize(
    "image",
    [
        '<img src="/a.jpg" data-actualsrc="/real.jpg">',
        '<img src="/a.jpg" data-srcset="/real.jpg 800w">',
        '<img src="/real.jpg" data-lazy-type="image/jpeg" data-real-size="1/2">',
        '<img src="/blank.gif" data-hi="/real.jpg">',
        '<img src="/blank.gif"><noscript><img src="/real.jpg"></noscript>',
        '<picture><source data-srcset="/real.jpg"><img src="/1x1.png"></picture>',
        '<img src="/loading-image.gif" srcset="/real.jpg 2x">',
        '<img src="/real.jpg" data-lazy="true" data-hover-src="/b.jpg">',
    ],
)
def test_an_image_is_the_picture_that_is_shown(image):
    assert markdown_of(f"<p>{SENTENCE}</p>{image}") == f"{SENTENCE}\n\n![]({URL}real.jpg)"


MASK = '<a href="/cdn-cgi/l/email-protection" data-cfemail="{}">[masked]</a>'
DIFF = "```diff\n a\n-b\n+c\n```"


@pytest.mark.parametrize(
    ("body", "markdown"),
    [
        ("<ruby>図<rt>と</rt></ruby><ruby>書<rp>(<rt>しょ<rp>)</ruby>は", "図書(としょ)は"),
        ("<ruby>北<rt>běi</rt>京<rt>jīng</rt></ruby>", "北京(běi jīng)"),
        (f"<code>{MASK.format('01604130')}</code>", "`a@1`"),
        ('<p><span data-cfemail="01604130">masked</span>', "masked"),
        ('<code><span data-cfemail="0z">masked</span></code>', "`masked`"),
        ("<pre>a\n<del>b</del>\n<ins>c</ins></pre>", DIFF),
        (
            '<pre><div class="ec-line"><div>a</div></div><div class="ec-line del"><div>b</div>'
            '</div><div class="ec-line ins"><div class="gutter">3</div><div>c</div></div></pre>',
            DIFF,
        ),
        ('<pre><span class="line add">+a</span></pre>', "```\n+a\n```"),
        (
            '<pre class="language-yaml">k:\n<span class="line diff remove">- a</span></pre>',
            "```diff\n k:\n-- a\n```",
        ),
        ("<h1>Git<span>Hub Actions</span></h1>", "# GitHub Actions"),
        ("<ruby>字<rtc>じ</rtc></ruby>", "字(じ)"),
        (
            "<div role=table><div role=row><b role=columnheader>A</b><b role=columnheader>B</b>"
            "<b role=columnheader>C</b></div><a role=row href=/p><div role=cell aria-colspan=2>1"
            "</div><div role=cell>2</div></a></div>",
            f"| A | B | C |\n| --- | --- | --- |\n| [1]({URL}p) |  | 2 |",
        ),
        ("<pre>a <ins>b</ins></pre>", "```\na b\n```"),
        (
            '<div class="mermaid">\n  graph LR\n    A[a<br>b]\n</div>',
            "```mermaid\ngraph LR\n  A[a<br>b]\n```",
        ),
        ('<h1><span class="a">Vee</span><span class="b">Fast tool</span></h1>', "# Vee Fast tool"),
        ('<h1><span class="a">Git</span><span class="b">Lab</span></h1>', "# GitLab"),
        ('<div class="hero"><h1>Vee</h1><p class="tagline">Fast</p></div>', "# Vee\n\nFast"),
        ('<p>Good <img class="emoji" alt="🙂" src="/1.png">', "Good 🙂"),
        (
            "<div role=table><div role=row><div role=columnheader>A</div><div role=columnheader>B"
            "</div></div><div role=row><div role=cell>1</div><div role=cell>2</div></div></div>",
            "| A | B |\n| --- | --- |\n| 1 | 2 |",
        ),
    ],
)
def test_what_becomes_what(body, markdown):
    assert markdown_of(body) == markdown


@pytest.mark.parametrize(
    ("block", "stays"),
    [
        ('<p class="gdpr-text">{}</p>', True),
        ('<div class="social-history"><h2>Past</h2><p>{}</p></div>', True),
        ('<div class="newsletter-tips"><p>{}</p></div>', True),
        ('<div class="gdpr"><p>{}</p><button>Accept</button></div>', False),
        ('<div class="cookie-banner"><p>{}</p></div>', False),
        ('<div class="consent" hidden><p>{}</p></div>', False),
        ('<div class="promo"><p>{}</p></div>', False),
    ],
)
def test_prose_named_after_its_topic_stays(block, stays):
    text = f"<p>{SENTENCE}</p>" * 4
    body = f"<main><h1>Your newsletter</h1>{text}{block.format(f'Wanted. {SENTENCE}')}</main>"
    assert ("Wanted" in markdown_of(body)) == stays


def test_a_manual_loses_its_pagers_and_the_banner_above_them():
    pager = '<ul class="docnav"><li><a href="/a">Prev</a><li>Handbook</ul>'
    body = f'<div><a href="/get">Download</a></div>{pager}<div class="sidebar">{SENTENCE}</div>'
    assert markdown_of(f'<meta name="generator" content="publican v4">{body}{pager}') == SENTENCE


@pytest.mark.parametrize(
    "tabs",
    [
        "<div role=tablist><button role=tab>A</button><button role=tab>B</button></div>"
        '<div role=tabpanel class="tab-content"><div>one</div><div>two</div></div>',
        '<div class="tabs"><button>A</button><button>B</button></div>'
        '<div class="tab-panel"><div>one</div><div>two</div></div>',
        '<div role=tablist><a role=tab href="/a">A</a><a role=tab href="/b">B</a></div>'
        '<div class="content">one</div><div class="block">two</div>',
    ],
)
def test_the_parts_of_the_only_panel_get_no_labels(tabs):
    assert markdown_of(tabs).endswith("one\n\ntwo")
