"""Schemathesis sends each operation of the OpenAPI schema valid and invalid requests.

`FUZZ_EXAMPLES=200 pytest tests/service/test_fuzzing.py` searches for longer.
"""

import os
import re
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from support import Site, page
from support.replies import PATIENCE
from support.service import Service

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 5))
NAMES_A_URL = re.compile("url|webhook|proxy$", re.IGNORECASE)
# These answer only after a crawl of their own, which costs a second.
CRAWL_AT_ONCE = ("/v2/scrape", "/v2/map")


def confined(value, url, is_url=False):
    """No generated text may be taken for an address, nor make a job download a model."""
    if isinstance(value, dict):
        return {
            name: confined(item, url, is_url or bool(NAMES_A_URL.search(str(name))))
            for name, item in value.items()
            if name != "classify"
        }
    if isinstance(value, list):
        return [confined(item, url, is_url) for item in value]
    if isinstance(value, str) and is_url:
        return "not a url" if len(value) % 4 == 3 else url
    return value


def confined_body(case, url):
    body = case.body
    if isinstance(body, dict):
        is_upload = case.media_type == "multipart/form-data" and "file" in body
        return confined(body, url) | ({"file": url.encode()} if is_upload else {})
    if isinstance(body, str | bytes):  # It might be sent as it is, and be JSON.
        return "not an object"
    return confined(body, url, is_url=True)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """The service, its site's URL, and ids that exist. Fuzzed jobs stay queued."""
    flags = ("--max-running", 1, "--max-unfinished", 10**6)
    with (
        closing(Site({"/": page("Home", "/a"), "/a": page("A")})) as site,
        closing(Service(tmp_path_factory.mktemp("fuzzed"), *flags)) as service,
    ):
        api, options = service.client, {"urls": [site.url()]}
        saved = api.data("POST", "/sites", json={"name": "Site", "options": options})["id"]
        job = api.ended(api.data("POST", f"/sites/{saved}/crawl")["id"])
        firecrawl = api.post(f"{service.origin}/v2/crawl", json={"url": site.url()}).json()["id"]
        api.ended(firecrawl)
        service.block(site)
        ids = {
            "id": firecrawl,
            "job": job["id"],
            "file": job["files"][0]["file_id"],
            "site": saved,
            "webhook": api.data("POST", "/webhooks", json={"url": site.url()})["id"],
            "key": api.data("POST", "/keys", json={})["id"],  # Never the fuzzer's own.
        }
        ids["delivery"] = api.data("POST", f"/webhooks/{ids['webhook']}/test")["id"]
        yield service, site.url(), ids


def fuzz(operation, mode, service, url, ids):
    examples = EXAMPLES // 3 if operation.path in CRAWL_AT_ONCE else EXAMPLES

    # Without shrinking, which would replay requests against a service that they have changed.
    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(operation.as_strategy(generation_mode=mode))
    def check(case):
        case.body = confined_body(case, url)
        for name, value in (case.path_parameters or {}).items():
            if len(str(value)) % 3:
                case.path_parameters[name] = ids[name.removesuffix("Id")]
        response = case.call(
            headers={"x-api-key": service.client.key}, allow_redirects=False, timeout=PATIENCE
        )
        sent = f"{operation.label} {case.query} {case.body!r}: {response.text}"
        assert response.status_code < 500, sent
        assert response.status_code != 401, sent
        case.validate_response(response, checks=[schemathesis.checks.response_schema_conformance])

    check()


def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(target, monkeypatch):
    service, url, ids = target
    monkeypatch.setenv("no_proxy", "*")
    schema = schemathesis.openapi.from_dict(
        service.client.get(f"{service.origin}/openapi.json").json()
    )
    schema.config.update(base_url=service.origin)
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]

    for operation in sorted(operations, key=lambda it: it.method.upper() == "DELETE"):
        fuzz(operation, GenerationMode.POSITIVE, service, url, ids)
        if operation.body or operation.query:
            fuzz(operation, GenerationMode.NEGATIVE, service, url, ids)

    assert "Traceback" not in service.log


def test_the_fuzzers_urls_are_replaced_wherever_they_are():
    body = {"options": {"urls": ["a.b"], "classify": "local"}, "webhook": {"url": "c.de"}, "n": "e"}

    assert confined(body, "ours") == {
        "options": {"urls": ["not a url"]},
        "webhook": {"url": "ours"},
        "n": "e",
    }
