"""`download` and `check_links`: what is asked for after the last page."""

import csv
import errno
import gzip
import hashlib
import os
import signal

import pytest
from support import page, redirect, status
from support.replies import Gate, Reply, in_turn, slowly

from crawlerproj.engine.followups.link_checks import outcome_of
from crawlerproj.options import Options
from crawlerproj.preview.report import for_the_sample
from crawlerproj.records import Reason, failed
from crawlerproj.results.export.pages import links_of
from crawlerproj.results.saved_files import file_of
from crawlerproj.store.folder import Folder

PDF, PNG = b"%PDF-1.4 tides", b"\x89PNG\r\n\x1a\n" + bytes(range(256))
WANTED = ["image/*", "application/pdf"]


def served(body, content_type="image/png", **headers):
    tag = f'"{hashlib.sha256(body).hexdigest()}"'
    whole = Reply(body, headers={"ETag": tag, **headers}, content_type=content_type)
    return lambda request: Reply(status=304) if request.headers["If-None-Match"] == tag else whole


def pictures(*urls):
    return "".join(f'<p><img alt="A view of the pier" src="{url}"></p>' for url in urls)


def table(result, name, key="url"):
    with (result.out / name).open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def contents(result):
    rows = table(result, "files.csv").values()
    assert {result.out / row["file"] for row in rows} == set(result.out.glob("files/*/*"))
    return {row["url"]: (result.out / row["file"]).read_bytes() for row in rows}


def test_wanted_files_are_saved_and_the_others_have_a_reason(serve, crawl):
    cdn = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /secret", content_type="text/plain"),
            "/pier.png": served(gzip.compress(PNG), **{"Content-Encoding": "gzip"}),
            "/flaky.png": in_turn(status(500), served(PNG)),
            "/huge.png": served(PNG * 100),
            "/cut.png": served(PNG, **{"Content-Length": "999", "Connection": "close"}),
        }
    )
    elsewhere = cdn.urls("/flaky.png", "/huge.png", "/cut.png", "/dead.png", "/secret.png")
    home = page("Home", "/old", "/all.zip", body=pictures("/moved.png", *elsewhere))
    sneaky = "/get?name=../../outside.pdf"
    site = serve(
        {
            "/": home,
            "/old": redirect(sneaky),
            "/get": served(PDF, "application/octet-stream"),
            "/all.zip": served(b"PK", "application/zip"),
            "/moved.png": redirect(cdn.url("/pier.png")),
        }
    )

    result = crawl(site.url(), download=WANTED, max_bytes=9000, retries=1, headers={"X-Key": "k"})

    saved = {site.url(sneaky): PDF, site.url("/moved.png"): PNG, cdn.url("/flaky.png"): PNG}
    assert contents(result) == saved
    row = table(result, "files.csv")[site.url(sneaky)]
    assert (row["media_type"], row["page"]) == ("application/pdf", site.url())
    assert (row["bytes"], row["sha256"]) == (str(len(PDF)), hashlib.sha256(PDF).hexdigest())
    missing = table(result, "files-missing.csv")
    reasons = ["too_large", "connection", "http_error", "robots"]
    assert [missing[url]["reason"] for url in elsewhere[1:]] == reasons
    assert (result.verdict, result.report["files"]["lost"]) == ("incomplete", 2)
    assert site.requests_for("/moved.png")[0].headers["X-Key"] == "k"
    assert not any(request.headers["X-Key"] for request in cdn.requests)
    with Folder(result.out) as folder:
        view = folder.view(folder.runs.latest().id)
        assert file_of(view, links_of(view, Options()), site.url("/old")) == row["file"]


def test_a_recrawl_fetches_what_changed_and_removes_only_what_is_gone(serve, crawl):
    names = ["/same.png", "/deleted.png", "/changed.png", "/unlinked.png"]
    site = serve({"/": page("Home", body=pictures(*names)), "*": served(PNG)})
    first = table(crawl(site.url(), download=WANTED), "files.csv")
    (crawl.out / first[site.url("/deleted.png")]["file"]).unlink()
    site.routes |= {"/": page("Home", body=pictures(*names[:3])), "/changed.png": status(500)}

    doubtful = crawl(site.url(), download=WANTED, retries=0)

    assert doubtful.verdict == "incomplete"
    assert all((crawl.out / row["file"]).read_bytes() == PNG for row in first.values())
    assert site.requests_for("/same.png")[-1].headers["If-None-Match"]

    site.routes["/changed.png"] = served(PNG + b"new")
    now = dict(zip(site.urls(*names[:3]), [PNG, PNG, PNG + b"new"], strict=True))
    assert contents(crawl(site.url(), download=WANTED)) == now

    site.requests.clear()
    offline = crawl(site.url(), download=WANTED, cache="offline")
    assert (contents(offline), offline.verdict, site.requests) == (now, "complete", [])


@pytest.mark.parametrize("signum", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_crawl_goes_on_with_the_files_that_are_left(serve, crawl, signum):
    gate = Gate(served(PNG))
    home = page("Home", body=pictures("/a.png", "/b.png"))
    site = serve({"/": home, "/a.png": served(PNG), "/b.png": gate})
    running = crawl.start(site.url(), download=WANTED, concurrency=1)
    running.wait_at(gate)
    running.send(signum)
    assert running.finish().exit in (130, -signal.SIGKILL)
    gate.open()

    result = crawl(site.url(), download=WANTED, concurrency=1)

    assert contents(result) == dict.fromkeys(site.urls("/a.png", "/b.png"), PNG)
    assert (result.verdict, site.fetched.count("/")) == ("complete", 1)


def test_max_time_leaves_files_with_a_reason(serve, crawl):
    site = serve({"/": page("Home", body=pictures("/a.png")), "/a.png": Gate(served(PNG))})

    result = crawl(site.url(), download=WANTED, max_time=2)

    assert (result.verdict, result.report["files"]["missing"]) == ("limited", {"budget": 1})


def test_links_to_other_sites_are_alive_broken_or_unknown(serve, crawl):
    other = serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /secret", content_type="text/plain"),
            "/alive": page("Alive", "/deeper"),
            "/moved": redirect("/dead"),
            "/slow": slowly(3, page("Slow")),
            **{f"/{code}": status(code) for code in (401, 403, 429, 500, 999)},
        }
    )
    expected = {
        "/alive": "alive",
        **dict.fromkeys(["/dead", "/moved", "/500"], "failed"),
        **dict.fromkeys(["/401", "/403", "/429", "/999", "/secret", "/slow"], "unknown"),
    }
    site = serve({"/": page("Home", *other.urls(*expected))})

    result = crawl(site.url(), check_links=True, formats=["links"], retries=0, timeout=1)

    rows = table(result, "links.csv", "target")
    assert {path: rows[other.url(path)]["outcome"] for path in expected} == expected
    assert result.report["link_checks"] == {"alive": 1, "broken": 3, "unknown": 6}
    assert result.verdict == "complete"
    assert not {"/deeper", "/secret"}.intersection(other.fetched)


def test_the_last_worker_of_a_shared_crawl_saves_and_checks(serve, crawl, postgres):
    other = serve({"/a.png": served(PNG)})
    home = page("Home", other.url("/dead"), "/b.pdf", body=pictures(other.url("/a.png")))
    site = serve({"/": home, "/b.pdf": served(PDF, "application/pdf")})

    result = crawl(
        site.url(), download=WANTED, check_links=True, store=postgres.url, crawl_id="files", limit=5
    )

    assert contents(result) == {other.url("/a.png"): PNG, site.url("/b.pdf"): PDF}
    assert (result.verdict, result.report["link_checks"]["broken"]) == ("complete", 1)


def test_a_preview_saves_and_checks_nothing():
    given = {"download": WANTED, "check_links": True}
    sample = Options(**given | for_the_sample(given, Options(**given)))

    assert (list(sample.download), sample.check_links) == ([], False)


def test_no_image_or_redirect_signs_the_session_out(serve, crawl):
    other = serve({})
    icons = ["/icons/delete.png", "/logout.png"]
    home = page("Home", other.url("/go"), body=pictures("/logout", *icons))
    site = serve({"/": home, **dict.fromkeys(icons, served(PNG))})
    other.routes["/go"] = redirect(site.url("/logout"))

    result = crawl(site.url(), download=WANTED, check_links=True, cookies={"session": "s"})

    assert not site.requests_for("/logout")
    assert contents(result) == dict.fromkeys(site.urls(*icons), PNG)
    assert table(result, "files-missing.csv")[site.url("/logout")]["reason"] == "action"
    assert result.report["link_checks"]["unknown"] == 1


def test_links_that_a_budget_left_unchecked_limit_the_verdict(serve, crawl):
    other = serve({"*": page("Alive")})
    site = serve({"/": page("Home", *other.urls(*(f"/{n}" for n in range(20))))})

    result = crawl(site.url(), check_links=True, max_requests=10)

    assert result.report["link_checks"]["unknown"] >= 10
    assert result.verdict == "limited"


@pytest.mark.parametrize(
    ("detail", "outcome"),
    [
        ("no address found for example.com", "failed"),
        (f"example.com:443: {os.strerror(errno.ECONNREFUSED)}", "failed"),
        (f"example.com:443: {os.strerror(errno.ENETUNREACH)}", "unknown"),
        (f"example.com:443: {os.strerror(errno.ECONNRESET)}", "unknown"),
        (f"example.com:443: {os.strerror(errno.EMFILE)}", "unknown"),
    ],
)
def test_a_fault_that_may_be_this_machines_breaks_no_link(detail, outcome):
    assert outcome_of(failed(Reason.CONNECTION, detail)) == outcome
