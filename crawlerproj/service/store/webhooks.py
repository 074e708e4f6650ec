"""The tables of webhook endpoints and of their deliveries."""

from crawlerproj.service.records import Delivery, Webhook
from crawlerproj.service.store.database import Table


class WebhookTable(Table[Webhook]):
    name, record = "webhooks", Webhook

    def subscribed(self, workspace: str, event: str) -> list[Webhook]:
        enabled = self._select("workspace = ? AND enabled", workspace)
        return [webhook for webhook in enabled if event in webhook.events]


class DeliveryTable(Table[Delivery]):
    name, record = "deliveries", Delivery

    def due(self, now: float) -> list[Delivery]:
        """Returns each endpoint's oldest delivery that is due for an attempt."""
        return self._select(
            """rowid IN (SELECT min(rowid) FROM deliveries INDEXED BY deliveries_due
                         WHERE next_attempt_at <= ? GROUP BY webhook) ORDER BY rowid""",
            now,
        )

    def last_attempted(self, webhook: str) -> Delivery | None:
        return self._first("webhook = ? AND attempts > 0 ORDER BY created_at DESC", webhook)

    def delete_before(self, time: float) -> None:
        sql = "DELETE FROM deliveries WHERE created_at < ? AND next_attempt_at IS NULL"
        self._db.run(sql, time)
