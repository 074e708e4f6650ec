"""A real Scrapyd runs the egg that `scrapyd-deploy` builds."""

import json
import os
import shutil
from contextlib import closing
from importlib.util import find_spec

import pytest
from support import Proxy, Result, library
from support.crawling import PROJECT
from support.postgres import count_workers
from support.scrapyd import Scrapyd
from support.service import eventually

SOURCES = ("crawlerproj", "egg", "middlewares", "pipelines", "spiders")
FILES = ("README.md", "pyproject.toml", "setup.py")
SHELL = """<!doctype html><title>App</title><div id="root"></div>
<script>root.innerHTML = "<h1>Made by a script</h1>"</script>"""


@pytest.fixture
def start_scrapyd(crawl):
    """Gives servers with an egg deployed, and another copy of crawlerproj before it on the path."""
    if not (find_spec("scrapyd") and find_spec("scrapyd_client")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install the `test` extra.")
    clone = crawl.folder / "clone"
    for name in SOURCES:
        shutil.copytree(PROJECT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(PROJECT / name, clone)
    # A worker that can't start costs only speed, so it has to leave a trace.
    with (clone / "crawlerproj/engine/parse/worker.py").open("a", encoding="utf-8") as worker:
        worker.write("\nif sys.argv[0] == '-c':\n    open('worker.txt', 'w').write(__file__)\n")
    config = (PROJECT / "scrapy.cfg").read_text(encoding="utf-8")

    def start(name):
        crawl.env["PYTHONPATH"] = str(PROJECT)
        server = Scrapyd(crawl, name)
        del crawl.env["PYTHONPATH"]
        (clone / "scrapy.cfg").write_text(config.replace("http://localhost:6800/", server.url))
        server.wait_until_up()
        deployed = crawl.python("-m", "scrapyd_client.deploy", cwd=clone).finish()
        assert '"spiders": 1' in deployed.stdout
        return server

    return start


@pytest.fixture
def scrapyd(start_scrapyd):
    return start_scrapyd("server")


def test_the_egg_runs_with_lists_maps_workers_and_a_browser_and_logs_no_secret(
    serve, scrapyd, chromium
):
    site = serve(library(3) | {"/app": SHELL})
    with closing(Proxy(site, user="user", password="secret-password")) as proxy:
        job = scrapyd.schedule(
            urls=" ".join(site.urls("/", "/app")),
            exclude="/books/1,/books/2",
            formats=json.dumps(["jsonl", "urls"]),
            extract=json.dumps({"heading": "h1"}),
            headers=json.dumps({"X-Token": "secret-header"}),
            cookies=json.dumps({"id": "secret-cookie"}),
            proxy=proxy.url,
            workers=1,
            out="site",
            setting="LOG_LEVEL=DEBUG",
        )
        log = scrapyd.log_once_finished(job)

    result = Result(0, "", log, scrapyd.folder / "site")
    headings = [record["extract"]["heading"] for record in result.records]
    assert headings == ["Library", "Made by a script", "Book /books/3"]
    assert site.requests_for("/")[0].headers["X-Token"] == "secret-header"
    assert "secret-" not in log
    assert ".egg/crawlerproj\n" in log
    assert ".egg/crawlerproj" in (scrapyd.folder / "worker.txt").read_text()
    assert "Complete: 3 pages" in log.split("INFO: ")[-2]
    assert log.endswith(f"Exit status 0. Folder: {result.out.resolve()}\n")


def test_a_typo_is_plain_in_the_log_and_a_cancelled_job_resumes(serve, scrapyd):
    site = serve(library(6))
    typo = scrapyd.schedule(urls=site.url(), limt=3)
    gate = site.hold("/books/4")
    job = scrapyd.schedule(urls=site.url(), concurrency=1)
    assert gate.reached(timeout=60)
    scrapyd.cancel(job)
    assert "Exit status 130." in scrapyd.log_once_finished(job)
    gate.open()

    resumed = scrapyd.log_once_finished(scrapyd.schedule(urls=site.url()))

    assert "Complete: 7 pages" in resumed
    assert len(site.requests_for("/")) == 1
    complaint = scrapyd.log_once_finished(typo)
    assert "ERROR: unknown option" in complaint.splitlines()[-1]
    assert "Traceback" not in complaint


def test_two_servers_share_one_crawl_and_keep_no_password(crawl, serve, start_scrapyd, postgres):
    site = serve(library(300))
    nodes = [start_scrapyd(name) for name in ("one", "two")]
    seed, jobs = site.hold("/"), []
    for node in nodes:
        (node.folder / "store.toml").write_text(f'store = "{postgres.url}"')
        own = {"user_agent": node.folder.name, "setting": "LOG_LEVEL=DEBUG"}
        shared = {"urls": site.url(), "crawl_id": "nodes", "out": crawl.out, "delay": 0.005}
        jobs.append(node.schedule(config="store.toml", **own, **shared))
    eventually(lambda: count_workers(postgres.url, "nodes") == 2, "both nodes to join")
    seed.open()

    logs = [node.log_once_finished(job) for node, job in zip(nodes, jobs, strict=True)]

    books = [request for request in site.requests if request.path.startswith("/books/")]
    assert {request.headers["User-Agent"] for request in books} == {"one", "two"}
    result, paths = Result(0, "", "", crawl.out), [f"/books/{n}" for n in range(1, 301)]
    assert sorted(request.path for request in books) == sorted(paths)
    assert (result.verdict, result.paths) == ("complete", ["/", *paths])
    assert all("Exit status 0." in log for log in logs)
    assert sum("Files in" in log for log in logs) == 1
    assert Result(0, "", "", crawl.folder).files_containing("s3cret") == ["store.toml"] * 2
