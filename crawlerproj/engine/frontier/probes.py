"""Sends trap control's made-up URLs the way of any other, but with no row and no record."""

from typing import TYPE_CHECKING

from crawlerproj.records import Lease, Visit
from crawlerproj.rules.traps.control import TrapControl
from crawlerproj.rules.traps.probes import invent
from crawlerproj.rules.traps.state import Template

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run


class Probes:
    def __init__(self, run: "Run", control: TrapControl) -> None:
        self._run, self._control = run, control

    async def send(self, sibling: Lease, template: Template) -> None:
        run = self._run
        queue = run.frontier.queue(sibling.host)
        for number, url in enumerate(invent(sibling.url, sibling.parent or ""), 1):
            key = run.keys(url)
            if not (run.scope.refusal(url, sibling.depth) or await run.ledger.find(key)):
                # Its place is before any other's, so the answer comes while it still helps.
                place = -(sibling.id * 4 + number)
                probe = Lease(place, url, key, sibling.host, sibling.depth, place, None, None, 0, 0)
                probe.ticket = template
                queue.add([probe])
        run.frontier.wake(queue)

    def answered(self, visit: Visit) -> None:
        template = visit.lease.ticket
        if visit.visible and isinstance(template, Template):
            self._control.judge_probe(template, visit.lease.key, visit.visible)
