"""Looking up names, with a stand-in for the system's resolver."""

import socket

import pytest
from support.frontier import run_until_blocked, synchronous

from crawlerproj.engine.fetch import look_ups
from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver

PUBLIC = "93.184.215.14"  # Nothing connects to it.


@pytest.fixture
def answers(monkeypatch):
    """What each look-up gives in turn: addresses or an error. The last one stays."""
    given = []

    def getaddrinfo(host, port, **_):
        answer = given.pop(0) if len(given) > 1 else given[0]
        if isinstance(answer, Exception):
            raise answer
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in answer]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(look_ups, "backoff", lambda tries: 0)
    return given


async def renewed(names, hostname):
    await names.addresses(hostname)
    while names._pending:
        await run_until_blocked()


@pytest.mark.parametrize(
    ("code", "retries", "found"),
    [(socket.EAI_AGAIN, 1, 1), (socket.EAI_AGAIN, 0, 0), (socket.EAI_NONAME, 1, 0)],
)
@synchronous
async def test_only_a_temporary_failure_is_retried(answers, code, retries, found):
    answers += [socket.gaierror(code, ""), [PUBLIC]]

    assert len(await look_ups.LookUps(retries=retries).addresses("a.test")) == found


@synchronous
async def test_a_look_up_that_lacks_a_file_is_made_again_for_free(answers):
    answers += [OSError(24, "Too many open files"), [PUBLIC]]

    assert await look_ups.LookUps(retries=0).addresses("a.test") == [(socket.AF_INET, PUBLIC)]


@synchronous
async def test_a_failed_renewal_keeps_the_old_addresses(answers, monkeypatch):
    monkeypatch.setattr(look_ups, "_ANSWER_LASTS", 0)
    answers += [[PUBLIC], socket.gaierror(socket.EAI_AGAIN, "")]
    names = look_ups.LookUps()
    first = await names.addresses("a.test")

    await renewed(names, "a.test")

    assert await names.addresses("a.test") == first != []


@synchronous
async def test_each_connections_addresses_are_checked_even_after_a_renewal(answers, monkeypatch):
    monkeypatch.setattr(look_ups, "_ANSWER_LASTS", 0)
    answers += [["127.0.0.1", PUBLIC], ["127.0.0.1"]]
    resolver = GuardedResolver(None, ["http://a.test/"])
    assert await resolver.permitted("a.test", 80) == [PUBLIC]

    await renewed(resolver.look_ups, "a.test")

    with pytest.raises(AddressRefused):
        await resolver.resolve("a.test", 80)
