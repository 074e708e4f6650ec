"""The bound on idle connections, against the installed aiohttp."""

import aiohttp
from support import page
from support.frontier import synchronous

from crawlerproj.engine.fetch.connections import BoundedConnector
from crawlerproj.engine.fetch.resolver import GuardedResolver


@synchronous
async def test_the_connection_that_was_idle_longest_is_closed(serve):
    first, second, third = (serve({"/": page(name)}) for name in "abc")
    opened, trace = [], aiohttp.TraceConfig()

    async def note(session, context, details):
        opened.append(context.trace_request_ctx)

    trace.on_connection_create_end.append(note)
    connector = BoundedConnector(GuardedResolver(True, ()), most_idle=2)
    async with aiohttp.ClientSession(connector=connector, trace_configs=[trace]) as client:
        for site in (first, second, first, third, first, second):
            async with client.get(site.url(), trace_request_ctx=site) as reply:
                await reply.read()

    assert opened == [first, second, third, second]
    assert not connector.has_busy_sockets
