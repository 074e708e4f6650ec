"""Keys, scopes and workspaces. The routes come from the schema, so a new one is covered too."""

import re
import subprocess
import sys

import httpx
import pytest
from support.service import Client, eventually, refusal

from crawlerproj.service.records import Scope

SCOPES = {
    "scrapers:run": "POST /scrapers/crawler/jobs, POST /scrapers/batch/jobs, POST /sites,"
    " PUT /sites/{siteId}, POST /sites/{siteId}/crawl",
    "scrapers:read": "GET /scrapers/jobs, GET /scrapers/jobs/{jobId},"
    " GET /scrapers/jobs/{jobId}/results, POST /files/{fileId}/download-token,"
    " GET /scrapers/jobs/{jobId}/changes,"
    " GET /files/{fileId}/download, GET /sites, GET /sites/{siteId}, GET /sites/{siteId}/pages",
    "scrapers:stop": "DELETE /scrapers/jobs/{jobId}",
    "sites:manage": "POST /sites, PUT /sites/{siteId}, DELETE /sites/{siteId}",
    "webhooks:manage": "POST /webhooks, GET /webhooks, GET /webhooks/{webhookId},"
    " PUT /webhooks/{webhookId}, DELETE /webhooks/{webhookId},"
    " GET /webhooks/{webhookId}/deliveries, POST /webhooks/{webhookId}/test,"
    " POST /webhooks/{webhookId}/deliveries/{deliveryId}/resend",
    "keys:manage": "POST /keys, GET /keys, DELETE /keys/{keyId}",
}


@pytest.fixture(scope="module")
def operations(busy_service):
    paths = busy_service.client.get(f"{busy_service.origin}/openapi.json").json()["paths"]
    return [(method.upper(), path) for path in paths for method in paths[path]]


@pytest.fixture
def call_everything(desk, nowhere, receiver, operations):
    """Sends a valid request about `desk`'s things to each REST route, with any client."""
    crawl = {"urls": [nowhere.url()]}
    bodies = {
        "scrapers": crawl,
        "sites": {"name": "Site", "options": crawl},
        "webhooks": {"url": receiver.url},
        "keys": {},
    }
    job = desk.stop(desk.start(nowhere.url()))
    ids = {"jobId": job["id"], "fileId": job["files"][0]["file_id"]}
    for thing in ("site", "webhook", "key"):
        ids[f"{thing}Id"] = desk.data("POST", f"/{thing}s", json=bodies[f"{thing}s"])["id"]
    webhook = f"/webhooks/{ids['webhookId']}"
    ids["deliveryId"] = desk.data("POST", f"{webhook}/test")["id"]
    eventually(lambda: desk.data("GET", webhook)["health"] == "working")
    token = desk.data("POST", f"/files/{ids['fileId']}/download-token")["token"]

    def call(client):
        answers = {}
        for method, whole in sorted(operations, key=lambda it: it[0] == "DELETE"):
            if (path := whole.removeprefix("/api/v1")) != whole:
                answers[f"{method} {path}"] = client.request(
                    method,
                    path.format(**ids),
                    json=bodies.get(path.split("/")[1]) if method in ("POST", "PUT") else None,
                    headers={"x-download-token": token},
                )
        return answers

    return call


@pytest.mark.parametrize("headers", [{}, {"x-api-key": "cp_wrong"}, {"authorization": "Bearer x"}])
def test_only_the_health_check_answers_without_a_key(busy_service, operations, headers):
    with httpx.Client(base_url=busy_service.origin, headers=headers, trust_env=False) as stranger:
        for method, path in [*operations, ("GET", "/openapi.json"), ("GET", "/api/v1/unknown")]:
            response = stranger.request(method, re.sub(r"{\w+}", "x", path))
            assert response.status_code == (200 if path == "/health" else 401), (method, path)
        assert refusal(response) == (401, "UNAUTHORIZED")


@pytest.mark.parametrize("lacking", list(Scope))
def test_a_missing_scope_closes_its_routes_and_no_others(
    desk, busy_service, call_everything, lacking
):
    others = [scope for scope in Scope if scope != lacking]
    key = desk.data("POST", "/keys", json={"scopes": others})["key"]

    with Client(busy_service.origin, key) as limited:
        answers = call_everything(limited)

    refused = {route: it for route, it in answers.items() if not it.is_success}
    assert set(refused) == set(SCOPES[lacking].split(", "))
    for response in refused.values():
        assert refusal(response) == (403, "FORBIDDEN")
        assert response.json()["error"]["details"] == {"required_scope": lacking}
    assert set(answers) == set(", ".join(SCOPES.values()).split(", "))


def test_another_workspace_finds_nothing_of_ours(desk, busy_service, call_everything):
    stranger = busy_service.new_client("stranger")
    lists = ("/scrapers/jobs", "/sites", "/webhooks", "/keys")
    before = [desk.data("GET", path) for path in lists]

    answers = call_everything(stranger)

    ours = {thing["id"] for things in before for thing in things}
    for route, response in answers.items():
        if "{" in route:
            assert refusal(response) == (404, "NOT_FOUND"), route
        assert not [it for it in ours if it in response.text], route
    assert [desk.data("GET", path) for path in lists] == before


def test_a_key_grants_only_scopes_that_it_has(busy_service):
    manager = busy_service.new_client("managers", [Scope.KEYS, Scope.READ])

    assert manager.data("POST", "/keys", json={})["scopes"] == [Scope.KEYS, Scope.READ]
    assert refusal(manager.post("/keys", json={"scopes": [Scope.RUN]})) == (403, "FORBIDDEN")


def test_a_key_is_shown_once_and_stops_working_when_revoked(desk, busy_service):
    made = desk.data("POST", "/keys", json={"name": "Robot"})
    as_robot = {"x-api-key": made["key"]}
    assert made["key"] not in desk.get("/keys", headers=as_robot).raise_for_status().text

    assert desk.data("DELETE", f"/keys/{made['id']}")["revoked_at"]

    assert refusal(desk.get("/keys", headers=as_robot)) == (401, "UNAUTHORIZED")
    for file in busy_service.data.glob("service.db*"):
        assert made["key"].encode() not in file.read_bytes()


def test_the_command_makes_lists_and_revokes_keys_of_a_running_service(busy_service):
    def keys(*arguments):
        command = [sys.executable, "-m", "crawlerproj", "keys", *arguments]
        command += ["--data", str(busy_service.data)]
        return subprocess.run(command, capture_output=True, text=True)

    key = keys("create", "--workspace", "cli", "--name", "CI", "--scopes", "scrapers:read").stdout
    with Client(busy_service.origin, key.strip()) as client:
        assert (client.get("/sites").status_code, client.get("/keys").status_code) == (200, 403)
        _, prefix, *rest = keys("list", "--workspace", "cli").stdout.split()
        assert (rest[:2], rest[3:]) == (["cli", "active"], ["scrapers:read", "CI"])
        assert keys("revoke", prefix).returncode == 0
        assert client.get("/sites").status_code == 401
    mistyped = keys("create", "--scopes", "scraper:read")
    assert (mistyped.returncode, "scrapers:read" in mistyped.stderr) == (2, True)
