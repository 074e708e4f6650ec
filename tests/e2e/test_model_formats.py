"""The formats `md`, `chunks` and `llms`, `diff --chunks`, and the example of a vector store."""

import json
import sqlite3
from contextlib import closing

from support import Reply
from support.crawling import PROJECT

FORMATS = ["jsonl", "md", "chunks", "llms"]


def article(title, body):
    return f"""<title>{title}</title><meta name="description" content="All about {title}.">
        <main><h1>{title}</h1>{body}<p>Printed on recycled electrons.</p></main>"""


def harbour():
    links = '<a href="/old#fees">fees</a>, <a href="/guide/tides">tides</a>'
    return {
        "/": article("Harbour", f'<p>See {links} and <a href="/far/a/b">more</a>.</p>'),
        "/old": Reply("", status=301, headers={"Location": "/guide/fees"}),
        "/guide/fees": article("Fees", '<h2 id="x1">Boats</h2><p>A boat pays ten a night.</p>'),
        "/guide/tides": article("Tides", '<p>High at noon. <img src="/a.png" alt="Chart"></p>'),
        "/far/a/b": article("Lighthouse", "<p>The lamp turns all night long.</p>"),
        "/a.png": Reply(b"\x89PNG\r\n\x1a\n", content_type="image/png"),
    }


def chunks_in(folder):
    lines = (folder / "chunks.jsonl").read_text().splitlines()
    return {chunk["id"]: chunk for chunk in map(json.loads, lines)}


def listed(crawl):
    lines = crawl.command("diff", crawl.out, "--chunks").stdout.splitlines()
    return {tuple(line.split()[:2]) for line in lines}


def test_a_recrawl_rewrites_and_lists_only_what_changed(serve, crawl):
    site = serve(harbour())
    first = crawl(site.url(), formats=FORMATS, download=["image/*"])
    files = {record["title"]: first.out / record["md_file"] for record in first.records}
    assert "[fees](guide/fees.md#fees)" in files["Harbour"].read_text()
    image = files["Tides"].read_text().partition("![Chart](")[2].partition(")")[0]
    assert (files["Tides"].parent / image).read_bytes().startswith(b"\x89PNG")
    assert f"## guide\n\n- [Fees]({site.url('/guide/fees')}): All about" in first.text("llms.txt")
    before, untouched = chunks_in(first.out), files["Tides"].stat()
    assert site.url("/guide/fees#x1") in {chunk["url"] for chunk in before.values()}
    assert "recycled" not in first.text("chunks.jsonl")

    site.routes["/guide/fees"] = site.routes["/guide/fees"].replace("ten", "twelve")
    del site.routes["/far/a/b"]
    crawl(site.url(), formats=FORMATS, download=["image/*"])

    after = chunks_in(first.out)
    added, deleted = after.keys() - before.keys(), before.keys() - after.keys()
    assert (len(added), len(deleted)) == (1, 2)
    assert listed(crawl) == {("add", it) for it in added} | {("delete", it) for it in deleted}
    assert "twelve" in files["Fees"].read_text()
    assert files["Tides"].stat().st_mtime_ns == untouched.st_mtime_ns
    assert not (files["Harbour"].parent / "far").exists()

    crawl.command("export", crawl.out, "--formats", "md", "--out", crawl.folder / "copy")
    copy = crawl.folder / "copy" / files["Tides"].relative_to(first.out)
    assert f"![Chart]({site.url('/a.png')})" in copy.read_text()


def test_exported_chunks_count_and_runs_without_any_are_passed_over(serve, crawl):
    site = serve(harbour())
    crawl(site.url())
    refused = crawl.command("diff", crawl.out, "--chunks")
    assert (refused.exit, "wrote no chunks" in refused.stderr) == (2, True)
    crawl.command("export", crawl.out, "--formats", "chunks")
    before = chunks_in(crawl.out)
    assert site.url("/guide/fees#x1") in {chunk["url"] for chunk in before.values()}
    assert listed(crawl) == {("add", name) for name in before}

    site.routes["/guide/fees"] = site.routes["/guide/fees"].replace("ten", "twelve")
    crawl(site.url())
    crawl(site.url(), formats=["chunks"])

    assert sorted(kind for kind, _ in listed(crawl)) == ["add", "delete"]


def test_chunks_of_a_shared_crawl_are_compared_too(serve, crawl, postgres):
    site = serve(harbour())
    shared = {"store": postgres.url, "crawl_id": "chunks", "formats": ["chunks"]}
    crawl(site.url(), **shared)
    site.routes["/guide/fees"] = site.routes["/guide/fees"].replace("ten", "twelve")
    crawl(site.url(), **shared)

    arguments = ("--store", postgres.url, "--crawl-id", "chunks", "--chunks", "--json")
    lines = crawl.command("diff", *arguments).stdout.splitlines()

    fees = site.url("/guide/fees#x1")
    found = [(line["kind"], line["url"]) for line in map(json.loads, lines)]
    assert found == [("add", fees), ("delete", fees)]


def test_the_example_store_catches_up_after_a_run_that_it_missed(serve, crawl):
    site = serve(harbour())
    example = (PROJECT / "examples/vector_store.py", site.url(), "--out", crawl.out)
    assert "4 embedded, 0 deleted" in crawl.python(*example).finish().stdout
    site.routes["/guide/fees"] = site.routes["/guide/fees"].replace("ten", "twelve")
    del site.routes["/far/a/b"]
    crawl(site.url(), formats=["chunks"])

    answer = crawl.python(*example, "--ask", "What does a boat pay a night?").finish().stdout

    assert f"1 embedded, 2 deleted.\n\n{site.url('/guide/fees#x1')}\n" in answer
    with closing(sqlite3.connect(crawl.folder / "vectors.db")) as store:
        stored = {name for (name,) in store.execute("SELECT id FROM chunks")}
    assert stored == chunks_in(crawl.out).keys()
