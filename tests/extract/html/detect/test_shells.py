"""Which pages are empty script shells, and which only look a little like one."""

import pytest

from crawlerproj.extract.html.detect.shells import is_shell
from crawlerproj.extract.html.parsing import parse

BUNDLE = '<script type="module" src="/assets/index-4f2a.js"></script>'
ANALYTICS = (
    '<script async src="https://tags.example/gtag/js?id=G-1"></script>'
    "<script>window.dataLayer = []; dataLayer.push('config')</script>"
)
PROSE = "<p>The harbour freezes in January, and the ferries then run from the outer pier.</p>"
HEADER = (
    '<header><img src="/top.png"><nav><a href="/a">Fares</a> <a href="/b">Piers</a></nav></header>'
)
FOOTER = f'<footer>{PROSE}<a href="/terms">Terms</a></footer>'
NOSCRIPT = "<noscript>You need to enable JavaScript to run this app.</noscript>"

SHELLS = {
    "react": f'{NOSCRIPT}<div id="root"></div>{BUNDLE}',
    "vue template": f'<div id="app" v-cloak><h1>{{{{ title }}}}</h1></div>{BUNDLE}',
    "angular": f"<app-root></app-root>{BUNDLE}",
    "angularjs": f"{HEADER}<div ng-view></div>{BUNDLE}",
    "sveltekit": '<div style="display: contents"><script>import("/start.js")</script></div>',
    "next": f'<div id="__next"></div><script type="application/json">{{}}</script>{BUNDLE}',
    "nuxt": f'<div id="__nuxt"><div class="loading"><svg></svg>Loading...</div></div>{BUNDLE}',
    "docsify": '<div id="app">Please wait…</div><script src="/docsify.min.js"></script>',
    "docsify with a navbar": f'<nav><a href="#/de/">Deutsch</a></nav><div id="app"></div>{BUNDLE}',
    "swagger ui": f'<div id="swagger-ui"></div>{BUNDLE}',
    "redoc": f'<redoc spec-url="/openapi.json"></redoc>{BUNDLE}',
    "web component": f"{HEADER}<ferry-times></ferry-times>{BUNDLE}",
    "bare bundle": BUNDLE,
    "unknown mount": f'<div class="x"></div>{BUNDLE}',
    "loading": f"<p>Loading…</p>{BUNDLE}",
    "loading in japanese": f"<p>読み込み中…</p>{BUNDLE}",
    "splash": f'<div id="root"><div class="splash"><img src="/a.png">Ferries</div></div>{BUNDLE}',
    "request for scripts": (
        f"<p>Sorry, the timetable and the bookings only work with JavaScript enabled.</p>{BUNDLE}"
    ),
    "frame around a mount": f'{HEADER}<div id="root"></div>{FOOTER}{BUNDLE}',
    "frame around an empty main": f"{HEADER}<main></main>{FOOTER}{BUNDLE}",
    "mount that holds the frame": f'<div id="root">{HEADER}<div></div>{FOOTER}</div>{BUNDLE}',
    "cookie banner": f'<div class="cookie-banner">{PROSE}</div><div id="root"></div>{BUNDLE}',
    "tracking pixel": f'<img src="/p.gif" width="1" height="1"><div id="root"></div>{BUNDLE}',
    "app that counts visits": (
        '<div id="root"></div><script>analytics.page(); root.innerHTML = "Fares"</script>'
    ),
    "app about statistics": '<div id="root"></div><script src="/analytics/main.js"></script>',
    "list that a script fills": (
        '<h1>Fares</h1><ul id="fares"></ul><script>fetch("/fares").then(r => r.text())'
        '.then(t => { document.getElementById("fares").innerHTML = t })</script>'
    ),
    "redirect": "<script>location.replace('/en/')</script>",
    "redirect with a link": '<a href="/new">Moved</a><script>location.replace("/new")</script>',
    "cookie and reload": "<script>document.cookie = 'a=1'; location.reload()</script>",
    "redirect with a notice": "<p>Redirecting…</p><script>window.location.href = '/en/'</script>",
    "redirect with an explanation": "<p>This page has moved.</p><script>location = '/n'</script>",
}

REAL_PAGES = {
    "empty": "",
    "mount without a script": '<div id="root"></div>',
    "mount with data only": '<div id="root"></div><script type="application/ld+json">{}</script>',
    "empty with analytics": ANALYTICS,
    "empty with a setting": "<script>window.visits = 1</script>",
    "one line with analytics": f"<p>Back on Monday.</p>{ANALYTICS}",
    "one line with a bundle": f"<p>Back on Monday.</p>{BUNDLE}",
    "one heading with a bundle": f"<h1>It works</h1>{BUNDLE}",
    "image": f'<img src="/harbour.jpg">{BUNDLE}',
    "lazy image": f'<img class="lazy-loading" data-src="/harbour.jpg">{BUNDLE}',
    "drawing": f'<svg viewBox="0 0 900 600"><text>Routes</text><path d="M0 0"/></svg>{BUNDLE}',
    "video": f'<div id="app"><video src="/crossing.mp4"></video></div>{BUNDLE}',
    "embed": f'<iframe src="/map"></iframe>{BUNDLE}',
    "game": f"<canvas></canvas>{BUNDLE}",
    "links": f'<a href="/a">A</a> <a href="/b">B</a>{BUNDLE}',
    "links in a nav": f'<nav><a href="/a">A</a> <a href="/b">B</a></nav>{BUNDLE}',
    "form": f'<h1>Search</h1>{NOSCRIPT}<form><input name="q"></form><div id="hits"></div>{BUNDLE}',
    "server-rendered app": f'{NOSCRIPT}<div id="root">{HEADER}{PROSE}</div>{BUNDLE}',
    "tiny server-rendered app": f'<div id="root"><h1>Fares</h1><p>Two euros.</p></div>{BUNDLE}',
    "article beside a widget": f'{PROSE}<div id="app"></div>{BUNDLE}',
    "one line beside a widget": f"<h1>Closed</h1><p>Back soon.</p><x-stars></x-stars>{BUNDLE}",
    "text without paragraphs": f'<div id="app"></div><pre>{"0 1 " * 40}</pre>{BUNDLE}',
    "hidden until its script runs": f'<div style="display: none">{PROSE * 9}</div>{BUNDLE}',
    "wrapper named like a frame": (
        f'<div class="sidebar-layout"><div>{PROSE * 20}</div></div><div id="app"></div>{BUNDLE}'
    ),
    "about loading": f"<h1>Loading</h1><p>Loading bays are at the rear.</p>{BUNDLE}",
    "fallback without scripts": f'<div id="app"></div><noscript>{PROSE * 9}</noscript>{BUNDLE}',
    "redirect on a click": "<a href=/a>A</a><script>b.onclick = () => location = '/b'</script>",
    "frame buster": "<a href=/a>A</a><script>if (top != self) top.location = '/'</script>",
    "redirect with a refresh": (
        '<meta http-equiv="refresh" content="0; url=/new"><script>location = "/new"</script>'
    ),
}


def document_of(body):
    return parse(f"<!doctype html><title>Ferries</title><body>{body}".encode(), "utf-8")


@pytest.mark.parametrize("name", SHELLS)
def test_a_page_that_only_a_script_can_fill_is_a_shell(name):
    assert is_shell(document_of(SHELLS[name]))


@pytest.mark.parametrize("name", REAL_PAGES)
def test_a_page_with_content_or_with_nothing_to_bring_any_is_no_shell(name):
    assert not is_shell(document_of(REAL_PAGES[name]))


def test_a_frameset_is_no_shell():
    markup = f'<head>{BUNDLE}</head><frameset><frame src="/a"></frameset>'

    assert not is_shell(parse(markup.encode(), "utf-8"))


def test_a_script_in_the_head_counts():
    assert is_shell(parse(f'<head>{BUNDLE}</head><div id="root"></div>'.encode(), "utf-8"))


def test_the_tree_is_left_as_it_was():
    for body in (*SHELLS.values(), *REAL_PAGES.values()):
        document = document_of(body)
        before = document.html

        is_shell(document)

        assert document.html == before
