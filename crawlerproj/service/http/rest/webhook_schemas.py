"""The REST API's answers about webhook endpoints and their deliveries."""

from typing import Literal

from pydantic import BaseModel, Field

from crawlerproj.service.records import Event, Health


class Webhook(BaseModel):
    id: str
    url: str
    events: list[Event]
    enabled: bool
    health: Health = Field(description="How the newest delivery that was attempted went.")
    last_result: str | None
    created_at: str


class NewWebhook(Webhook):
    secret: str


class Delivery(BaseModel):
    id: str
    event: Event | Literal["webhook.test"]
    job_id: str | None
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    last_result: str | None
    next_attempt_at: str | None
    created_at: str
