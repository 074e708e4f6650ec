"""Dashboard routes for webhook endpoints and their deliveries."""

from fastapi import APIRouter, Request, Response

from crawlerproj.service.components import Service
from crawlerproj.service.errors import invalid_value
from crawlerproj.service.http.auth import ManagesWebhooks, ServiceDep
from crawlerproj.service.http.dashboard.forms import ON, Field, Form
from crawlerproj.service.http.dashboard.new_secrets import NewSecret, redirect_to_secret
from crawlerproj.service.http.dashboard.rendering import Paged, redirect, render
from crawlerproj.service.records import Event, Webhook
from crawlerproj.service.serializers import describe_delivery
from crawlerproj.service.store import PageWindow
from crawlerproj.service.validation import parse_model
from crawlerproj.service.webhooks import WebhookRequest

router = APIRouter(prefix="/webhooks")

_FIELDS = (
    Field("url", "Endpoint URL", "code", required=True),
    Field("events", "Events", "many", choices={event: f"`{event}`" for event in Event}),
    Field("enabled", "Send events", "switch"),
)


@router.get("")
async def list_webhooks(
    request: Request, _key: ManagesWebhooks, service: ServiceDep, window: Paged
) -> Response:
    form = Form(_FIELDS, {"events": "\n".join(Event), "enabled": ON})
    return _list_page(request, service, window, form)


@router.post("")
async def create_webhook(
    request: Request, key: ManagesWebhooks, service: ServiceDep, window: Paged
) -> Response:
    form = await Form.posted(request, _FIELDS)
    with form.catching_errors():
        webhook = await service.webhooks.create(key.workspace, _request(form))
        new = NewSecret("signing secret", webhook.secret, f"/webhooks/{webhook.id}")
        return redirect_to_secret(request, new)
    return _list_page(request, service, window, form)


@router.get("/{webhook_id}")
async def show_webhook(
    request: Request, webhook_id: str, key: ManagesWebhooks, service: ServiceDep, window: Paged
) -> Response:
    webhook = service.webhooks.get(key.workspace, webhook_id)
    values = {"events": "\n".join(webhook.events), "enabled": ON * webhook.enabled}
    form = Form(_FIELDS, values | {"url": webhook.url})
    return _webhook_page(request, service, window, form, webhook)


@router.post("/{webhook_id}")
async def replace_webhook(
    request: Request, webhook_id: str, key: ManagesWebhooks, service: ServiceDep, window: Paged
) -> Response:
    webhook = service.webhooks.get(key.workspace, webhook_id)
    form = await Form.posted(request, _FIELDS)
    with form.catching_errors():
        await service.webhooks.replace(webhook, _request(form))
        return redirect("/webhooks")
    return _webhook_page(request, service, window, form, webhook)


@router.post("/{webhook_id}/delete")
async def delete_webhook(webhook_id: str, key: ManagesWebhooks, service: ServiceDep) -> Response:
    service.store.webhooks.remove(service.webhooks.get(key.workspace, webhook_id))
    return redirect("/webhooks")


@router.post("/{webhook_id}/test")
async def send_test(webhook_id: str, key: ManagesWebhooks, service: ServiceDep) -> Response:
    delivery = service.webhooks.send_test(service.webhooks.get(key.workspace, webhook_id))
    return redirect(f"/webhooks/{delivery.webhook}")


@router.post("/{webhook_id}/deliveries/{delivery_id}/resend")
async def resend(
    webhook_id: str, delivery_id: str, key: ManagesWebhooks, service: ServiceDep
) -> Response:
    delivery = service.webhooks.resend(service.webhooks.get(key.workspace, webhook_id), delivery_id)
    return redirect(f"/webhooks/{delivery.webhook}")


def _request(form: Form) -> WebhookRequest:
    if not (events := form.lines("events")):
        raise invalid_value("events", "choose at least one")
    values = {"url": form.values["url"], "events": events, "enabled": bool(form.values["enabled"])}
    return parse_model(WebhookRequest, values)


def _list_page(request: Request, service: Service, window: PageWindow, form: Form) -> Response:
    webhooks, total = service.store.webhooks.listing(request.state.key.workspace, window)
    described = [service.webhooks.describe(webhook) for webhook in webhooks]
    return render(request, "webhooks", webhooks=described, total=total, window=window, form=form)


def _webhook_page(
    request: Request, service: Service, window: PageWindow, form: Form, webhook: Webhook
) -> Response:
    found, total = service.store.deliveries.listing(webhook.workspace, window, webhook=webhook.id)
    rows = [(delivery, describe_delivery(delivery)["status"]) for delivery in found]
    values = {"rows": rows, "total": total, "window": window, "form": form}
    return render(request, "webhook", webhook=service.webhooks.describe(webhook), **values)
