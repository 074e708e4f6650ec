"""When a crawl uses the browser, and what it does without one."""

import json

import pytest
from support import Reply, page, redirect

TEXT = "<p>These words were written by a script, and are long enough to be a page's content.</p>"


def shell(script):
    show = "const show = html => { document.getElementById('root').innerHTML = html };"
    return f'<title>App</title><div id="root"></div><script>{show}{script}</script>'


def app(html):
    return shell(f"show({json.dumps(html)})")


SITE = {
    "/": page("Home", "/app"),
    "/app": app(f'<h1>Drawn</h1>{TEXT}<a href="/behind">On</a>'),
    "/behind": page("Behind"),
}


@pytest.mark.usefixtures("chromium")
def test_only_a_shell_is_rendered_and_it_is_fetched_once(serve, crawl):
    site = serve(SITE)

    result = crawl(site.url())

    assert [record["rendered"] for record in result.records] == [False, True, False]
    assert "written by a script" in result.record(site.url("/app"))["markdown"]
    assert len(site.requests_for("/app")) == 1


@pytest.mark.usefixtures("chromium")
def test_a_script_redirect_obeys_scope_and_robots(serve, crawl):
    other = serve({"/": page("Elsewhere")})
    moves = {"/in": "/behind", "/out": other.url(), "/door": "/private"}
    routes = {path: shell(f"location.replace({json.dumps(to)})") for path, to in moves.items()}
    routes["/wall"] = app("<p>Please confirm you are human.</p><div class=g-recaptcha></div>")
    offer = json.dumps(f'{TEXT * 4}<a href="notes">Notes</a>')
    routes["/get"] = shell(f"show({offer}); history.pushState(0, '', '/v2/'); location = 'a.zip'")
    routes["/v2/a.zip"] = Reply(b"PK", content_type="application/zip")
    routes["/v2/notes"] = page("Notes")
    robots = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
    site = serve(
        SITE | routes | {"/": page("Home", *moves, "/wall", "/get"), "/robots.txt": robots}
    )

    result = crawl(site.url())

    assert result.paths == ["/", "/behind", "/get", "/v2/notes"]
    assert "a.zip" not in result.record(site.url("/get"))["markdown"]
    assert result.fate(site.url("/v2/a.zip")) == "skipped/not_html"
    assert result.fate(site.url("/wall")) == "failed/blocked"
    assert result.fate(other.url()) == "skipped/domain"
    assert result.fate(site.url("/private")) == "skipped/robots"
    assert other.fetched == site.requests_for("/private") == []


def test_a_shell_fails_by_name_when_rendering_is_off(serve, crawl):
    site = serve(SITE)

    result = crawl(site.url(), render="never")

    assert result.fate(site.url("/app")) == "failed/needs_browser"
    assert result.verdict == "incomplete"


def test_without_chromium_the_summary_says_how_to_install_it(serve, crawl):
    site = serve(SITE)
    crawl.env["CRAWLERPROJ_CHROMIUM"] = str(crawl.folder / "no-such-browser")

    result = crawl(site.url())

    assert result.fate(site.url("/app")) == "failed/needs_browser"
    assert "install" in result.output.partition("Some pages need Chromium")[2].lower()


def test_a_crawl_that_needs_no_browser_never_imports_one(serve, crawl):
    site = serve({"/": page("Home")})
    arguments = ["-X", "importtime", "-m", "crawlerproj", "crawl", site.url(), "-o", crawl.out]

    result = crawl.python(*arguments).finish()

    assert (result.exit, "aiohttp" in result.stderr) == (0, True)
    assert "playwright" not in result.stderr


def test_an_option_that_needs_a_browser_is_refused_with_rendering_off(crawl):
    result = crawl("http://127.0.0.1:9/", render="never", ad_slots=True)

    assert (result.exit, "ad_slots" in result.output) == (2, True)


@pytest.mark.usefixtures("chromium")
def test_a_page_that_was_still_growing_limits_the_crawl_even_from_the_cache(serve, crawl):
    more = f"root.insertAdjacentHTML('beforeend', `<div style=height:900px>{TEXT}</div>`)"
    site = serve({"/": shell(f"(onscroll = () => {more})()")})

    for cache in ("revalidate", "offline"):
        result = crawl(site.url(), scroll=2, cache=cache)

        why = "still growing at the limit of `scroll` (2)"
        assert result.verdict == "limited"
        assert result.report["still_growing"] == {site.url(): why}
        assert result.rows[site.url()]["detail"] == why
        assert result.record(site.url())["still_growing"] is True
        assert why in result.output


@pytest.mark.usefixtures("chromium")
def test_a_cookie_that_a_script_sets_opens_the_pages_behind_it(serve, crawl):
    def behind(name, title, wall):
        return lambda request: page(title) if name in request.headers.get("Cookie", "") else wall

    def setting(name, then, words=""):
        return f"{words}<script>document.cookie = '{name}=' + Math.random(); {then}</script>"

    reload = "setTimeout(() => location.reload(), 50)"
    routes = {f"/{n}": behind("zone", f"Page {n}", setting("zone", reload)) for n in range(3)}
    routes["/worded"] = behind("seen", "Worded", setting("seen", reload, TEXT))
    routes["/gated"] = behind("pass", "Gated", redirect("/gate"))
    routes["/never"] = setting("vain", reload)
    site = serve(
        routes | {"/": page("Home", *routes), "/gate": setting("pass", "location = '/gated'")}
    )

    result = crawl(site.url())

    titles = {record["title"] for record in result.records}
    assert titles == {"Home", "Page 0", "Page 1", "Page 2", "Worded", "Gated"}
    assert result.fate(site.url("/never")) == "failed/redirect_loop"
    assert len(site.requests_for("/never")) == 3


def test_a_plain_stub_is_a_redirect_without_a_browser(serve, crawl):
    stub = f'{TEXT}<a href="v2/">Go on</a><script>location.replace("v2/")</script>'
    site = serve({"/": stub, "/v2/": page("Manual")})

    result = crawl(site.url(), render="never")

    assert (result.paths, result.verdict) == (["/v2/"], "complete")


@pytest.mark.usefixtures("chromium")
def test_an_app_that_comes_with_404_is_read_at_the_routes_that_it_knows(serve, crawl):
    paths = ["/guide", "/api/keys", "/api/nothing", "/gone", "/away", "/plain"]
    views = {"/": TEXT + "".join(f'<a href="{path}">On</a>' for path in paths)}
    views |= {path: f"<h1>About {path}</h1>{TEXT}" for path in paths[:2]}
    apology = "`<h1>Lost in space</h1><p>No ${location.pathname} orbits here.</p>`"
    routed = shell(f"show({json.dumps(views)}[location.pathname] ?? {apology})")
    homeward = "<script>if (location.pathname) location = '/'</script>"
    bodies = {"*": routed, "/away": homeward, "/plain": page("No such thing")}
    site = serve({path: Reply(body, status=404) for path, body in bodies.items()})

    result = crawl(site.url())

    assert (result.paths, result.verdict) == (["/", "/api/keys", "/guide"], "complete")
    assert {result.fate(site.url(path)) for path in paths[2:]} == {"failed/http_error"}
    assert crawl(site.url(), render="never", fresh=True).fate(site.url()) == "failed/needs_browser"


def test_click_repeat_is_refused_with_nothing_to_click(serve, crawl):
    assert "click_repeat needs click" in crawl(serve(SITE).url(), click_repeat=True).output
