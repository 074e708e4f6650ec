"""The official client against `crawlerproj mcp`, with sites on loopback."""

import asyncio
import contextlib
import re
import sys
import time

import pytest
from mcp import Client, StdioServerParameters
from support import page, redirect, status
from support.documents import pdf

import crawlerproj
from crawlerproj.cli.main import main
from crawlerproj.mcp_server import answers, library, tools
from crawlerproj.mcp_server.searching import merged
from crawlerproj.mcp_server.server import Server
from crawlerproj.mcp_server.settings import Settings
from crawlerproj.results.search import Passage
from crawlerproj.store.folder import take_lock

TEA = "<h2 id=brewing>Brewing</h2><p>Steep oolong for three minutes.</p>"
LONG = "".join(
    f"<p>Paragraph {number} says a little more than before.</p>" for number in range(700)
)


def command(data, *flags):
    arguments = ["-m", "crawlerproj", "mcp", "--data", str(data), "--allow-private", *flags]
    return Client(StdioServerParameters(command=sys.executable, args=arguments))


@contextlib.asynccontextmanager
async def in_process(data, **settings):
    shared = tools.Tools(Settings(data, **settings))
    try:
        async with Client(Server(shared)) as client:
            yield client
    finally:
        await shared.close()


async def ask(client, tool, *, fails=False, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    (content,) = result.content
    assert bool(result.is_error) == fails, content.text
    assert len(content.text) <= answers.MAX_ANSWER
    return content.text


async def all_parts(client, tool, url):
    parts = [await ask(client, tool, url=url)]
    while more := re.search(rf"call `{tool}` again with offset=(\d+)", parts[-1]):
        parts.append(await ask(client, tool, url=url, offset=int(more[1])))
    assert len(parts) > 1
    return [int(number) for number in re.findall(r"Paragraph (\d+) says", "".join(parts))]


def test_a_client_scrapes_crawls_searches_reads_and_asks_why(serve, tmp_path):
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": page("Home", "/old", "/long", "/secret", "/gone"),
            "/old": redirect("/tea"),
            "/tea": page("Tea", body=TEA),
            "/long": page("Long", body=LONG),
            "/gone": status(404),
        }
    )

    async def session():
        async with command(tmp_path) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["scrape", "crawl", "search", "read", "explain"]
            assert await all_parts(client, "scrape", site.url("/long")) == [*range(700)]
            assert site.fetched == ["/long"]
            assert "404" in await ask(client, "scrape", url=site.url("/gone"), fails=True)
            assert not list(tmp_path.iterdir())

            summary = await ask(client, "crawl", url=site.url(), wait=45)
            assert summary.startswith("Complete: 3 pages")
            assert f"{site.url('/secret')}, skipped as robots" in summary
            requests = len(site.requests)
            assert summary in await ask(client, "crawl", url=site.url())

            found = await ask(client, "search", query="steep oolong")
            assert found.startswith(f"1. Tea > Brewing\nURL: {site.url('/tea')}")
            passage_url = re.search(r"URL: (\S+)", found)[1]
            assert passage_url == site.url("/tea#brewing")
            assert "three minutes" in await ask(client, "read", url=passage_url)
            assert "  collected" in await ask(client, "explain", url=passage_url)
            assert "three minutes" in await ask(client, "read", url=site.url("/old#brewing"))
            assert await all_parts(client, "read", site.url("/long")) == [*range(700)]
            assert "`explain`" in await ask(client, "read", url=site.url("/secret"), fails=True)
            assert "robots.txt" in await ask(client, "explain", url=site.url("/secret"))
            assert "never seen" in await ask(client, "explain", url=site.url("/nowhere"))
            assert len(site.requests) == requests

    asyncio.run(session())


def test_a_long_crawl_is_followed_ends_with_the_server_and_resumes(serve, tmp_path):
    site = serve({"/": page("Walrus", "/slow"), "/slow": page("Slow")})
    gate, reports = site.hold("/slow"), []

    async def note(progress, total, _message):
        reports.append((progress, total))

    async def sessions():
        async with command(tmp_path, "--max-running", "1") as client:
            calls = (ask(client, "crawl", url=site.url(), wait=0) for _ in range(3))
            assert all(text.startswith("Running") for text in await asyncio.gather(*calls))
            deadline = time.monotonic() + 30
            while (1, 100) not in reports:
                assert time.monotonic() < deadline
                await ask(client, "crawl", url=site.url(), wait=0.5, progress=note)
            assert "pages so far" in await ask(client, "search", query="walrus")
            assert "Walrus" in await ask(client, "read", url=site.url())
            assert "has not come" in await ask(client, "explain", url=site.url("/slow"))
            assert "stop=true" in await ask(client, "crawl", url=site.url("/slow"), fails=True)
            stopped = await ask(client, "crawl", url=site.url(), stop=True)
            assert stopped.startswith("Interrupted: 1 page")
            before = len(site.requests_for("/slow"))
            while len(site.requests_for("/slow")) == before:
                assert (await ask(client, "crawl", url=site.url(), wait=0.2)).startswith("Running")
        (folder,) = tmp_path.iterdir()
        assert re.fullmatch("mcp-[0-9a-f]{16}", folder.name)
        take_lock(folder, patience=5).release()
        gate.open()
        async with in_process(tmp_path, allow_private=True) as client:
            summary = await ask(client, "crawl", url=site.url(), wait=45)
            assert summary.startswith("Complete: 2 pages")

    asyncio.run(sessions())
    assert site.fetched.count("/") == 1


def test_search_covers_every_crawl_and_a_larger_limit_extends_one(serve, tmp_path, monkeypatch):
    ours = serve({"/": page("Otter one", "/two"), "/two": page("Otter two")})
    theirs = serve({"/": page("Otter three")})
    crawlerproj.crawl(theirs.url(), out=tmp_path / "by" / "hand", progress=False)
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "crawl.db").write_text("not a ledger" * 100)

    async def session():
        async with in_process(tmp_path, allow_private=True) as client:
            first = await ask(client, "crawl", url=ours.url(), limit=1, wait=45)
            assert first.startswith("Limited: 1 page")
            assert (await ask(client, "crawl", url=ours.url(), wait=45)).startswith("Complete: 2")
            assert ours.fetched.count("/") == 1
            with monkeypatch.context() as hurried:
                hurried.setattr(library, "_INDEXING_SECONDS", 0)
                assert "not indexed yet" in await ask(client, "search", query="otter")
            texts = [
                await ask(client, "search", query="otter", limit=1, offset=n) for n in range(3)
            ]
            urls = {re.search(r"URL: ([^#\s]+)", text)[1] for text in texts}
            assert urls == {*ours.urls("/", "/two"), theirs.url()}
            assert "offset=2" in texts[1]
            assert "no more" in texts[2]
            assert "The crawl in broken was left out" in texts[0]
            narrowed = await ask(client, "search", query="otter", site=theirs.authority)
            assert theirs.url() in narrowed
            assert ours.url() not in narrowed
            assert ours.url() in await ask(client, "search", query="zebra")

            (ledger,) = tmp_path.glob("mcp-*/crawl.db")
            ledger.write_bytes(ledger.read_bytes()[:5000])
            assert "refresh=true" in await ask(client, "crawl", url=ours.url(), fails=True)
            anew = await ask(client, "crawl", url=ours.url(), refresh=True, wait=45)
            assert anew.startswith("Complete: 2")
            assert ledger.parent.name not in await ask(client, "search", query="otter")

    asyncio.run(session())


def test_what_a_model_may_not_ask_for_is_refused_before_any_request(serve, tmp_path):
    site = serve({"/": page("Home")})
    url = site.url()
    private = [url, f"localhost:{site.port}", f"http://2130706433:{site.port}/"]
    refused = [
        ("scrape", {"url": url.replace("//", "//ann:hunter2@")}, "login"),
        ("scrape", {"url": (tmp_path / "notes.txt").as_uri()}, "http or https"),
        ("scrape", {"url": url, "proxy": url}, "takes no proxy"),
        ("crawl", {"url": url, "out": "elsewhere"}, "takes no out"),
        ("crawl", {"url": url, "include": ["re:(a+)+$"]}, "globs"),
        ("crawl", {"url": url, "limit": 5001}, "at most 5000"),
        ("crawl", {"url": url, "wait": 600}, "45"),
        ("crawl", {"url": url, "stop": True}, "No crawl"),
        ("search", {"query": " "}, "some words"),
        ("search", {"query": "tea"}, "`crawl` first"),
        ("explain", {"url": url}, "No crawl"),
    ]

    async def sessions():
        async with in_process(tmp_path) as client:
            for tool in ("scrape", "crawl"):
                for address in private:
                    assert "--allow-private" in await ask(client, tool, url=address, fails=True)
        async with in_process(tmp_path, allow_private=True) as client:
            for tool, arguments, words in refused:
                text = await ask(client, tool, fails=True, **arguments)
                assert words in text
                assert "hunter2" not in text

    asyncio.run(sessions())
    assert not site.requests
    assert not list(tmp_path.iterdir())


def test_the_crawler_refuses_a_private_address_that_passed_the_first_check(
    serve, tmp_path, monkeypatch
):
    site = serve({"/": page("Home")})
    monkeypatch.setattr(tools, "refuse_private", lambda _url: asyncio.sleep(0))

    async def session():
        async with in_process(tmp_path) as client:
            calls = (ask(client, tool, url=site.url(), fails=True) for tool in ("scrape", "crawl"))
            for text in await asyncio.gather(*calls):
                assert "private_address" in text

    asyncio.run(session())
    assert not site.requests


def test_passages_that_do_not_fit_are_left_for_the_next_call():
    passages = [Passage("u" * 9000, "t" * 9000, [], "w" * 9000, 1.0)] * 20
    text = answers.passages_text(passages, 0, 20)
    assert len(text) < answers.MAX_ANSWER
    assert f"offset={text.count('URL: ')}." in text


def test_a_small_crawl_is_not_buried_by_the_scores_of_a_large_one():
    large = [Passage("a", "", [], "A steep hill", 9.0), Passage("b", "", [], "Steep stairs", 8.0)]
    small = [Passage("c", "Oolong", [], "Steep it briefly", 0.4)]
    assert [it.url for it in merged([large, small, large], "steep oolong")] == ["c", "a", "b"]


@pytest.mark.parametrize("lacking", ["extra", "folder"])
def test_the_command_says_what_it_lacks(lacking, tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    if lacking == "extra":
        monkeypatch.delitem(sys.modules, "crawlerproj.mcp_server.server")
        monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert main(["mcp", "--data", str(tmp_path / "file")]) == 2
    output, error = capsys.readouterr()
    assert not output
    assert {"extra": "pip install 'crawlerproj[mcp]'", "folder": "--data"}[lacking] in error


def test_documents_are_read_and_each_passage_leads_back_to_its_page(serve, tmp_path):
    endpoint = '<h2 id="berths:list">Berths</h2><p>Lists every mooring of the harbour.</p>'
    site = serve(
        {
            "/": page("Home", "/tides.pdf", "/api"),
            "/tides.pdf": pdf("High water is at noon.", "Low water is at dusk."),
            "/api": page("API", body=endpoint),
        }
    )

    async def session():
        async with in_process(tmp_path, allow_private=True) as client:
            scraped, summary = await asyncio.gather(
                ask(client, "scrape", url=site.url("/tides.pdf")),
                ask(client, "crawl", url=site.url(), wait=45),
            )
            assert "High water is at noon." in scraped
            assert summary.startswith("Complete: 3 pages")
            for word in ("dusk", "mooring"):
                url = re.search(r"URL: (\S+)", await ask(client, "search", query=word))[1]
                assert word in await ask(client, "read", url=url)
                assert "  collected" in await ask(client, "explain", url=url)
            assert "mooring" in await ask(client, "read", url=site.url("/api#%2Fberths"))
            await ask(client, "read", url=site.url("/api#/never-crawled"), fails=True)

    asyncio.run(session())


def test_no_answer_advises_a_flag_of_the_command_line(serve, tmp_path):
    untrusted = serve({"/": page("Home")}, tls=True).url()
    site = serve({"/": page("Home", *(f"/item/{n}" for n in range(4)))})
    site.routes.update({f"/item/{n}": page(f"Item {n}") for n in range(4)})
    crawlerproj.crawl(site.url(), out=tmp_path / "items", prefix_budget=1, progress=False)

    async def session():
        async with in_process(tmp_path, allow_private=True) as client:
            calls = (ask(client, tool, url=untrusted, fails=True) for tool in ("scrape", "crawl"))
            texts = [*await asyncio.gather(*calls), await ask(client, "explain", url=untrusted)]
            assert all("certificate" in text for text in texts)
            texts.append(await ask(client, "explain", url=site.url("/item/3")))
            assert "budget" in texts[-1]
            assert not [text for text in texts if " --" in text]

    asyncio.run(session())
