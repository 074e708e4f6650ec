"""Crawls in a real Jupyter kernel."""

import shutil

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from support import library
from support.crawling import PROJECT
from support.replies import PATIENCE

import crawlerproj


@pytest.fixture(autouse=True)
def _own_kernel(tmp_path, monkeypatch):
    """Not one that the user has installed under the same name, nor their profile."""
    for name in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))


def test_the_example_notebook_runs(tmp_path):
    shutil.copytree(PROJECT / "examples/site", tmp_path / "site")
    notebook = nbformat.read(PROJECT / "examples/notebook.ipynb", as_version=4)

    NotebookClient(notebook, timeout=PATIENCE, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert any(data.get("text/plain", "").startswith("Complete: 15 pages") for data in shown)
    assert any("Pages over time" in data.get("text/html", "") for data in shown)
    assert not [output for output in outputs if output.get("name") == "stderr"]


def test_an_interrupted_cell_stops_its_crawl_and_goes_on_when_run_again(serve, tmp_path):
    site = serve(library(5))
    gate = site.hold("/books/3")
    cell = f"import crawlerproj; crawlerproj.crawl({site.url()!r}, out='out')"
    kernel, client = start_new_kernel(cwd=str(tmp_path), startup_timeout=PATIENCE)
    try:
        client.execute(cell, stop_on_error=False)
        while "3 pages, 3 queued" not in str(client.get_iopub_msg(timeout=PATIENCE)["content"]):
            pass
        kernel.interrupt_kernel()
        # A kernel that was slow to start has been asked for its version more than once.
        while (reply := client.get_shell_msg(timeout=PATIENCE))["msg_type"] != "execute_reply":
            pass
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert crawlerproj.open_crawl(tmp_path / "out").verdict == "interrupted"
        gate.open()

        assert client.execute(cell, reply=True, timeout=PATIENCE)["content"]["status"] == "ok"
        offered = client.complete("crawlerproj.crawl(max_ti", reply=True, timeout=PATIENCE)
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)

    result = crawlerproj.open_crawl(tmp_path / "out")
    assert (result.verdict, len(result.pages), site.fetched.count("/")) == ("complete", 6, 1)
    assert "max_time=" in offered["content"]["matches"]
