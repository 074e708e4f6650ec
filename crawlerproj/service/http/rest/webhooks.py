"""REST routes for webhook endpoints. Every route needs `webhooks:manage`."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from crawlerproj.service import records
from crawlerproj.service.http.auth import ManagesWebhooks, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Many, One
from crawlerproj.service.http.rest.webhook_schemas import Delivery, NewWebhook, Webhook
from crawlerproj.service.serializers import JsonObject, describe_delivery
from crawlerproj.service.webhooks import WebhookRequest

router = APIRouter(prefix="/webhooks", tags=["Webhooks"], route_class=JsonRoute)

WebhookId = Annotated[str, Path(alias="webhookId")]


@router.post("", status_code=201, response_model=One[NewWebhook])
async def create_webhook(body: WebhookRequest, key: ManagesWebhooks, service: ServiceDep) -> Any:
    """Registers a webhook endpoint. Only this response holds the signing secret."""
    webhook = await service.webhooks.create(key.workspace, body)
    return {"data": service.webhooks.describe(webhook) | {"secret": webhook.secret}}


@router.get("", response_model=Many[Webhook])
async def list_webhooks(key: ManagesWebhooks, service: ServiceDep, window: Paged) -> Any:
    webhooks, total = service.store.webhooks.listing(key.workspace, window)
    return many(map(service.webhooks.describe, webhooks), total, window)


@router.get("/{webhookId}", response_model=One[Webhook])
async def get_webhook(webhook_id: WebhookId, key: ManagesWebhooks, service: ServiceDep) -> Any:
    return {"data": service.webhooks.describe(service.webhooks.get(key.workspace, webhook_id))}


@router.put("/{webhookId}", response_model=One[Webhook])
async def replace_webhook(
    webhook_id: WebhookId, body: WebhookRequest, key: ManagesWebhooks, service: ServiceDep
) -> Any:
    webhook = service.webhooks.get(key.workspace, webhook_id)
    return {"data": service.webhooks.describe(await service.webhooks.replace(webhook, body))}


@router.delete("/{webhookId}", status_code=204)
async def delete_webhook(webhook_id: WebhookId, key: ManagesWebhooks, service: ServiceDep) -> None:
    service.store.webhooks.remove(service.webhooks.get(key.workspace, webhook_id))


@router.get("/{webhookId}/deliveries", response_model=Many[Delivery])
async def list_deliveries(
    webhook_id: WebhookId, key: ManagesWebhooks, service: ServiceDep, window: Paged
) -> Any:
    """Lists an endpoint's deliveries of the last 30 days, newest first."""
    webhook = service.webhooks.get(key.workspace, webhook_id)
    deliveries, total = service.store.deliveries.listing(key.workspace, window, webhook=webhook.id)
    return many(map(_described, deliveries), total, window)


@router.post("/{webhookId}/test", status_code=202, response_model=One[Delivery])
async def send_test_event(webhook_id: WebhookId, key: ManagesWebhooks, service: ServiceDep) -> Any:
    """Queues a `webhook.test` event, which is attempted once."""
    webhook = service.webhooks.get(key.workspace, webhook_id)
    return {"data": _described(service.webhooks.send_test(webhook))}


@router.post(
    "/{webhookId}/deliveries/{deliveryId}/resend", status_code=202, response_model=One[Delivery]
)
async def resend_delivery(
    webhook_id: WebhookId,
    delivery_id: Annotated[str, Path(alias="deliveryId")],
    key: ManagesWebhooks,
    service: ServiceDep,
) -> Any:
    """Sends a delivery again now, with the same `webhook-id` and body."""
    webhook = service.webhooks.get(key.workspace, webhook_id)
    return {"data": _described(service.webhooks.resend(webhook, delivery_id))}


def _described(delivery: records.Delivery) -> JsonObject:
    return describe_delivery(delivery) | {"job_id": delivery.job}
