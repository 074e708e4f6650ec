"""Crawls behind a login."""

import json
import stat
import subprocess
import sys

import pytest
from support import Reply, library, page, redirect, status
from support.members import FORM, Members, login_at
from support.replies import PATIENCE

SHOWN = FORM.format(action="/session")
WALLS = {
    "redirect": None,
    "form in place": SHOWN,
    "403 with a form": Reply(SHOWN, 403),
    "401": status(401),
    "refresh": '<meta http-equiv="refresh" content="0; url=/enter?next=/">',
}


@pytest.mark.parametrize("wall", ["redirect", "form in place", "403 with a form", "401"])
def test_a_session_that_runs_out_is_renewed_once_for_all_pages_in_flight(serve, crawl, wall):
    members = Members(lifetime=15, wall=WALLS[wall])
    site = serve(members.routes(library(35)))

    result = crawl(site.url(), login=login_at(site.url("/enter")), concurrency=8)

    assert (result.verdict, len(result.records), members.attempts) == ("complete", 36, 3)
    for secret in ("sesam", *members.sessions):
        assert result.files_containing(secret) == []
        assert secret not in result.output


def test_pages_closed_to_the_account_do_not_cost_a_sign_in_each(serve, crawl):
    members = Members()
    closed = {f"/books/{number}": redirect("/enter") for number in range(2, 12)}
    site = serve(members.routes(library(12) | closed))

    result = crawl(site.url(), login=login_at(site.url("/enter")), concurrency=1)

    assert result.paths == ["/", "/books/1", "/books/12"]
    assert {result.fate(site.url(path)) for path in closed} == {"failed/login_required"}
    assert members.attempts == 3


@pytest.mark.parametrize("refusal", [SHOWN, page("No"), status(403), status(503), redirect("/")])
def test_a_refused_sign_in_is_not_repeated(serve, crawl, refusal):
    site = serve(Members().routes(library(2)) | {"/session": refusal})

    result = crawl(site.url(), login=login_at(site.url("/enter")))

    assert (result.exit, len(site.requests_for("/session"))) == (1, 1)
    assert "Could not sign in" in result.output
    assert "sesam" not in result.output


def test_a_crawl_whose_password_has_changed_stops_and_can_be_resumed(serve, crawl):
    members = Members(lifetime=4)

    def change_password(_request):
        members.password = "new"
        return page("First")

    site = serve(members.routes(library(9) | {"/books/1": change_password}))

    assert (crawl(site.url(), login=login_at(site.url("/enter"))).exit, members.attempts) == (1, 2)
    result = crawl(site.url(), login=login_at(site.url("/enter"), "new"))
    assert (result.verdict, len(result.records)) == ("complete", 10)


def test_a_misnamed_field_costs_no_attempt(serve, crawl):
    members = Members()
    site = serve(members.routes(library(1)))

    result = crawl(site.url(), login={"url": site.url("/enter"), "fields": {"pass": "x"}})

    assert (result.exit, members.attempts) == (1, 0)
    assert "no field named pass. It has: token, user, password" in result.output


@pytest.mark.parametrize(("way", "exit"), [("url", 2), ("action", 1), ("307", 1)])
def test_the_password_goes_to_no_other_host(serve, crawl, way, exit):
    other = serve({"*": SHOWN})
    form = FORM.format(action=other.url("/take") if way == "action" else "/session")
    site = serve({"/": page("Home"), "/enter": form, "/session": redirect(other.url(), 307)})

    result = crawl(site.url(), login=login_at((other if way == "url" else site).url("/enter")))

    assert (result.exit, other.requests) == (exit, [])
    assert "credential_hosts" in result.output


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("has_session", [True, False])
def test_a_recrawl_keeps_the_pages_that_now_ask_to_sign_in(serve, crawl, wall, has_session):
    site = serve(library(3))
    before = crawl(site.url()).records
    site.routes = Members(wall=WALLS[wall]).routes(library(3)) | {
        "/books/1": site.routes["/books/1"]
    }

    result = crawl(site.url(), cookies={"session": "old"} if has_session else {})

    assert result.verdict == "incomplete"
    assert [it["markdown"] for it in result.records] == [it["markdown"] for it in before]
    assert result.fate(site.url("/books/2")) == "failed/login_required"
    assert "gone" not in result.output


def test_pages_that_only_mention_or_offer_a_sign_in_are_no_loss(serve, crawl):
    box = '<div><form method="post"><input type="password" name="p"></form></div>'
    routes = {
        "/": page("Home", "/login", "/old", "/boxed"),
        "/login": SHOWN,
        "/old": redirect("/docs/login"),
        "/docs/login": page("Login, explained"),
        "/boxed": page("Boxed", body=box),
    }
    site = serve(routes)

    result = crawl(site.url(), cookies={"session": "any"})

    assert result.verdict == "complete"
    assert {"/boxed", "/docs/login"} <= set(result.paths)


def test_a_redirect_to_single_sign_on_is_a_loss_and_is_not_followed(serve, crawl):
    provider = serve({"*": SHOWN})
    site = serve(
        {"/": page("Home", "/a"), "/a": redirect(provider.url("/oauth/authorize?state=1"))}
    )

    result = crawl(site.url(), cookies={"session": "old"})

    assert (result.fate(site.url("/a")), provider.requests) == ("failed/login_required", [])


def test_actions_are_requested_neither_by_link_nor_by_redirect_nor_as_samples(serve, crawl):
    edits = [f"/wiki?page={number}&action=edit" for number in range(20)]
    home = page("Home", "/away", "/notes/7/edit", *edits, body='<a href="/bye">Log out</a>')
    site = serve({"/": home, "/away": redirect("/logout"), "*": lambda it: page(it.path)})

    result = crawl(site.url(), headers={"Authorization": "x"}, include=["/*", "/notes/*/edit"])

    assert sorted(site.fetched) == ["/", "/away", "/notes/7/edit"]
    assert {result.fate(url) for url in site.urls("/bye", "/logout", *edits)} == {"skipped/action"}
    assert result.verdict == "complete"


def drawn_form(target="/session"):
    return f"""<div id=root></div><script>
    root.innerHTML = '<input id=user><button>Next</button>';
    root.lastChild.onclick = () => {{
      const name = user.value;
      root.innerHTML = '<input id=password type=password><button>Go</button>';
      root.lastChild.onclick = async () => {{
        const body = new URLSearchParams({{token: 't-1', user: name, password: password.value}});
        const answer = await fetch('{target}', {{method: 'POST', body}});
        if (await answer.text() == 'Welcome') location = '/welcome';
      }};
    }};</script>"""


@pytest.mark.usefixtures("chromium")
def test_a_form_that_scripts_draw_is_filled_in_the_browser(serve, crawl):
    members = Members(lifetime=4)
    site = serve(members.routes(library(5)) | {"/enter": drawn_form(), "/welcome": "Hello"})

    result = crawl(site.url(), login=login_at(site.url("/enter")))

    assert (result.verdict, len(result.records), members.attempts) == ("complete", 6, 2)


@pytest.mark.usefixtures("chromium")
def test_a_sign_in_that_is_refused_in_the_browser_is_not_repeated(serve, crawl):
    members = Members()
    site = serve(members.routes(library(1)) | {"/enter": drawn_form()})

    result = crawl(site.url(), login=login_at(site.url("/enter"), "guesswork"))

    assert (result.exit, members.attempts) == (1, 1)
    assert "refused" in result.output
    assert "guesswork" not in result.output


@pytest.mark.usefixtures("chromium")
def test_an_error_page_in_the_browser_is_no_sign_in(serve, crawl):
    site = serve({"/": page("Public"), "/enter": SHOWN, "/session": status(500)})

    result = crawl(site.url(), login=login_at(site.url("/enter")), render="always")

    assert result.exit == 1
    assert "status 500" in result.output


@pytest.mark.usefixtures("chromium")
def test_the_browser_sends_the_password_to_no_other_host(serve, crawl):
    other = serve({"*": "Welcome"})
    site = serve({"/": page("Home"), "/enter": drawn_form(other.url("/take"))})

    result = crawl(site.url(), login=login_at(site.url("/enter")))

    assert (result.exit, other.requests) == (1, [])
    assert "credential_hosts" in result.output


def test_a_form_that_needs_scripts_says_so_without_a_browser(serve, crawl):
    site = serve({"/enter": drawn_form()})

    result = crawl(site.url(), login=login_at(site.url("/enter")), render="never")

    assert result.exit == 1
    assert "no form that works without scripts" in result.output


@pytest.mark.usefixtures("chromium")
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_browser_and_the_client_share_their_cookies(serve, crawl, tmp_path, host):
    app = """<div id=root></div><script>fetch('/api/text').then(it => it.text()).then(text => {
      document.cookie = 'scripted=3'; document.cookie = 'spent=; max-age=0';
      root.innerHTML = text })</script>"""
    text = Reply(page("App", "/next"), headers={"Set-Cookie": "session=new; Path=/; HttpOnly"})
    site = serve({"/": app, "/api/text": text, "/next": page("Next")}, host=host)
    given = [("/api", "key", "1"), ("/", "session", "old"), ("/", "spent", "2")]
    lines = (f"{host}\tFALSE\t{path}\tFALSE\t0\t{name}\t{it}\n" for path, name, it in given)
    (tmp_path / "cookies.txt").write_text("".join(lines))

    crawl(site.url(), cookies_file="cookies.txt")

    def sent(path):
        return sorted(site.requests_for(path)[0].headers["Cookie"].split("; "))

    assert sent("/api/text") == ["key=1", "session=old", "spent=2"]
    assert sent("/next") == ["scripted=3", "session=new"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_the_login_command_needs_a_display(crawl):
    crawl.env |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}

    result = crawl.command("login", "http://127.0.0.1/", "--save", "state.json")

    assert result.exit == 2
    assert "no display" in result.stderr


def test_the_login_command_saves_a_private_file_that_a_crawl_can_use(serve, crawl, chromium):
    members = Members()
    cookie = {"Set-Cookie": f"session={members.open_session()}; HttpOnly"}
    site = serve(members.routes(library(1)) | {"/sso": Reply("Welcome", headers=cookie)})
    headless = crawl.folder / "headless"
    headless.write_text(f'#!/bin/sh\nexec "{chromium}" --headless "$@"\n')
    headless.chmod(0o700)
    crawl.env |= {"DISPLAY": ":none", "CRAWLERPROJ_CHROMIUM": str(headless)}
    saved = crawl.folder / "state.json"
    command = [sys.executable, "-m", "crawlerproj", "login", site.url("/sso"), "--save", saved]

    subprocess.run(command, input=b"\n", env=crawl.env, timeout=PATIENCE, check=True)

    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert [it["name"] for it in json.loads(saved.read_text())["cookies"]] == ["session"]
    assert crawl(site.url(), cookies_file=saved).paths == ["/", "/books/1"]
