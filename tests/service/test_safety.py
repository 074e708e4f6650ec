"""What a client can't make the service do, and what the operator decides."""

import json
import subprocess
import sys
from contextlib import closing

import pytest
from support import Proxy, page
from support.service import eventually, file_of, issues

# Python's engine would need about 2**64 steps to find that this doesn't match.
STALLING, BAIT = "/(a+)+$", "/" + "a" * 64 + "!"


def test_private_addresses_are_refused_unless_the_operator_opens_them(
    start_service, serve, receiver
):
    service, site = start_service("--max-running", 1), serve({"/": page("Home")})
    api = service.client
    service.block(site)
    hook = api.data(
        "POST", "/webhooks", json={"url": receiver.url, "events": ["scraper.job.failed"]}
    )
    queued = api.start(site.url())
    service.stop()
    service.flags.remove("--allow-private")
    service.start()

    for host in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        url = f"http://{host}:{site.port}/"
        assert "loopback" in issues(api.ask(url))["urls.0"]
        assert "loopback" in issues(api.ask(url, product="batch"))["urls.0"]
        assert "loopback" in issues(api.post("/webhooks", json={"url": url}))["url"]
        saved = {"name": "Site", "options": {"urls": [url]}}
        assert "loopback" in issues(api.post("/sites", json=saved))["options.urls.0"]
    assert "loopback" in api.ended(queued)["error"]
    deliveries = f"/webhooks/{hook['id']}/deliveries"
    assert "loopback" in eventually(lambda: api.data("GET", deliveries)[0]["last_result"])
    assert (site.fetched, receiver.received) == (["/blocker"], [])


def test_a_catastrophic_regex_stalls_nothing(api, serve):
    site = serve({"/": page("Home", BAIT, "/aaa"), "*": lambda request: page(request.path)})

    job = api.crawl(
        site.url(),
        domain=r"(.+)+x|127\.0\.0\.1",
        delimiter=f"{STALLING}|!",
        target=f"{STALLING}|!",
        includePaths=[f"re:{STALLING}", "*a" * 20 + "b", "*!"],
        excludePaths=[f"re:{STALLING}"],
    )

    assert (job["status"], site.fetched) == ("finished", ["/", BAIT])


def test_a_posix_class_works_and_leaves_no_warning_in_the_log(api, service, serve):
    site = serve({"/": page("Home", "/12", "/ab"), "/12": page("Twelve")})

    api.crawl(site.url(), delimiter="/[[:digit:]]+$", exclude=["re:[x||y]"])

    assert (site.fetched, "Warning" in service.log) == (["/", "/12"], False)


def test_secrets_reach_the_site_and_no_answer_log_or_file(api, service, serve, receiver):
    site = serve({"/": page("Home", "/dead")})
    options = {
        "urls": [site.url().replace("//", "//me:hush-login@")],
        "headers": {"X-Token": "hush-header"},
        "cookies": "session=hush-cookie",
        "formats": ["jsonl", "csv"],
    }
    answers = []
    api.event_hooks["response"] = [lambda response: answers.append(response.read())]
    api.data("POST", "/webhooks", json={"url": receiver.url})
    saved = api.data("POST", "/sites", json={"name": "Members", "options": options})
    api.data("PUT", f"/sites/{saved['id']}", json={"name": "Edited", "options": saved["options"]})

    job = api.ended(api.data("POST", f"/sites/{saved['id']}/crawl")["id"])

    sent = site.requests_for("/")[0].headers
    assert (sent["X-Token"], sent["Cookie"]) == ("hush-header", "session=hush-cookie")
    assert sent["Authorization"].startswith("Basic ")
    assert job["input"]["headers"] == {"X-Token": "***"}
    for path in ("/sites", "/scrapers/jobs", f"/scrapers/jobs/{job['id']}/results"):
        api.data("GET", path)
    for file in job["files"]:
        api.download(file["file_id"])
    for bad in ({"headers": {"A": "hush\n"}}, {"cookies": ["hush"]}, {"headers": "hush hush"}):
        issues(api.post("/scrapers/crawler/jobs", json=options | bad))
    issues(api.ask("http://me:hush@"))
    eventually(lambda: len(receiver.received) == 2)
    files = [path.read_bytes() for path in (service.data / "jobs" / job["id"]).iterdir()]
    seen = [*answers, *files, *(body for _, body in receiver.received), service.log.encode()]
    assert not [content for content in seen if b"hush" in content]


def test_a_job_takes_the_proxy_that_it_names(start_service, serve, tmp_path):
    site, path = serve({"/": page("Home")}), tmp_path / "proxies.json"
    with (
        closing(Proxy(site, user="us", password="hush")) as american,
        closing(Proxy(site, user="de", password="hush")) as german,
    ):
        path.write_text(json.dumps({"datacenter": {"US": american.url, "DE": german.url}}))
        service = start_service("--proxies", path, "--max-pages", 5)
        api = service.client

        job = api.crawl(site.url(), proxyType="datacenter", proxyCountry="de", formats=["urls"])

    assert (job["status"], job["input"]["limit"]) == ("finished", 5)
    assert (american.forwarded, german.forwarded[-1]) == ([], site.url())
    assert list(issues(api.ask(site.url(), proxyType="residential"))) == ["proxyType"]
    absent = issues(api.ask(site.url(), proxyType="datacenter", proxyCountry="FR"))
    assert absent["proxyCountry"].endswith("datacenter in US, datacenter in DE")
    assert list(issues(api.ask(site.url(), limit=6))) == ["limit"]
    assert "hush" not in service.log + json.dumps(job)
    report = api.download(file_of(job, "report_json")).json()
    assert (report["counts"], report["options"]["limit"]) == ({"collected": 1}, 5)
    assert not report["options"].keys() & {"proxy", "out", "llm_url", "taxonomy"}
    assert str(service.data) not in json.dumps(report)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "Another service is using"),
        (["--proxies", "absent.toml"], "--proxies: can't read"),
        (["--data", "~no-such-user/data"], "is not a known home folder"),
    ],
)
def test_a_service_that_cannot_start_says_why(busy_service, flags, words):
    command = [sys.executable, "-m", "crawlerproj", "serve", "--data", str(busy_service.data)]

    result = subprocess.run([*command, "--port", "0", *flags], capture_output=True, text=True)

    assert (result.returncode, words in result.stderr) == (2, True)


def test_it_listens_on_loopback_and_keeps_its_data_private(busy_service):
    assert busy_service.origin.startswith("http://127.0.0.1:")
    for path in (busy_service.data, busy_service.data / "service.db"):
        assert path.stat().st_mode & 0o077 == 0
