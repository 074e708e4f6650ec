import time

import pytest

from crawlerproj.extract.html.parsing import parse
from crawlerproj.extract.html.visibility import hidden_links

LINK = '<a href="/x">Kettles</a>'
SCRIPT = '<script src="/site.js"></script>'


def hidden(markup):
    document = parse(f"<!doctype html>{markup}".encode(), "utf-8")
    before = document.html
    links = hidden_links(document)
    assert document.html == before
    return {link.attr("href") or link.attr("src") for link in links}


@pytest.mark.parametrize("script", ["", SCRIPT])
@pytest.mark.parametrize(
    "style",
    [
        "display:none",
        "color: red; DISPLAY : None ;",
        "display: none !important; display: block",
        "display:/* for now */none",
        "visibility: hidden",
        "visibility: collapse",
        "opacity: 0.0",
        "position: absolute; left: -9999px",
        "position: fixed; top: -100em",
        "margin-left: -5000px",
        "display: block; width: 0; height: 0; overflow: hidden",
    ],
)
def test_a_style_hides_a_link_and_the_links_inside_an_element(style, script):
    assert hidden(f'{script}<a href="/x" style="{style}">Kettles</a><a href="/y">Y</a>') == {"/x"}
    assert hidden(f'{script}<div style="{style}"><p>{LINK}</p></div>') == {"/x"}


@pytest.mark.parametrize(
    "style",
    [
        "display: none; display: inline",
        "display: block !important; display: none",
        "text-decoration: none",
        "background: url(a;display:none;b)",
        "opacity: 0.4",
        "opacity: var(--shown)",
        "opacity: 0; transform: translateY(20px)",
        "opacity: 0; transition: opacity 1s",
        "left: -9999px",
        "position: absolute; left: -20px",
        "position: absolute; top: 9999px",
        "text-indent: -9999px",
        "height: 0",
        "height: 0; overflow: hidden; padding-bottom: 56%",
        "position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0,0,0,0)",
    ],
)
def test_a_style_that_does_not_prove_hiding_keeps_the_link(style):
    assert not hidden(f'<div style="{style}">{LINK}</div>')


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/x" HIDDEN>Kettles</a>',
        f'<div hidden><p style="display: block; visibility: visible">{LINK}</p></div>',
        f'{SCRIPT}<div class="HoneyPot" hidden>{LINK}</div>',
        f'<div id="box" hidden>{LINK}</div>',
        '<details><summary>More</summary><a href="/x" hidden>Kettles</a></details>',
        '<iframe src="/x" width="0" height="0"></iframe>',
        '<noscript><iframe src="/x" style="display: none"></iframe></noscript>',
        '<div hidden><img usemap="#m"><map name="m"><area href="/x"></map></div>',
    ],
)
def test_a_link_with_no_way_to_it_is_hidden(markup):
    assert hidden(markup) == {"/x"}


@pytest.mark.parametrize(
    "markup",
    [
        f'<div hidden style="display: flex">{LINK}</div>',
        f'<div style="visibility: hidden"><p style="visibility: visible">{LINK}</p></div>',
        '<a href="/x" style="width: 0; overflow: hidden">Sizes do not apply inline</a>',
        '<iframe src="/x" width="0" height="0" style="width: 100%; height: 20em"></iframe>',
        '<img usemap="#m"><map name="m" hidden><area href="/x"></map>',
        '<a href="/x" aria-hidden="true">Kettles</a>',
    ],
)
def test_overrides_keep_a_link_visible(markup):
    assert not hidden(markup)


@pytest.mark.parametrize(
    "markup",
    [
        f"<nav><ul hidden><li>{LINK}</li></ul></nav>",
        f'<ul><li>Shop<ul style="display: none"><li>{LINK}</li></ul></li></ul>',
        f'<div class="dropdownContent" hidden>{LINK}</div>',
        f'<div role="tabpanel" hidden>{LINK}</div>',
        f'<p><b aria-controls="a b">Open</b></p><hr><div id="b" hidden>{LINK}</div>',
        f"<h3><button>Delivery</button></h3><div hidden>{LINK}</div>",
        f"<ul><li hidden>{LINK}</li></ul><button>Show more</button>",
        '<div class="carousel"><a href="/x" hidden>Second</a></div>',
        f"<dialog hidden>{LINK}</dialog>",
        f"<details><summary>More</summary>{LINK}</details>",
        f'<div hidden="UNTIL-FOUND">{LINK}</div>',
        f"<noscript>{LINK}</noscript>",
        f'<body style="display: none">{LINK}</body>',
        f'{SCRIPT}<div id="app" style="visibility: hidden">{LINK}</div>',
        f'{SCRIPT}<div style="opacity: 0"><h1>Shop</h1>{LINK}</div>',
        f'{SCRIPT}<div hidden id="S:1">{LINK}</div>',
        f'{SCRIPT}<div x-show="open" style="display: none">{LINK}</div>',
        SCRIPT + "<div>" + '<a href="/x" hidden>Country</a>' * 5 + "</div>",
        '<a href="/x" rel="next" hidden>Older</a>',
        '<a href="/x" style="position: absolute; left: -9999px">Screen reader version</a>',
    ],
)
def test_a_link_that_a_person_can_reach_is_kept(markup):
    assert not hidden(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden>" * 100 + LINK * 5000,
        f'<div class="{"word " * 1500}">' + f"<p hidden>{LINK}</p>" * 5000,
    ],
    ids=["nested", "long names"],
)
def test_hostile_pages_take_little_time(markup):
    start = time.process_time()
    assert hidden(markup) == {"/x"}
    assert time.process_time() - start < 3
