"""Lifecycle events, checked with the reference library."""

import signal
import ssl
from contextlib import closing

import pytest
import trustme
from standardwebhooks import Webhook, WebhookVerificationError
from support import page
from support.proxy import SocksProxy
from support.service import Receiver, eventually, issues, refusal


def subscribe(client, receiver, *events):
    chosen = {"events": [f"scraper.job.{event}" for event in events]} if events else {}
    return client.data("POST", "/webhooks", json={"url": receiver.url, **chosen})


def verified(hook, receiver, count):
    eventually(lambda: len(receiver.received) >= count)
    return [Webhook(hook["secret"]).verify(body, headers) for headers, body in receiver.received]


def attempted(client, hook, times=1):
    def delivery():
        listed = client.data("GET", f"/webhooks/{hook['id']}/deliveries")
        return listed and listed[0]["attempts"] >= times and listed[0]

    return eventually(delivery)


def test_a_jobs_start_and_end_are_announced_and_signed(api, serve, receiver):
    hook, site = subscribe(api, receiver), serve({"/": page("Home")})

    good, bad = api.crawl(site.url()), api.crawl(site.url("/dead"))

    events = verified(hook, receiver, 4)
    assert [(event["type"], event["data"]["id"]) for event in events] == [
        ("scraper.job.started", good["id"]),
        ("scraper.job.finished", good["id"]),
        ("scraper.job.started", bad["id"]),
        ("scraper.job.failed", bad["id"]),
    ]
    assert events[1]["data"] == good
    headers, body = receiver.received[0]
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(body + b" ", headers)
    assert hook["secret"] not in api.get("/webhooks").text + api.get(f"/webhooks/{hook['id']}").text


def test_an_endpoint_hears_only_its_events_of_its_workspace(desk, busy_service, nowhere, receiver):
    wanted, unwanted = subscribe(desk, receiver, "stopped"), subscribe(desk, receiver, "finished")
    stranger = busy_service.new_client("unheard")
    stranger.stop(stranger.start(nowhere.url()))

    job = desk.stop(desk.start(nowhere.url()))

    assert [event["data"] for event in verified(wanted, receiver, 1)] == [job]
    assert desk.data("GET", f"/webhooks/{unwanted['id']}/deliveries") == []


def test_a_failed_delivery_is_tried_again_after_a_kill(start_service, nowhere, receiver):
    service, receiver.status = start_service(), 503
    api = service.client
    hook = subscribe(api, receiver, "failed")
    api.start(nowhere.url())
    first = attempted(api, hook)
    assert (first["status"], first["last_result"]) == ("pending", "status 503")

    service.stop(signal.SIGKILL)
    receiver.status = 200
    service.start()

    assert attempted(api, hook, 2)["status"] == "delivered"
    before, after = verified(hook, receiver, 2)
    assert before == after
    assert {headers["webhook-id"] for headers, _ in receiver.received} == {first["id"]}


def test_a_redirect_is_a_failure_and_is_not_followed(desk, nowhere, receiver):
    hook, receiver.status = subscribe(desk, receiver), 307

    desk.stop(desk.start(nowhere.url()))

    assert attempted(desk, hook)["last_result"] == "status 307"
    assert desk.delete(f"/webhooks/{hook['id']}").status_code == 204


def test_an_endpoint_that_is_gone_is_disabled_until_it_is_enabled_again(desk, nowhere, receiver):
    hook, receiver.status = subscribe(desk, receiver), 410
    path = f"/webhooks/{hook['id']}"

    desk.stop(desk.start(nowhere.url()))

    assert (attempted(desk, hook)["status"], desk.data("GET", path)["enabled"]) == ("failed", False)
    assert desk.data("PUT", path, json={"url": receiver.url})["enabled"]


def test_a_bad_endpoint_is_refused(desk, receiver):
    for url in ("not a url", "ftp://files/", receiver.url.replace("//", "//me:pass@")):
        assert list(issues(desk.post("/webhooks", json={"url": url}))) == ["url"]
    unknown = {"url": receiver.url, "events": ["scraper.job.paused"]}
    assert list(issues(desk.post("/webhooks", json=unknown))) == ["events.0"]


def test_a_delivery_goes_through_all_proxy(start_service, nowhere, receiver):
    with closing(SocksProxy(receiver.port, user="me", password="sesame")) as proxy:
        api = start_service(env={"ALL_PROXY": proxy.url}).client
        hook = subscribe(api, receiver, "started")
        api.start(nowhere.url())

        assert attempted(api, hook)["status"] == "delivered"
        assert proxy.forwarded == [f"127.0.0.1:{receiver.port}"]


def test_health_follows_test_events_and_resends(desk, busy_service, nowhere, receiver):
    hook, receiver.status = subscribe(desk, receiver), 500
    path = f"/webhooks/{hook['id']}"
    assert hook["health"] == "untried"
    desk.data("POST", f"{path}/test")
    test = attempted(desk, hook)
    assert (test["event"], test["status"], test["job_id"]) == ("webhook.test", "failed", None)
    job = desk.stop(desk.start(nowhere.url()))
    failed = attempted(desk, hook)
    [listed] = desk.data("GET", "/webhooks")
    assert (listed["health"], listed["last_result"]) == ("failing", "status 500")
    assert failed["job_id"] == job["id"]

    receiver.status, resend = 204, f"{path}/deliveries/{failed['id']}/resend"
    assert desk.data("POST", resend)["status"] == "pending"

    assert attempted(desk, hook, 2)["status"] == "delivered"
    assert desk.data("GET", path)["health"] == "working"
    assert [headers["webhook-id"] for headers, _ in receiver.received[1:]] == [failed["id"]] * 2
    other = f"/webhooks/{subscribe(desk, receiver)['id']}/deliveries/{failed['id']}/resend"
    assert desk.post(other).status_code == 404
    assert busy_service.new_client("unheard").post(resend).status_code == 404
    desk.data("PUT", path, json={"url": receiver.url, "enabled": False})
    assert {refusal(desk.post(it)) for it in (resend, f"{path}/test")} == {(409, "CONFLICT")}


def test_https_needs_a_trusted_certificate_for_its_host(
    start_service, certificate_authority, tmp_path
):
    certificate_authority.cert_pem.write_to_path(bundle := tmp_path / "authority.pem")
    api = start_service(env={"SSL_CERT_FILE": str(bundle)}).client
    for authority, host, is_good in (
        (certificate_authority, "127.0.0.1", True),
        (certificate_authority, "other.example", False),
        (trustme.CA(), "127.0.0.1", False),
    ):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(host).configure_cert(context)
        with closing(Receiver(context)) as receiver:
            hook = subscribe(api, receiver)
            api.data("POST", f"/webhooks/{hook['id']}/test")
            result = attempted(api, hook)["last_result"]
            if is_good:
                assert verified(hook, receiver, 1)[0]["data"] == {"webhook_id": hook["id"]}
            else:
                assert ("certificate" in result.lower(), receiver.received) == (True, [])
