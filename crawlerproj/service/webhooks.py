"""Manages webhook endpoints, and delivers events to them as Standard Webhooks specifies."""

import asyncio
import base64
import random
import secrets
import time
from datetime import UTC, datetime
from typing import Annotated, Any

import orjson
import standardwebhooks
import yarl
from pydantic import Field

from crawlerproj import __version__
from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.errors import UsageError
from crawlerproj.http_client import CONNECTION_ERRORS, cause_of, new_client
from crawlerproj.option_types.network import seed_url, without_login
from crawlerproj.proxies import Proxies
from crawlerproj.service.address_policy import first_private_url
from crawlerproj.service.background import run_periodically
from crawlerproj.service.errors import conflict, invalid_value, not_found
from crawlerproj.service.jobs.requests import StrictModel
from crawlerproj.service.records import TEST_EVENT, Delivery, Event, Health, Webhook, iso
from crawlerproj.service.serializers import JsonObject, describe_webhook
from crawlerproj.service.settings import Settings
from crawlerproj.service.store import Store

_MINUTE, _HOUR = 60, 3600
_RETRY_AFTER = (5, 5 * _MINUTE, 30 * _MINUTE, *(hours * _HOUR for hours in (2, 5, 10, 14, 20, 24)))
_TIMEOUT = 15
_MAX_CONCURRENT = 64
_MAX_ENDPOINTS = 20
_GONE = 410


class WebhookRequest(StrictModel):
    url: str = Field(max_length=2048, examples=["https://example.com/hooks"])
    events: list[Annotated[Event, Field(strict=False)]] = Field(
        list(Event), min_length=1, max_length=len(Event)
    )
    enabled: bool = True


class WebhookManager:
    """Registers endpoints and delivers their events, with retries.

    Each endpoint gets one request at a time, so a slow one holds up no other.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._allow_private = store, settings.allow_private
        self._sending: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()

    def get(self, workspace: str, webhook: str) -> Webhook:
        if found := self._store.webhooks.get(workspace, webhook):
            return found
        raise not_found("webhook")

    async def create(self, workspace: str, request: WebhookRequest) -> Webhook:
        values = await self._validated(request)
        if self._store.webhooks.count(workspace) >= _MAX_ENDPOINTS:
            raise conflict(f"A workspace may have {_MAX_ENDPOINTS} webhooks.")
        secret = "whsec_" + base64.b64encode(secrets.token_bytes()).decode()
        return self._store.webhooks.add(Webhook(workspace=workspace, secret=secret, **values))

    async def replace(self, webhook: Webhook, request: WebhookRequest) -> Webhook:
        return self._store.webhooks.change(webhook, **await self._validated(request))

    def publish(self, workspace: str, event: Event, data: dict[str, Any]) -> None:
        """Queues a delivery of an event to each endpoint that subscribes to it.

        Call it in the transaction that records the event, so that the delivery can't be lost.
        """
        for webhook in self._store.webhooks.subscribed(workspace, event):
            self._queue(webhook, event, data)

    def send_test(self, webhook: Webhook) -> Delivery:
        """Queues a test event, which is attempted once."""
        _check_enabled(webhook)
        return self._queue(webhook, TEST_EVENT, {"webhook_id": webhook.id})

    def resend(self, webhook: Webhook, delivery: str) -> Delivery:
        """Makes a delivery due now, with the id and the body that it had."""
        found = self._store.deliveries.get(webhook.workspace, delivery)
        if found is None or found.webhook != webhook.id:
            raise not_found("delivery")
        _check_enabled(webhook)
        self._wake.set()
        return self._store.deliveries.change(found, next_attempt_at=time.time(), delivered_at=None)

    def describe(self, webhook: Webhook) -> JsonObject:
        """Describes an endpoint, with how the newest delivery that was attempted went."""
        last = self._store.deliveries.last_attempted(webhook.id)
        health, result = Health.UNTRIED, last.last_result if last else None
        if result:  # Not `delivered_at`, which a resend clears.
            health = Health.WORKING if result.startswith("status 2") else Health.FAILING
        return describe_webhook(webhook) | {"health": health, "last_result": result}

    async def run(self) -> None:
        try:
            await run_periodically(self._send_due, 1, self._wake)
        finally:
            for task in self._sending.values():
                task.cancel()

    def _queue(self, webhook: Webhook, event: str, data: dict[str, Any]) -> Delivery:
        now = time.time()
        delivery = Delivery(
            workspace=webhook.workspace,
            webhook=webhook.id,
            event=event,
            payload=orjson.dumps({"type": event, "timestamp": iso(now), "data": data}).decode(),
            next_attempt_at=now,
        )
        self._wake.set()
        return self._store.deliveries.add(delivery)

    async def _validated(self, request: WebhookRequest) -> dict[str, Any]:
        try:
            url = seed_url(request.url).partition("#")[0]
        except ValueError:
            raise invalid_value("url", "should be an http or https URL") from None
        if url != without_login(url):
            raise invalid_value("url", "may not hold a login: check the signature instead")
        if refused := await first_private_url([url], allow_private=self._allow_private):
            raise invalid_value("url", refused[1])
        events = [event.value for event in dict.fromkeys(request.events)]
        return {"url": url, "events": events, "enabled": request.enabled}

    async def _send_due(self) -> None:
        for delivery in self._store.deliveries.due(time.time()):
            if delivery.webhook not in self._sending and len(self._sending) < _MAX_CONCURRENT:
                self._sending[delivery.webhook] = asyncio.create_task(self._deliver(delivery))

    async def _deliver(self, delivery: Delivery) -> None:
        try:
            webhook = self._store.webhooks.get(delivery.workspace, delivery.webhook)
            if webhook and webhook.enabled:
                self._record_attempt(webhook, delivery, await self._post(webhook, delivery))
            else:
                ended = {"next_attempt_at": None, "last_result": "the endpoint is disabled"}
                self._store.deliveries.change(delivery, **ended)
        finally:
            del self._sending[delivery.webhook]
        self._wake.set()

    def _record_attempt(self, webhook: Webhook, delivery: Delivery, result: int | str) -> None:
        now, waits = time.time(), _RETRY_AFTER[delivery.attempts :]
        delivered = isinstance(result, int) and 200 <= result < 300
        again = waits and not delivered and result != _GONE and delivery.event != TEST_EVENT
        self._store.deliveries.change(
            delivery,
            attempts=delivery.attempts + 1,
            last_result=f"status {result}" if isinstance(result, int) else result,
            delivered_at=now if delivered else None,
            next_attempt_at=now + waits[0] * random.uniform(1, 1.1) if again else None,
        )
        if result == _GONE:
            self._store.webhooks.change(webhook, enabled=False)

    async def _post(self, webhook: Webhook, delivery: Delivery) -> int | str:
        """Sends one signed delivery. Returns the HTTP status, or why there was no response."""
        now, resolver = datetime.now(UTC), GuardedResolver(self._allow_private, ())
        signer = standardwebhooks.Webhook(webhook.secret)
        headers = {
            "Content-Type": "application/json",
            "User-Agent": f"crawlerproj/{__version__}",
            "webhook-id": delivery.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(delivery.id, now, delivery.payload),
        }
        try:
            url = yarl.URL(webhook.url, encoded=True)
            async with (
                asyncio.timeout(_TIMEOUT),
                new_client(Proxies().for_url(webhook.url), resolver) as client,
            ):
                # The client doesn't ask about a literal, or when it has a proxy.
                await resolver.check(url.raw_host or "")
                async with client.post(
                    url, data=delivery.payload.encode(), headers=headers, allow_redirects=False
                ) as response:
                    return response.status
        except TimeoutError:
            return f"no answer within {_TIMEOUT} s"
        except (*CONNECTION_ERRORS, AddressRefused, UsageError, ValueError) as error:
            return cause_of(error)


def _check_enabled(webhook: Webhook) -> None:
    if not webhook.enabled:
        raise conflict("The webhook is disabled. Enable it first.", webhook_id=webhook.id)
