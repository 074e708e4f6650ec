"""Result files: truncation, tokens and retention."""

import time

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import page
from support.service import eventually, file_of, issues, refusal

from crawlerproj.service.results.truncation import MAX_BYTES, truncate_json, truncate_text

texts = st.text(max_size=60)
extracts = st.dictionaries(
    st.text(max_size=4), st.none() | texts | st.lists(texts, max_size=8), max_size=5
)


@given(st.text(), st.integers(0, 50))
def test_cut_text_is_the_longest_start_of_whole_characters_that_fits(text, most):
    cut = truncate_text(text, most)

    assert text.startswith(cut)
    assert len(cut.encode()) <= most
    assert cut == text or len(text[: len(cut) + 1].encode()) > most


@given(extracts, st.integers(0, 300))
def test_a_cut_extract_fits_and_keeps_its_shape(extract, spare):
    most = len(orjson.dumps(dict.fromkeys(extract))) + spare

    cut = truncate_json(extract, most)

    assert len(orjson.dumps(cut)) <= most
    assert [(k, type(v)) for k, v in cut.items()] == [(k, type(v)) for k, v in extract.items()]
    assert cut == extract or len(orjson.dumps(extract)) > most
    for name, whole in extract.items():
        if isinstance(whole, str):
            assert whole.startswith(cut[name])
        elif whole and (kept := cut[name]):
            assert kept == whole[: len(kept)] or (len(kept) == 1 and whole[0].startswith(kept[0]))


def test_small_fields_stay_whole_beside_large_ones():
    cut = truncate_json({"body": "x" * 999, "tags": ["tag"] * 999, "title": "Hello"}, 100)

    assert (cut["title"], set(cut["body"]), set(cut["tags"])) == ("Hello", {"x"}, {"tag"})


def test_long_fields_are_cut_to_256_kb_and_the_html_stays_whole(api, serve):
    long = page("Long", "/short", body="".join(f"<p>{n} {'€' * 1000}</p>" for n in range(100)))
    site = serve({"/": long, "/short": page("Short")})

    job = api.crawl(site.url(), outputFormat=["markdown", "text"], extract={"all": ["p"]})

    cut, whole = (item["result_payload"] for item in api.results(job["id"]))
    assert set(whole) == {"markdown", "text", "extract"}
    assert cut["contentTruncated"] == {"markdown": True, "text": True, "extract": True}
    for name in ("markdown", "text"):
        assert MAX_BYTES - 3 < len(cut[name].encode()) <= MAX_BYTES == 256 * 1024
        gathered = api.download(file_of(job, f"{name}_results")).text
        assert gathered.count("Truncated.") == gathered.count(cut["htmlFileId"]) == 1
    assert len(orjson.dumps(cut["extract"])) <= MAX_BYTES
    assert cut["extract"]["all"][1] == f"0 {'€' * 1000}"
    html = api.download(cut["htmlFileId"])
    assert html.content == long.encode()
    assert html.headers["Content-Type"] == "application/octet-stream"
    assert html.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in html.headers["Content-Security-Policy"]


@pytest.fixture
def files(desk, nowhere):
    return [file["file_id"] for file in desk.stop(desk.start(nowhere.url()))["files"]]


def test_a_token_opens_only_its_own_file(desk, files):
    token = desk.data("POST", f"/files/{files[0]}/download-token")["token"]
    expires, signature = token.split(".")

    def download(file, token):
        return desk.get(f"/files/{file}/download", headers={"x-download-token": token})

    assert download(files[0], token).status_code == 200
    assert refusal(download(files[1], token)) == (403, "DOWNLOAD_TOKEN_INVALID")
    prolonged = f"{int(expires) + 1}.{signature}"
    assert refusal(download(files[0], prolonged)) == (403, "DOWNLOAD_TOKEN_INVALID")
    assert list(issues(desk.get(f"/files/{files[0]}/download"))) == ["x-download-token"]


def test_a_token_expires(desk, files):
    token = desk.data("POST", f"/files/{files[0]}/download-token?expires_in=1")["token"]
    time.sleep(1.1)

    response = desk.get(f"/files/{files[0]}/download", headers={"x-download-token": token})

    assert refusal(response) == (403, "DOWNLOAD_TOKEN_EXPIRED")


def test_results_are_deleted_in_time_but_the_job_and_a_sites_last_crawl_stay(start_service, serve):
    service, url = start_service("--retention-hours", 0.0003), serve({"/": page("Home")}).url()
    api = service.client
    site = api.data("POST", "/sites", json={"name": "Home", "options": {"urls": [url]}})["id"]
    kept = api.ended(api.data("POST", f"/sites/{site}/crawl")["id"])
    job = api.start(url)

    after = eventually(lambda: (now := api.job(job))["expired"] and now)

    assert (after["files"], after["counters"]["processed"]) == ([], 1)
    assert refusal(api.get(f"/scrapers/jobs/{job}/results")) == (410, "RESULTS_EXPIRED")
    assert [folder.name for folder in (service.data / "jobs").iterdir()] == [kept["id"]]
    api.delete(f"/sites/{site}")
    eventually(lambda: api.job(kept["id"])["expired"])
    response = api.post(f"/files/{file_of(kept, 'json_results')}/download-token")
    assert refusal(response) == (410, "RESULTS_EXPIRED")
