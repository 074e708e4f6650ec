"""Hosts whose robots.txt is slow to come."""

import asyncio

from support.frontier import names, open_rig, synchronous

from crawlerproj.engine.frontier import preparing


@synchronous
async def test_a_host_that_does_not_answer_gives_up_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "_OVERDUE", 0.01)
    async with open_rig(tmp_path) as rig:
        load = rig.origins.load_when_up

        async def load_unless_silent(origin):
            return await (asyncio.Future() if "a.test" in origin else load(origin))

        rig.origins.load_when_up = load_unless_silent
        await rig.add("x")
        await rig.add("b.test/x")
        await rig.dispatch(on_sent=lambda lease: rig.frontier.stop(), most_at_once=1)

        assert names(rig.sent) == ["b.test/x"]
