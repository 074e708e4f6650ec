"""Lifecycle events, checked with the reference library."""

import signal
from contextlib import closing

import pytest
from standardwebhooks import Webhook, WebhookVerificationError
from support import page
from support.proxy import SocksProxy
from support.service import eventually, issues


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
