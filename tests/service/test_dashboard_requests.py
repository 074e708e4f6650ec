"""The dashboard's guards and forms, request by request."""

import html
import re
import uuid
from contextlib import ExitStack

import httpx
import pytest
from support import library, page
from support.replies import PATIENCE

from crawlerproj.service.http.dashboard.search import search
from crawlerproj.service.records import Job, Scope
from crawlerproj.service.results.reader import results_in

MARKUP = "\"'><script>alert(1)</script>"
JOB_VIEWS = ("", "/pages", "/left-out", "/why", "/changes")
# Each POST, and a scope that it needs.
WRITES = [
    ("/new/crawl", Scope.RUN),
    ("/new/batch", Scope.RUN),
    ("/jobs/x/stop", Scope.STOP),
    ("/sites/x/crawl", Scope.RUN),
    ("/sites/x/delete", Scope.SITES),
    *((f"/sites/{it}", s) for it in ("new", "draft", "x/edit") for s in (Scope.SITES, Scope.RUN)),
    *((f"/webhooks{it}", Scope.WEBHOOKS) for it in ("", "/x", "/x/delete", "/x/test")),
    ("/webhooks/x/deliveries/x/resend", Scope.WEBHOOKS),
    *((f"/keys{it}", Scope.KEYS) for it in ("", "/x/revoke")),
]


def values_in(text):
    """What a browser would send of a page's fields."""
    found = re.findall(r'<textarea [^>]*name="(\w+)"[^>]*>([^<]*)', text)
    found += re.findall(r'(?s)<select [^>]*name="(\w+)".*?value="(\w*)" selected', text)
    for tag in re.findall(r"<input [^>]*>", text):
        given = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if given["type"] != "checkbox" or tag.endswith(" checked>"):
            found.append((given["name"], given.get("value", "on" * tag.endswith(" checked>"))))
    values = {}
    for name, value in dict.fromkeys(found):
        values.setdefault(name, []).append(html.unescape(value))
    return values


class Visitor(httpx.Client):
    def submit(self, path, **typed):
        return self.post(path, data=values_in(self.get(path).text) | typed)


@pytest.fixture
def visit(service):
    """`visit(api)` gives a client that is signed in with that key, and `visit()` a stranger."""
    with ExitStack() as clients:

        def visitor(api=None):
            client = Visitor(base_url=service.origin, timeout=PATIENCE, trust_env=False)
            clients.enter_context(client)
            if api:
                assert client.submit("/sign-in", key=api.key).status_code == 303
            return client

        yield visitor


def test_signing_in_sets_a_guarded_cookie_and_leads_back(visit, api):
    visitor = visit()
    sign_in = visitor.get("/jobs?status=failed").headers["location"]
    refused = visitor.submit(sign_in, key="cp_wrong")
    assert (refused.status_code, "cp_wrong" in refused.text) == (400, False)

    answer = visitor.submit(sign_in, key=api.key)

    assert answer.headers["location"] == "/jobs?status=failed"
    flags = set(answer.headers["set-cookie"].split("; "))
    assert {"HttpOnly", "SameSite=lax", "Secure"} & flags == {"HttpOnly", "SameSite=lax"}
    form = values_in(visitor.get("/sign-in").text) | {"key": api.key}
    proxied = visitor.post("/sign-in", data=form, headers={"x-forwarded-proto": "https"})
    assert "Secure" in proxied.headers["set-cookie"]


def test_signing_in_never_leads_to_another_site(visit, api):
    visitor = visit()
    for onward in ("//a.example", "/\\a.example", "https://a.example", "/\t/a.example", "a"):
        assert visitor.submit("/sign-in", key=api.key, next=onward).headers["location"] == "/"


def test_signing_in_needs_the_token_of_this_browser(visit, api):
    visitor = visit()
    form = values_in(visitor.get("/sign-in").text) | {"key": api.key}
    elsewhere = {"sec-fetch-site": "same-site"}
    assert visitor.post("/sign-in", data={"key": api.key}).status_code == 403
    assert visitor.post("/sign-in", data=form, headers=elsewhere).status_code == 403
    assert visit().post("/sign-in", data=form).status_code == 403


def test_every_write_needs_the_token_of_its_session(visit, api):
    visitor, others = visit(api), values_in(visit(api).get("/jobs").text)
    for path in ["/sign-out", *dict(WRITES)]:
        for form in ({}, others):
            assert "form is out of date" in visitor.post(path, data=form).text, path
    cookies = dict(visitor.cookies)
    visitor.post("/sign-out", data=values_in(visitor.get("/jobs").text))
    visitor.cookies = cookies
    assert visitor.get("/jobs").status_code == 303


@pytest.mark.parametrize("lacking", Scope)
def test_what_a_key_may_not_do_is_neither_done_nor_offered(visit, service, lacking):
    api = service.new_client(uuid.uuid4().hex, [it for it in Scope if it != lacking])
    visitor = visit(api)
    home = visitor.get("/", follow_redirects=True).text
    for path in [path for path, scope in WRITES if scope == lacking]:
        assert f"lacks the scope {lacking}" in visitor.post(path, data=values_in(home)).text, path
    if lacking == Scope.READ:
        reads = [f"/jobs/x{view}" for view in (*JOB_VIEWS, "/page?url=x")]
        reads += ["/jobs", "/files/x", "/sites", "/sites/x", "/sites/x/pages", "/sites/x/edit"]
        assert {visitor.get(path).status_code for path in reads} == {403}
    offers = home + visitor.get("/sites").text
    for link in set(re.findall(r'<a [^>]*href="(/[^"]*)"', offers)):
        assert visitor.get(link, follow_redirects=True).status_code == 200, link


def test_a_job_s_pages_stay_text_and_in_their_workspace(visit, service, api, serve):
    site = serve(library(30) | {"/books/1": page(MARKUP, body=html.escape(MARKUP))})
    saved = api.data("POST", "/sites", json={"name": MARKUP, "options": {"urls": [site.url()]}})
    job = api.ended(api.data("POST", f"/sites/{saved['id']}/crawl")["id"])["id"]
    visitor, stranger = visit(api), visit(service.new_client(uuid.uuid4().hex))
    record = f"/jobs/{job}/page?url={site.url('/books/1')}"
    paths = [record, *(f"/jobs/{job}{view}" for view in (*JOB_VIEWS, f"/pages?q={MARKUP}"))]
    paths += [f"/sites/{saved['id']}{view}" for view in ("", "/edit", "/pages")]

    for path in paths:
        answer = visitor.get(path)
        assert (answer.status_code, "<script>" in answer.text) == (200, False), path
        assert stranger.get(path).status_code == 404
    [file] = re.findall(r"/files/[\w-]+", visitor.get(record).text)
    download = visitor.get(file)
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    assert stranger.get(file).status_code == 404
    token = values_in(stranger.get("/jobs").text)
    for path in (f"/jobs/{job}/stop", f"/sites/{saved['id']}/delete"):
        assert stranger.post(path, data=token).status_code == 404
    for odd in ("", "%00", "/", "http://[", "mailto:a", MARKUP, "9" * 5000):
        for view in ("page?url", "why?url", "pages?q", "pages?skip", "left-out?reason"):
            answer = visitor.get(f"/jobs/{job}/{view}={odd}")
            assert (answer.status_code < 500, "<script>" in answer.text) == (True, False)

    assert "Page 2 of 2" in visitor.get(f"/jobs/{job}/pages?page=2").text
    first = visitor.get(f"/jobs/{job}/pages?q=books").text
    [rest] = re.findall(r'rel="next" href="([^"]+)"', first)
    last = visitor.get(f"/jobs/{job}/pages{html.unescape(rest)}").text
    assert (first + last).count("/page?url=") == 30  # The home page only links to them.
    assert "Without:" not in first
    assert "Without: unicorns" in visitor.get(f"/jobs/{job}/pages?q=books+unicorns").text
    with results_in(service.data / "jobs" / job, Job(workspace="", product="", input={})) as it:
        (it.folder.path / ".crawlerproj.search").unlink()
        steps = [search(it, "books", skip=0, maximum=25, seconds=0) for _ in range(2)]
        assert [(step.total, step.waiting) for step in steps] == [(31, 30), (31, 29)]


def test_a_refused_form_keeps_all_but_secrets(visit, api, serve):
    visitor, url = visit(api), serve({}).url()
    secrets = {"headers": "X-Token: sesame", "cookies": "a=sesame; b=sesame"}

    answer = visitor.submit("/new/crawl", urls=f"{url}\nftp://x", target=f"({MARKUP}", **secrets)

    kept = values_in(answer.text)
    assert (answer.status_code, kept["target"]) == (400, [f"({MARKUP}"])
    assert re.search(r'id="urls-notes">\s*<p class="issue">entry 2: ', answer.text)
    assert re.search(r'id="target-notes">\s*<p class="issue">', answer.text)
    assert not re.search("sesame|<script>", answer.text)
    again = visitor.post("/new/crawl", data=kept | {"urls": url, "target": ""})
    assert "type the value of X-Token" in again.text
    assert "sesame" not in visitor.submit("/new/crawl", urls=url, headers="Bearer sesame").text
    assert api.data("GET", "/scrapers/jobs") == []


def test_a_pasted_list_may_be_large(visit, api, serve):
    urls = serve({}).urls(*(f"/{'x' * 500}/{number}" for number in range(3000)))
    visitor = visit(api)
    job = visitor.submit("/new/batch", list="\n".join([*urls, "ftp://x"])).headers["location"]
    api.stop(job.rpartition("/")[2])
    assert "Line 3001: " in visitor.get(job).text


def test_editing_a_site_changes_only_what_was_changed(visit, api, serve):
    site = serve(library(1))
    options = {
        "urls": [site.url()],
        "maxDepth": 0,
        "excludePaths": ["/a/*", "/b"],
        "include": "/x,/y",
        "extract": {"tags": ["a.tag"], "head": "h1"},
        "retries": 7,
        "robots": False,
        "headers": {"X-Token": "sesame"},
        "cookies": "id=sesame",
    }
    saved = api.data("POST", "/sites", json={"name": "Old", "options": options})
    visitor, path = visit(api), f"/sites/{saved['id']}"
    assert "sesame" not in visitor.get(path).text + visitor.get(f"{path}/edit").text

    assert visitor.submit(f"{path}/edit", name="New").status_code == 303
    assert api.data("GET", path) == saved | {"name": "New"}

    rules = values_in(visitor.get(f"{path}/edit").text)["extract"][0] + "\nfirst=p"
    visitor.submit(f"{path}/edit", exclude="/c", extract=rules, headers="X-Token: ***\nX-More: 1")
    expected = saved["options"] | {
        "exclude": ["/c"],
        "headers": {"X-Token": "***", "X-More": "***"},
    }
    expected["extract"] = options["extract"] | {"first": "p"}
    del expected["excludePaths"]
    assert api.data("GET", path)["options"] == expected
    api.ended(api.data("POST", f"{path}/crawl")["id"])
    assert site.requests_for("/")[0].headers["X-Token"] == "sesame"
    assert "give the values again" in visitor.submit(f"{path}/edit", urls=serve({}).url()).text
