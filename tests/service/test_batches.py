"""Batch jobs, from a list or an uploaded file."""

import json

import pytest
from support import page, redirect
from support.service import issues

ROUTE = "/scrapers/batch/jobs"


def upload(client, content, name="urls.csv", **options):
    files = {"file": (name, content)}
    return client.post(ROUTE, files=files, data={"options": json.dumps(options)})


def test_a_batch_fetches_exactly_its_list_and_has_a_result_for_each(api, serve):
    site = serve({"/a": page("A", "/linked"), "/b": page("B"), "/old": redirect("/b")})
    other = serve({"/c": page("C")})
    urls = [*site.urls("/a", "/b", "/old", "/dead"), other.url("/c")]
    table = "name;url\r\n" + "".join(f"Café;{url}\r\n" for url in [*urls, urls[0]])

    response = upload(api, table.encode("utf-8-sig"), outputFormat=["markdown"])
    job = api.ended(response.json()["data"]["id"])

    assert (job["status"], job["product_code"]) == ("finished", "batch_scraper")
    assert sorted(site.fetched) == ["/a", "/b", "/dead", "/old"]
    results = {item["url"]: item for item in api.results(job["id"])}
    statuses = [results.pop(url)["status"] for url in urls]
    assert (statuses, results) == (["finished", "finished", "skipped", "failed", "finished"], {})
    assert (job["counters"]["total"], job["counters"]["credits_spent"]) == (5, 3)


@pytest.mark.parametrize("uploaded", [False, True], ids=["list", "upload"])
def test_a_batch_takes_50000_urls_and_no_more(desk, nowhere, uploaded):
    urls = [nowhere.url(f"/{number}") for number in range(50_001)]

    def ask(urls):
        if uploaded:
            return upload(desk, "\n".join(["url", *urls]))
        return desk.ask(*urls, product="batch")

    assert "50000" in "".join(issues(ask(urls)).values()).replace(",", "")
    job = ask(urls[:-1]).json()["data"]
    assert (job["counters"]["total"], job["input"]["urlCount"]) == (50_000, 50_000)
    assert job["input"]["urls"] == urls[:100]


def test_a_batch_takes_no_rules_for_links(desk, nowhere):
    response = desk.ask(nowhere.url(), product="batch", maxDepth=1, limit=5, sitemap=True)

    assert set(issues(response)) == {"maxDepth", "limit", "sitemap"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no URLs"),
        (b"url\nftp://files/\n", "line 2"),
        (b"PK\x03\x04", "workbook"),
        (b"url\na" + b" " * 1_000_000 + b"#b", "line 2 is longer"),
        (b"\n" * 1_000_000, "too many rows"),
    ],
    ids=["empty", "ftp", "workbook", "long", "tall"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(desk, content, words):
    assert words in issues(upload(desk, content))["file"]


def test_a_form_of_the_wrong_shape_is_refused(desk, nowhere):
    file = {"file": ("urls.txt", nowhere.url())}
    broken = {"content-type": "multipart/form-data; boundary=x"}

    assert list(issues(desk.post(ROUTE, files=file, data={"robots": "no"}))) == ["robots"]
    assert list(issues(desk.post(ROUTE, files=file, data={"options": "["}))) == ["options"]
    assert list(issues(desk.post(ROUTE, files={"options": (None, "{}")}))) == ["file"]
    assert list(issues(desk.post(ROUTE, content=b"not a form", headers=broken))) == [""]
