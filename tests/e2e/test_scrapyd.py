"""A real Scrapyd runs the egg that `scrapyd-deploy` builds."""

import json
import os
import shutil
from contextlib import closing
from importlib.util import find_spec

import pytest
from support import Proxy, Result, library
from support.crawling import PROJECT
from support.scrapyd import Scrapyd

SOURCES = ("crawlerproj", "egg", "middlewares", "pipelines", "spiders")
FILES = ("README.md", "pyproject.toml", "setup.py")
SHELL = """<!doctype html><title>App</title><div id="root"></div>
<script>root.innerHTML = "<h1>Made by a script</h1>"</script>"""


@pytest.fixture
def scrapyd(crawl):
    """With an egg deployed, and another copy of crawlerproj before it on the path."""
    if not (find_spec("scrapyd") and find_spec("scrapyd_client")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install the `test` extra.")
    crawl.env["PYTHONPATH"] = str(PROJECT)
    server = Scrapyd(crawl)
    del crawl.env["PYTHONPATH"]
    clone = crawl.folder / "clone"
    for name in SOURCES:
        shutil.copytree(PROJECT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(PROJECT / name, clone)
    config = (PROJECT / "scrapy.cfg").read_text(encoding="utf-8")
    (clone / "scrapy.cfg").write_text(config.replace("http://localhost:6800/", server.url))
    # A worker that can't start costs only speed, so it has to leave a trace.
    with (clone / "crawlerproj/engine/worker.py").open("a", encoding="utf-8") as worker:
        worker.write("\nif sys.argv[0] == '-c':\n    open('worker.txt', 'w').write(__file__)\n")
    server.wait_until_up()
    deployed = crawl.python("-m", "scrapyd_client.deploy", cwd=clone).finish()
    assert '"spiders": 1' in deployed.stdout
    return server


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
