"""The scripts that run inside a rendered page, in a real Chromium."""

from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright
from support import Reply

from crawlerproj.extract.html.parsing import parse

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LINK = '<a href="/x">Offers</a>'
AWAY = "position: absolute; left: -9999px"

HIDDEN = {
    "display": '<style>.q { display: none }</style><a class="q" href="/x">Offers</a>',
    "beside a shown link": '<a class="q" href="/x" hidden>A</a><a class="r" href="/y">B</a>',
    "hidden attribute": f"<div hidden>{LINK}</div>",
    "visibility": f'<div style="visibility: hidden"><p>{LINK}</p></div>',
    "opacity": f'<div style="opacity: 0">{LINK}</div>',
    "off the page": f'<div style="{AWAY}">{LINK}</div>',
    "above the page": f'<div style="position: absolute; top: -9999px">{LINK}</div>',
    "no height": f'<div style="height: 0; overflow: hidden">{LINK}</div>',
    "clipped": f'<div style="position: absolute; clip: rect(0 0 0 0)">{LINK}</div>',
    "no font size": '<a href="/x" style="font-size: 0">Offers</a>',
    "empty": '<a href="/x"></a>',
    "one pixel": '<a href="/x"><img width="1" height="1"></a>',
    "tiny iframe": '<iframe src="/x" width="1" height="1"></iframe>',
    "bait in a menu": '<nav><a class="honeypot" href="/x" hidden>Offers</a></nav>',
    "hover that only tints": f"<style>a:hover {{ opacity: .8 }}</style><p hidden>{LINK}</p>",
    "in a shadow root": (
        '<div><template shadowrootmode="open"><a href="/x" hidden>Offers</a></template></div>'
    ),
    "by script": f"{LINK}<script>document.links[0].style.display = 'none'</script>",
    "area of a hidden map with no image": '<p hidden><map name="m"><area href="/x"></map></p>',
}

SHOWN = {
    "plain": LINK,
    "marked by the page": '<a href="/x" data-crawlerproj-hidden>Offers</a>',
    "shown by a stylesheet": f"<style>p {{ display: block }}</style><p hidden>{LINK}</p>",
    "visible in the invisible": (
        '<p style="visibility: hidden"><a href="/x" style="visibility: visible">Offers</a></p>'
    ),
    "below the fold": f'<div style="margin-top: 9000px">{LINK}</div>',
    "scrolled past": (
        f'<div style="height: 99px; overflow: auto">{LINK}<p style="height: 9000px"></p></div>'
        "<script>document.querySelector('div').scrollTop = 8000</script>"
    ),
    "window scrolled past": f'{LINK}<p style="height: 9000px"></p><script>scroll(0, 8000)</script>',
    "right to left": f'<body dir="rtl"><div style="width: 9000px; text-align: left">{LINK}</div>',
    "details": f"<details><summary>More</summary>{LINK}</details>",
    "dialog": f"<dialog>{LINK}</dialog>",
    "hover menu": (
        "<style>.q { display: none } .r:hover .q { display: block }</style>"
        f'<div class="r">Fares<div class="q">{LINK}</div></div>'
    ),
    "hover menu in nested rules": (
        "<style>.q { visibility: hidden; &:is(.r:hover *) { visibility: visible } }</style>"
        f'<div class="r">Fares<div class="q">{LINK}</div></div>'
    ),
    "state class": (
        "<style>.q { display: none } .q.is-open { display: block }</style>"
        f'<div class="q">{LINK}</div>'
    ),
    "small screens only": (
        "<style>@media (min-width: 600px) { .q { display: none } }</style>"
        '<a class="q" href="/x">A</a>'
    ),
    "drawer": f'<div style="position: fixed; width: 900px; translate: -200%">{LINK}</div>',
    "accordion": f'<button>Fares</button><div style="height: 0; overflow: hidden">{LINK}</div>',
    "tab": f'<div role="tabpanel" hidden>{LINK}</div>',
    "one of a row": f'<div class="q">First</div><div class="q" hidden>{LINK}</div>',
    "carousel": f'<div style="transform: translateX(-3000px)"><p>{LINK}</p></div>',
    "about to fade in": f'<div style="opacity: 0; transition: opacity 1s">{LINK}</div>',
    "block of content": f"<div hidden><h2>Fares</h2>{LINK}</div>",
    "whole page": f'<body style="opacity: 0">{LINK}',
    "for screen readers": f'<a href="/x" style="{AWAY}">Skip to the timetable</a>',
    "image not loaded": '<div style="overflow: hidden"><a href="/x"><img alt=""></a></div>',
    "icon": '<a href="/x"><i class="q"></i></a>',
    "drawn by a rule": '<style>a::after { content: "" }</style><a href="/x"></a>',
    "laid over a card": '<a href="/x" style="position: absolute; inset: 0; opacity: 0">A</a>',
    "no box of its own": '<a href="/x" style="display: contents">Offers</a>',
    "area": '<img usemap="#m"><map name="m" hidden><area href="/x"></map>',
    "iframe": '<iframe src="/x"></iframe>',
}


def script(name):
    return (files("crawlerproj.browser") / "scripts" / f"{name}.js").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1000, "height": 800})


@pytest.fixture
def site(serve):
    return serve({})


@pytest.fixture
def run(tab, site):
    def run(name, body, route=""):
        path = f"/page-{len(site.routes)}"
        site.routes[path] = f"<!doctype html><style>body {{ margin: 0 }}</style>{body}"
        tab.goto(site.url(path + route))
        return tab.evaluate(script(name))

    return run


@pytest.fixture
def snapshot(run):
    return lambda body, route="": parse(run("snapshot", body, route).encode(), None)


def is_marked(document):
    return "data-crawlerproj-hidden" in document.select_one('[href="/x"], [src="/x"]').attrs


def hrefs(document):
    return [link.attr("href") for link in document.select("a")]


def test_links_that_nobody_could_see_or_open_are_marked(snapshot):
    assert [name for name, body in HIDDEN.items() if not is_marked(snapshot(body))] == []


def test_links_that_a_person_could_reach_are_not_marked(snapshot):
    assert [name for name, body in SHOWN.items() if is_marked(snapshot(body))] == []


def test_a_stylesheet_that_cannot_be_read_may_open_a_menu(snapshot, serve):
    other = serve({"/site.css": Reply(".q { display: none }", content_type="text/css")})
    sheet = f'<link rel="stylesheet" href="{other.url("/site.css")}">'

    assert not is_marked(snapshot(f'{sheet}<div class="q">{LINK}</div>'))


def test_shadow_roots_are_flattened_with_their_slots(snapshot):
    document = snapshot("""
        <x-card><b slot="last">four</b>two<a slot="later" href="/later">unseen</a></x-card>
        <script>
          const root = document.querySelector("x-card").attachShadow({mode: "open"});
          root.innerHTML = `<style>b { color: red }</style>one <slot></slot> <x-in></x-in>
                            <slot name="last"></slot> <slot name="none">five</slot>`;
          root.querySelector("x-in").attachShadow({mode: "open"}).innerHTML =
            '<a href="/deep">three</a>';
        </script>""")

    assert document.select_one("x-card").text.split() == ["one", "two", "three", "four", "five"]
    assert hrefs(document) == ["/deep", "/later"]


def test_the_snapshot_is_utf_8_whatever_the_page_was(tab, site):
    markup = '<meta charset="koi8-r"><meta http-equiv="Content-Type" content="text/html"><p>Паром'
    site.routes["/"] = Reply(markup.encode("koi8-r"), content_type="text/html")
    tab.goto(site.url())

    html = tab.evaluate(script("snapshot"))

    document = parse(html.encode(), None)
    assert html.startswith("<!DOCTYPE html>")
    assert [meta.attr("charset") for meta in document.select("meta")] == ["utf-8"]
    assert document.select_one("p").text == "Паром"


def test_awkward_content_survives_being_parsed_again(snapshot):
    document = snapshot(r"""
        <noscript><a href="/fallback">No scripts</a></noscript>
        <form><input name="firstChild"><input name="localName">
        <b title='"&amp;lt;'>&lt;i></b></form>
        <pre></pre><script type="text/plain" id="data"></script><p>End</p>
        <script>
          document.querySelector("pre").textContent = "\nline \ud800";
          data.textContent = "</" + "script><a href=/fake><!-" + "- <" + "script>";
        </script>""")

    assert hrefs(document) == []
    assert document.select_one("form b").attr("title") == '"&lt;'
    assert document.select_one("form b").text == "<i>"
    assert document.select_one("pre").text == "\nline \ufffd"
    assert document.select_one("p").text == "End"


def test_the_live_page_is_left_as_it_was(snapshot, tab):
    snapshot(f"<body><noscript>Off</noscript><p hidden>{LINK}</p>")

    assert tab.evaluate("document.body.innerHTML") == (
        '<noscript>Off</noscript><p hidden="">' + LINK + "</p>"
    )


def test_every_link_of_a_large_page_is_judged(run):
    rows = f"<p>{LINK}</p><p hidden>{LINK}</p>" * 5000

    assert run("snapshot", rows).count("data-crawlerproj-hidden") == 5000


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        (
            "",
            {
                "#/guide?id=fares": "#fares",
                "#/guide#fares": "#fares",
                "#/other#piers": "#/other",
                "#/guide?id=7": "#/guide?id=7",
                "#/other?id=fares": "#/other?id=fares",
                "#!/other": "#!/other",
            },
        ),
        (
            "<script>$docsify = {}</script>",
            {
                "#/guide?id=anywhere": "#anywhere",
                "#/other?id=piers": "#/other",
                "#/other?lang=de&id=piers": "#/other?lang=de",
                "/history-mode?id=piers": "/history-mode#piers",
                "/elsewhere#/guide?id=7": "/elsewhere#/guide?id=7",
            },
        ),
    ],
)
def test_a_route_to_a_place_in_a_page_is_no_page_of_its_own(snapshot, setup, expected):
    links = "".join(f'<a href="{href}">Link</a>' for href in expected)

    document = snapshot(f'{setup}<h2 id="fares">Fares</h2><h2 id="7">7</h2>{links}', "#/guide")

    assert hrefs(document) == list(expected.values())


def sizes(slots):
    return [(slot["id"], slot["width"], slot["height"]) for slot in slots]


def test_unfilled_slots_have_the_sizes_that_they_declare(run):
    slots = run(
        "ad_slots",
        """
        <div data-promovolve-slot="leader" data-w="970" data-h="250"></div>
        <ins class="adsbygoogle" data-ad-slot="123" style="width: 300px; height: 250px"></ins>
        <div id="top"></div><div id="bid"></div><div id="aps"></div>
        <amp-ad width="320" height="50" data-slot="/1/amp"></amp-ad>
        <div data-ad-unit="rail" data-sizes="[[160, 600], [300, 600]]"></div>
        <div id="taboola-below"></div><div class="OUTBRAIN" data-widget-id="AR_1"></div>
        <script id="_carbonads_js"></script><div data-ea-publisher="docs"></div>
        <script>
          googletag = {cmd: [() => googletag.defineSlot("/1/news", [[728, 90]], "top")]};
          units = [{code: "bid", mediaTypes: {banner: {sizes: [[336, 280]]}}}];
          bids = {slots: [{slotID: "aps", sizes: [[300, 50]]}]};
        </script>""",
    )

    assert sizes(slots) == [
        ("leader", 970, 250),
        ("123", 300, 250),
        ("top", 728, 90),
        ("bid", 336, 280),
        ("aps", 300, 50),
        ("/1/amp", 320, 50),
        ("rail", 160, 600),
        ("taboola-below", 1000, 0),
        ("AR_1", 1000, 0),
        ("carbon", 330, 125),
        ("ethicalads", 180, 200),
    ]


def test_a_slot_counts_once_with_its_wrapper_and_its_creative(run):
    slots = run(
        "ad_slots",
        """
        <div class="ad-slot"><div data-ad-unit="outer"><div id="div-gpt-ad-1">
          <iframe id="google_ads_iframe_1"></iframe>
        </div></div></div>
        <div data-ad-slot="twin"></div><div data-ad-slot="twin"></div>""",
    )

    assert [slot["id"] for slot in slots] == ["div-gpt-ad-1", "twin", "twin-2"]


def test_look_alikes_are_no_slots(run):
    body = """
        <div class="download-badge head-slot thread-unit" id="address" data-slot="card"></div>
        <div id="add-slot" data-address="1" data-admin></div><ins>New</ins>
        <h2 id="taboola-setup">Taboola</h2><h2 id="ad-slots">Ad slots</h2>
        <pre>&lt;ins class="adsbygoogle"></pre>"""

    assert run("ad_slots", body) == []


def test_slots_are_placed_against_the_first_screen_and_the_pages_regions(run):
    def slot(name, style=""):
        return f'<div data-ad-slot="{name}" style="width: 300px; height: 200px; {style}"></div>'

    slots = run(
        "ad_slots",
        f"<header>{slot('a')}</header><article>{slot('b', 'margin-top: 550px')}</article>"
        f"<aside>{slot('c')}</aside><footer>{slot('d')}</footer>"
        f"{slot('e', 'position: fixed; bottom: 0')}<script>scroll(0, 300)</script>",
    )

    assert [(s["top"], s["above_fold"], s["viewability"], s["region"]) for s in slots] == [
        (0, True, 1, "header"),
        (750, True, 0.25, "article"),
        (950, False, 0, "sidebar"),
        (1150, False, 0, "footer"),
        (600, True, 1, "sticky"),
    ]


TELLS = """async () => ({
    webdriver: navigator.webdriver,
    ownProperties: Object.getOwnPropertyNames(navigator),
    getter: /native code/.test(
        Object.getOwnPropertyDescriptor(Navigator.prototype, "webdriver").get),
    chrome: typeof window.chrome?.loadTimes,
    plugins: navigator.plugins instanceof PluginArray && [...navigator.plugins].length,
    pdf: navigator.mimeTypes["application/pdf"]?.enabledPlugin.name,
    notifications: [
        Notification.permission, (await navigator.permissions.query({name: "notifications"})).state,
    ],
})"""
AS_HEADLESS_SHELL = """
    window.chrome = undefined;
    Object.defineProperty(Navigator.prototype, "plugins", {get: () => []});
    Object.defineProperty(Notification, "permission", {get: () => "denied"});
"""


@pytest.mark.parametrize("before", ["", AS_HEADLESS_SHELL], ids=["chromium", "headless shell"])
def test_stealth_leaves_none_of_the_well_known_tells(browser, site, before):
    site.routes["/"] = "<p>Hello</p>"
    with browser.new_context() as context:
        context.add_init_script(before + script("stealth"))
        tab = context.new_page()
        tab.goto(site.url())

        assert tab.evaluate(TELLS) == {
            "webdriver": False,
            "ownProperties": [],
            "getter": True,
            "chrome": "function",
            "plugins": 5,
            "pdf": "PDF Viewer",
            "notifications": ["default", "prompt"],
        }
