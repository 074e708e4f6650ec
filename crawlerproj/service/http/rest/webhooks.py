"""REST routes for webhook endpoints. Every route needs `webhooks:manage`."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from crawlerproj.service.http.auth import ManagesWebhooks, ServiceDep
from crawlerproj.service.http.bodies import JsonRoute
from crawlerproj.service.http.rest.paging import Paged, many
from crawlerproj.service.http.rest.schemas import Delivery, Many, NewWebhook, One, Webhook
from crawlerproj.service.serializers import describe_delivery, describe_webhook
from crawlerproj.service.webhooks import WebhookRequest

router = APIRouter(prefix="/webhooks", tags=["Webhooks"], route_class=JsonRoute)

WebhookId = Annotated[str, Path(alias="webhookId")]


@router.post("", status_code=201, response_model=One[NewWebhook])
async def create_webhook(body: WebhookRequest, key: ManagesWebhooks, service: ServiceDep) -> Any:
    """Registers a webhook endpoint. Only this response holds the signing secret."""
    webhook = await service.webhooks.create(key.workspace, body)
    return {"data": describe_webhook(webhook) | {"secret": webhook.secret}}


@router.get("", response_model=Many[Webhook])
async def list_webhooks(key: ManagesWebhooks, service: ServiceDep, window: Paged) -> Any:
    webhooks, total = service.store.webhooks.listing(key.workspace, window)
    return many(map(describe_webhook, webhooks), total, window)


@router.get("/{webhookId}", response_model=One[Webhook])
async def get_webhook(webhook_id: WebhookId, key: ManagesWebhooks, service: ServiceDep) -> Any:
    return {"data": describe_webhook(service.webhooks.get(key.workspace, webhook_id))}


@router.put("/{webhookId}", response_model=One[Webhook])
async def replace_webhook(
    webhook_id: WebhookId, body: WebhookRequest, key: ManagesWebhooks, service: ServiceDep
) -> Any:
    webhook = service.webhooks.get(key.workspace, webhook_id)
    return {"data": describe_webhook(await service.webhooks.replace(webhook, body))}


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
    return many(map(describe_delivery, deliveries), total, window)
