"""Asks for the status of each link to another site."""

import errno
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import aiohttp

from crawlerproj.engine.followups.client import Client
from crawlerproj.records import Fate, Outcome, Reason
from crawlerproj.results.links import ALIVE, LINK_CHECKS, UNKNOWN, LinkStatus
from crawlerproj.rules.cache import NOT_STORED
from crawlerproj.rules.link_checks import is_broken
from crawlerproj.store.tasks import task_name

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_REFUSED = os.strerror(errno.ECONNREFUSED)


class LinkChecks:
    topic, doing = "links to check", "Checking links"

    def __init__(self, run: "Run", client: Client) -> None:
        self._run, self._client = run, client

    def plan(self) -> Iterator[tuple[str, object]]:
        for entry in self._run.view.entries_that(Outcome.SKIPPED):
            if entry.fate.reason is Reason.DOMAIN:
                yield entry.url, [entry.id, entry.url]

    async def do(self, task: Any) -> None:
        run, (row, url) = self._run, task
        noted = run.view.note(LINK_CHECKS, str(row))
        if noted and noted["reason"] != Reason.BUDGET:
            return
        status = await self._remembered(url)
        if status is None:
            status = await self._check(url)
            run.raise_if_stopping()
            if status.reason != Reason.BUDGET:
                await run.memos.keep(LINK_CHECKS, task_name(url), status._asdict())
        await run.ledger.note(LINK_CHECKS, {str(row): status._asdict()})

    async def _remembered(self, url: str) -> LinkStatus | None:
        mode = self._run.options.cache
        if mode not in ("reuse", "offline"):
            return None
        memo = await self._run.memos.recall(LINK_CHECKS, task_name(url))
        if mode == "offline":
            return LinkStatus(**memo) if memo else LinkStatus(UNKNOWN, *NOT_STORED[1:])
        is_lasting = memo and (memo["outcome"] == ALIVE or memo["status"] in (404, 410))
        return LinkStatus(**memo) if is_lasting else None

    async def _check(self, url: str) -> LinkStatus:
        _, response, fate = await self._client.ask("HEAD", url, _read_nothing)
        if fate and fate.outcome is Outcome.FAILED:  # Many servers get only HEAD wrong.
            _, response, fate = await self._client.ask("GET", url, _read_nothing)
        if fate:
            return LinkStatus(outcome_of(fate), *fate[1:])
        assert response
        return LinkStatus(ALIVE, status=response.status)


def outcome_of(fate: Fate) -> str:
    """`failed` if a fate shows that a link is broken, and otherwise `unknown`."""
    # Any other fault of a connection may be this machine's, or a way to turn a crawler away.
    is_absent = fate.detail.startswith("no address found") or fate.detail.endswith(_REFUSED)
    is_in_doubt = fate.reason is Reason.CONNECTION and not is_absent
    return Outcome.FAILED if is_broken(fate) and not is_in_doubt else UNKNOWN


async def _read_nothing(reply: aiohttp.ClientResponse, renew: Callable[[], None]) -> None:
    """Leaves a body unread, since its status is all that is wanted."""
