"""What a request for a job may hold. The jobs stay queued."""

import socket

import pytest
from support.service import issues, refusal

from crawlerproj.options import DECLARATIONS
from crawlerproj.service.jobs.requests import CLIENT_OPTIONS
from crawlerproj.service.settings import MAX_BODY_BYTES

JSON = {"content-type": "application/json"}
ROUTES = ["/scrapers/crawler/jobs", "/scrapers/batch/jobs"]


def test_a_new_job_is_queued_with_its_defaults(desk, nowhere):
    response = desk.ask(nowhere.url())

    job = response.json()["data"]
    assert (response.status_code, job["status"], job["files"]) == (201, "queued", [])
    assert job["input"] == {
        "urls": [nowhere.url()],
        "maxDepth": 1,
        "limit": 100,
        "outputFormat": ["json"],
    }
    assert (job["counters"]["total"], job["finished_at"]) == (1, None)


@pytest.mark.parametrize(
    "parameters",
    [
        {"maxDepth": 0, "limit": 1},
        {"maxDepth": 10, "limit": 10_000},
        {"jsRendering": True, "waitFor": "article h1"},
        {"outputFormat": ["html", "text", "markdown", "json"], "extractRules": {"title": "h1"}},
        {"sitemap": True, "robots": False, "extract": {"tags": ["a.tag"]}, "depth": None},
    ],
    ids=str,
)
def test_values_within_their_ranges_are_accepted(desk, nowhere, parameters):
    assert desk.job(desk.start(nowhere.url(), **parameters))["input"].items() >= parameters.items()


@pytest.mark.parametrize(
    ("parameters", "path"),
    [
        ({"urls": []}, "urls"),
        ({"urls": "not a list"}, "urls"),
        ({"urls": ["file:///notes.txt"]}, "urls.0"),
        ({"maxDepth": -1}, "maxDepth"),
        ({"maxDepth": 11}, "maxDepth"),
        ({"maxDepth": "2"}, "maxDepth"),
        ({"maxDepth": 2, "depth": 2}, "maxDepth"),
        ({"limit": 0}, "limit"),
        ({"limit": 10_001}, "limit"),
        ({"limit": True}, "limit"),
        ({"outputFormat": ["pdf"]}, "outputFormat.0"),
        ({"waitFor": "h1"}, "waitFor"),
        ({"jsRendering": True, "render": "never"}, "jsRendering"),
        ({"extractRules": {"title": 1}}, "extractRules.title"),
        ({"extractRules": {"title": "h1["}}, "extractRules"),
        ({"includePaths": ["re:("]}, "includePaths"),
        ({"proxyType": "datacenter"}, "proxyType"),
        ({"proxyCountry": "US"}, "proxyCountry"),
        ({"webhook": "on"}, "webhook"),
        ({"retries": 11}, "retries"),
        ({"formats": ["html"]}, "formats"),
        ({"target": "(?<=a)b"}, "target"),
        ({"target": "(" * 2000 + ")" * 2000}, "target"),
        ({"extract": '{"a":' + "[" * 10_000}, "extract"),
        ({"max_requests": "9" * 30}, "max_requests"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_value_is_refused_by_name_and_makes_no_job(desk, nowhere, parameters, path):
    response = desk.post(ROUTES[0], json={"urls": [nowhere.url()]} | parameters)

    assert list(issues(response)) == [path]
    assert desk.data("GET", "/scrapers/jobs") == []


def test_several_faults_are_listed_together(desk, nowhere):
    response = desk.ask(nowhere.url(), "not a url", limit=10_001, target="(")

    assert set(issues(response)) == {"urls.1", "limit", "target"}


def test_the_operators_options_are_refused(desk, nowhere):
    names = {*DECLARATIONS, "config"} - {*CLIENT_OPTIONS, "urls", "limit"}
    assert names >= {"allow_private", "proxy", "workers", "llm_url", "out", "urls_file", "taxonomy"}
    given = dict.fromkeys(names, "1")
    refused = dict.fromkeys(names, "belongs to the operator")

    for product in ("crawler", "batch"):
        assert issues(desk.ask(nowhere.url(), product=product, **given)) == refused
    site = {"name": "Site", "options": {"urls": [nowhere.url()], **given}}
    assert set(issues(desk.post("/sites", json=site))) == {f"options.{name}" for name in names}
    for spelling in ("allow-private", "_job", "store", "crawl_id", "start_urls"):
        assert list(issues(desk.ask(nowhere.url(), **{spelling: "1"}))) == [spelling]


def test_a_model_that_the_operator_lacks_is_an_unavailable_feature(desk, nowhere):
    response = desk.ask(nowhere.url(), classify="llm")

    assert refusal(response) == (403, "PLAN_FEATURE_NOT_AVAILABLE")
    assert response.json()["error"]["details"] == {"feature": "classify"}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff",
        rb'{"urls": ["\ud800"]}',
        b'{"urls": ["x"], "extract": ' + b"[" * 500 + b"]" * 500 + b"}",
        b'{"urls": ["x"], "block_urls": [' + b"1," * 100_000 + b"1]}",
    ],
    ids=["empty", "cut", "array", "binary", "surrogate", "deep", "wide"],
)
def test_a_body_that_is_no_sane_json_object_is_refused_as_a_whole(desk, route, body):
    assert list(issues(desk.post(route, content=body, headers=JSON))) == [""]


@pytest.mark.parametrize("route", ROUTES)
def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(desk, route):
    body = b" " * MAX_BODY_BYTES + b"{}"

    for content in (body, iter([body])):
        response = desk.post(route, content=content, headers=JSON)
        assert refusal(response) == (413, "PAYLOAD_TOO_LARGE")


def test_a_client_that_hangs_up_in_its_body_leaves_no_fault_in_the_log(desk, busy_service):
    head = f"POST /api/v1{ROUTES[1]} HTTP/1.1\r\nHost: x\r\nx-api-key: {desk.key}\r\n"
    with socket.create_connection((desk.base_url.host, desk.base_url.port)) as connection:
        connection.sendall(f"{head}Content-Length: 99\r\n\r\n{{".encode())
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)

    assert desk.data("GET", "/scrapers/jobs") == []
    assert "Traceback" not in busy_service.log


@pytest.mark.parametrize("query", ["page=0", "per_page=0", "per_page=101", "sort=title"])
def test_paging_out_of_range_is_refused(desk, nowhere, query):
    response = desk.get(f"/scrapers/jobs/{desk.start(nowhere.url())}/results?{query}")

    assert list(issues(response)) == [query.partition("=")[0]]


def test_the_33rd_unfinished_job_must_wait_for_one_to_end(desk, busy_service, nowhere):
    jobs = [desk.start(nowhere.url()) for _ in range(32)]

    response = desk.ask(nowhere.url())

    assert refusal(response) == (429, "CONCURRENCY_LIMIT_EXCEEDED")
    assert response.json()["error"]["details"] == {"active_crawler_jobs": 32, "limit": 32}
    assert int(response.headers["Retry-After"]) > 0
    assert busy_service.new_client("another").ask(nowhere.url()).status_code == 201
    desk.stop(jobs[0])
    assert desk.ask(nowhere.url()).status_code == 201
