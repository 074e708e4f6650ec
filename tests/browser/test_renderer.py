"""The renderer with a real Chromium. Each test's pages share one browser."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing

import pytest
from support import Gate, Reply, Site, redirect, slowly

from crawlerproj.browser.jobs import Access, Job, Rendered, RenderFault
from crawlerproj.browser.renderer import Renderer
from crawlerproj.browser.tab import PAGES_PER_CONTEXT
from crawlerproj.options import Options
from crawlerproj.records import Reason

PROSE = "Enough words to count as the content of a page. " * 20
SHOW = "const show = text => root.append(text); const get = url => fetch(url).then(r => r.text());"


def app(site: Site, script: str = "", body: str = "", path: str = "/", cookies: str = "") -> Job:
    html = f"<!doctype html><body><p id=root></p>{body}<script>{SHOW}{script}</script>"
    return Job(
        site.url(path), html.encode(), [("Content-Type", "text/html; charset=utf-8")], cookies
    )


def script(source: str) -> Reply:
    return Reply(source, content_type="text/javascript")


def access_to(*sites: Site, credentials: dict[str, str] | None = None) -> Access:
    """Only these sites can be reached, and only the first gets the credentials."""

    async def addresses(_host: str, port: int) -> list[str]:
        if port not in [site.port for site in sites]:
            raise PermissionError
        return ["127.0.0.1"]

    async def may_open(url: str) -> bool:
        return "/private" not in url

    def credentials_for(url: str) -> dict[str, str]:
        return (credentials or {}) if url.startswith(sites[0].url()) else {}

    return Access(addresses, credentials_for, may_open, lambda _url: None)


@asynccontextmanager
async def running(executable: str, access: Access, **options: object) -> AsyncIterator[Renderer]:
    renderer = Renderer(Options(**options), access, executable)
    try:
        yield renderer
    finally:
        await renderer.close()


def render(
    executable: str, access: Access, *jobs: Job, in_turn: bool = False, **options: object
) -> list[Rendered | RenderFault]:
    async def outcome(renderer: Renderer, job: Job) -> Rendered | RenderFault:
        try:
            return await renderer.render(job)
        except RenderFault as fault:
            return fault

    async def run() -> list[Rendered | RenderFault]:
        async with asyncio.timeout(120), running(executable, access, **options) as renderer:
            if in_turn:
                return [await outcome(renderer, job) for job in jobs]
            return await asyncio.gather(*(outcome(renderer, job) for job in jobs))

    return asyncio.run(run())


def shown(outcome: Rendered | RenderFault) -> str:
    assert isinstance(outcome, Rendered), outcome
    return re.search(r'<p id="root".*?>(.*?)</p>', outcome.html.decode())[1]


@pytest.fixture
def forbidden() -> Iterator[socket.socket]:
    """A port that the policy refuses. Nothing accepts, so a connection would stay in its queue."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


def test_a_page_is_read_once_it_has_settled_however_it_gets_there(chromium, serve):
    site = serve(
        {
            "/slow": slowly(1, "done"),
            "/step": "/slow",
            "/tick": "",
            "/held": Gate(""),
            "/module.js": script("export default 'done'"),
        }
    )
    full = f"<p>{PROSE}</p>"
    pages = {
        "requests in a row": app(site, "get('/step').then(get).then(show)"),
        "a request on a full page": app(site, "get('/slow').then(show)", full),
        "a module": app(site, "import('/module.js').then(module => show(module.default))"),
        "a timer": app(site, "setTimeout(show, 2500, 'done')"),
        "a spinner": app(
            site,
            "const i = setInterval(() => { show('done'); wait.remove(); clearInterval(i) }, 1500)",
            "<nav>Home</nav><div id=wait>Loading…</div>",
        ),
        "a clock": app(
            site, "show('done'); setInterval(() => t.innerText = Date.now(), 20)", "<i id=t></i>"
        ),
        "polling": app(
            site,
            "show('done'); (function poll() { get('/tick?' + Date.now()).then(poll) })()",
            full,
        ),
        "a long poll": app(site, "show('done'); get('/held')", full),
        "frames and observers": app(
            site,
            "const step = n => n ? requestAnimationFrame(() => step(n - 1)) : show('done');"
            "new IntersectionObserver(() => step(10)).observe(root)",
        ),
        "dialogs": app(site, "alert(1); confirm(2); prompt(3); show('done')"),
    }
    outcomes = render(chromium, access_to(site), *pages.values())
    assert dict(zip(pages, map(shown, outcomes), strict=True)) == dict.fromkeys(pages, "done")
    assert "/" not in site.fetched


def test_wait_for_may_come_before_or_after_the_click(chromium, serve):
    site = serve({})
    ready = "root.className = 'ready'"
    button = f"""<button onclick="show('clicked'); {ready}">More</button>"""
    late = f"setTimeout(() => {{ {ready}; document.body.append(t.content) }}, 2000)"
    before, after, absent, link, never = render(
        chromium,
        access_to(site),
        app(site, late, f"<p>{PROSE}</p><template id=t>{button}</template>"),
        app(site, body=button),
        app(site, f"show('no button'); {ready}"),
        app(site, f"show('stayed'); {ready}", "<form action=/away><button>Go</button></form>"),
        app(site, "show('text')"),
        wait_for=".ready",
        click="button",
        timeout=10,
    )
    assert [*map(shown, (before, after, absent, link))] == [
        "clicked",
        "clicked",
        "no button",
        "stayed",
    ]
    assert never.fate.reason is Reason.TIMEOUT
    assert "wait_for (.ready)" in never.fate.detail
    assert site.fetched == []


def test_a_navigation_is_reported_and_a_new_route_is_not(chromium, serve):
    site = serve({})
    full, form = f"<p>{PROSE}</p>", "<form id=f method=post action=/login></form>"
    once = "sessionStorage.n ? show('again') : (sessionStorage.n = 1, location.reload())"
    pages = render(
        chromium,
        access_to(site),
        app(site, "location.replace('/next#/route')"),
        app(site, body="<meta http-equiv=refresh content='0; url=/meta'>"),
        app(site, "location.hash = '#/home'; show(location.hash)"),
        app(site, "show(location.hash)", path="/#/one"),
        app(site, "show(location.hash)", path="/#/two"),
        app(site, "show('kept'); location = '/file.zip'", full),
        app(site, "location = '/login'", f"<nav>{PROSE}</nav>"),
        app(site, "show('kept'); f.submit()", full + form),
        app(site, "f.submit()", form),
        app(site, once, path="/#/three"),
        app(site, "location.reload()"),
        app(site, "show('kept'); history.back(); location = 'about:blank'", full),
        in_turn=True,
    )
    by_script, by_meta, *routes, download, framed, posted, only_posts, reloaded, loops, back = pages
    assert [*map(shown, (download, posted, back, reloaded))] == ["kept", "kept", "kept", "again"]
    assert f'href="{site.url("/file.zip")}"' in download.html.decode()
    assert b"<a hidden" not in posted.html
    assert framed.moves_to == site.url("/login")
    assert (only_posts.fate.reason, only_posts.transient) == (Reason.RENDER_ERROR, False)
    assert loops.fate.reason is Reason.REDIRECT_LOOP
    assert [by_script.moves_to, by_meta.moves_to] == site.urls("/next#/route", "/meta")
    assert [*map(shown, routes)] == ["#/home", "#/one", "#/two"]
    assert site.fetched == []


def test_only_what_a_page_needs_is_requested(chromium, serve):
    site = serve(
        {
            "/hop": redirect("/spy/hop"),
            "/frame-hop": redirect("/private/hop"),
            "/worker.js": script("fetch('/spy/worker').catch(() => postMessage(0))"),
            "*": "",
        }
    )
    body = """
        <link rel=stylesheet href=/style.css><link rel=prefetch href=/prefetched>
        <style>@font-face { font-family: f; src: url(/font) } p { font-family: f }</style>
        <script type=speculationrules>
          {"prefetch": [{"urls": ["/guessed"]}], "prerender": [{"urls": ["/prerendered"]}]}
        </script>
        <img src=/image><video src=/video autoplay></video>
        <script src=/promovolve-bootstrap.js></script>
        <iframe src=/frame></iframe><iframe src=/private></iframe><iframe src=/frame-hop></iframe>
        <a id=file href=/file download></a><a id=tab href=/tab target=_blank></a>
    """
    source = """
        ['/v1/imp?id=1', '/v1/serve/1', '/v1/imports', '/spy/1', '/hop'].forEach(get);
        navigator.sendBeacon('/beacon'); open('/popup'); tab.click(); file.click();
        navigator.serviceWorker.register('/service.js');
        new WebSocket(`ws://${location.host}/spy/socket`);
        new Worker('/worker.js').onmessage = () => setTimeout(show, 1000, 'done');
    """
    [page] = render(chromium, access_to(site), app(site, source, body), block_urls=["/spy/"])
    assert shown(page) == "done"
    wanted = {"/style.css", "/frame", "/frame-hop", "/v1/imports", "/hop", "/worker.js"}
    assert set(site.fetched) == wanted


def test_no_kind_of_connection_reaches_a_refused_address(chromium, serve, forbidden):
    port = forbidden.getsockname()[1]
    there = f"127.0.0.1:{port}"
    site = serve(
        {
            "/hop": redirect(f"http://{there}/"),
            "/worker.js": script(f"fetch('http://{there}/'); new WebSocket('ws://{there}/')"),
        }
    )
    body = f"""
        <link rel=preconnect href=http://{there}><link rel=prefetch href=http://{there}/>
        <script src=http://localhost:{port}/></script><iframe src=http://{there}/></iframe>
    """
    source = f"""
        get('/hop'); get('https://{there}/'); open('http://{there}/');
        new WebSocket('ws://{there}/'); new EventSource('http://{there}/');
        new Worker('/worker.js'); new SharedWorker('/worker.js');
        new WebTransport('https://{there}/');
        const peer = new RTCPeerConnection({{iceServers: [
            {{urls: 'stun:{there}'}},
            {{urls: 'turn:{there}?transport=tcp', username: 'u', credential: 'p'}},
        ]}});
        peer.createDataChannel(''); peer.setLocalDescription();
        setTimeout(show, 2000, 'done');
    """
    with closing(socket.socket(type=socket.SOCK_DGRAM)) as datagrams:
        datagrams.bind(("127.0.0.1", port))
        datagrams.setblocking(False)
        socket_only = app(site, "new WebSocket(`ws://${location.host}/socket`)")
        page, _ = render(chromium, access_to(site), app(site, source, body), socket_only)
        assert shown(page) == "done"
        assert {"/hop", "/worker.js", "/socket"} <= set(site.fetched)
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)
    with pytest.raises(BlockingIOError):
        forbidden.accept()


def test_credentials_follow_each_hop_and_outlast_a_context(chromium, serve):
    other = serve({"*": script("")})
    site = serve({"/out": redirect(other.url("/landed")), "*": script("")})
    other.routes["/back"] = redirect(site.url("/returned"))
    sources = [site.url("/own"), site.url("/out"), other.url("/direct"), other.url("/back")]
    body = "".join(f"<script src={source}></script>" for source in sources)
    source = "show(document.cookie.split('; ').sort().join()); document.cookie = 'trail=1'"
    pages = render(
        chromium,
        access_to(site, other, credentials={"X-Key": "secret", "Cookie": "login=secret"}),
        *[app(site, source, body, cookies="earned=1")] * (PAGES_PER_CONTEXT + 1),
        in_turn=True,
    )
    assert shown(pages[1]) == "earned=1,login=secret,trail=1"
    assert shown(pages[0]) == shown(pages[-1]) == "earned=1,login=secret"
    assert set(site.fetched) == {"/own", "/out", "/returned"}
    for request in site.requests:
        assert request.headers["X-Key"] == "secret"
        assert "login=secret" in request.headers["Cookie"]
        assert request.headers["User-Agent"] == Options().user_agent
    assert set(other.fetched) == {"/landed", "/direct", "/back"}
    assert not any("secret" in str(request.headers) for request in other.requests)


def test_the_users_cookies_reach_a_second_host_that_has_set_its_own(chromium, serve):
    site = serve({})
    cookie = {"Set-Cookie": "own=1"}
    api = serve({"*": Reply("", headers=cookie, content_type="text/javascript")})
    page = app(site, body=f"<script src={api.url()}></script>")
    access = access_to(api, site, credentials={"Cookie": "login=secret"})
    render(chromium, access, page, page, in_turn=True)
    assert ["login=secret" in request.headers["Cookie"] for request in api.requests] == [True] * 2


@pytest.mark.parametrize("careless", [False, True])
def test_certificates_and_the_signs_of_a_robot_follow_the_options(chromium, serve, careless):
    site = serve({"/app.js": script("show('loaded ')")}, tls=True)
    source = "show(`${navigator.webdriver} ${/ Chrome.\\d/.test(navigator.userAgent)}`)"
    page = app(site, source, "<script defer src=/app.js></script>")
    [page] = render(chromium, access_to(site), page, verify_tls=not careless, stealth=careless)
    assert shown(page) == ("false trueloaded " if careless else "true false")


def test_a_page_that_hangs_or_swells_fails_alone(chromium, serve):
    site = serve({"/down": Reply("", status=503)})
    spinning, swollen, clinging, starved, fine = render(
        chromium,
        access_to(site),
        app(site, "for (;;) {}"),
        app(site, "show('word '.repeat(30000))"),
        app(site, "show('read'); onbeforeunload = onpagehide = () => { for (;;) {} }"),
        app(site, "get('/down')"),
        app(site, "show('fine'); get('/down')"),
        in_turn=True,
        timeout=6,
        max_bytes=100_000,
    )
    assert (spinning.fate.reason, spinning.transient) == (Reason.TIMEOUT, True)
    assert (swollen.fate.reason, swollen.transient) == (Reason.TOO_LARGE, False)
    assert (starved.fate.reason, starved.transient) == (Reason.RENDER_ERROR, True)
    assert (shown(clinging), shown(fine)) == ("read", "fine")


def test_a_cancelled_page_gives_its_tab_back(chromium, serve):
    site = serve({"/held": Gate("")})

    async def run() -> Rendered:
        async with asyncio.timeout(120), running(chromium, access_to(site)) as renderer:
            held = [
                asyncio.create_task(renderer.render(app(site, "get('/held')"))) for _ in range(9)
            ]
            while not site.fetched:
                await asyncio.sleep(0.05)
            for task in held:
                task.cancel()
            return await renderer.render(app(site, "show('fine')"))

    assert shown(asyncio.run(run())) == "fine"


@pytest.mark.parametrize(
    ("complaint", "told"),
    [
        ("libnss3.so is missing", "libnss3.so is missing"),
        ("No usable sandbox!", "CRAWLERPROJ_NO_SANDBOX=1"),
    ],
)
def test_a_browser_that_cannot_start_is_needs_browser(serve, tmp_path, complaint, told):
    site = serve({})
    broken = tmp_path / "chromium"
    broken.write_text(f"#!/bin/sh\necho '{complaint}' >&2\nexit 127\n")
    broken.chmod(0o755)
    for fault in render(str(broken), access_to(site), app(site), app(site)):
        assert (fault.fate.reason, fault.transient) == (Reason.NEEDS_BROWSER, False)
        assert told in fault.fate.detail
