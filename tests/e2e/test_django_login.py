"""`login` against Django's own auth views, CSRF check and sessions."""

import subprocess
import sys
from pathlib import Path

import pytest

PASSWORD = "plum-orchard"


class Django:
    def __init__(self, process):
        self._process = process
        self.url = f"http://127.0.0.1:{int(process.stdout.readline())}/"

    def login(self, password=PASSWORD):
        fields = {"username": "ann", "password": password}
        return {"url": f"{self.url}accounts/login/", "fields": fields}

    def sign_ins(self):
        """Ends the site, and gives what became of each attempt."""
        self._process.kill()
        return self._process.stdout.read().split()


@pytest.fixture
def django(tmp_path):
    command = [sys.executable, Path(__file__).with_name("django_site.py"), PASSWORD]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Django(process)
        finally:
            process.kill()


@pytest.mark.parametrize("render", ["auto", "always"])
def test_every_page_is_read_though_the_session_expires(django, crawl, request, render):
    if render == "always":
        request.getfixturevalue("chromium")

    result = crawl(django.url, login=django.login(), render=render)

    assert (result.verdict, len(result.records)) == ("complete", 13)
    assert result.fate(f"{django.url}accounts/logout/") == "skipped/action"
    assert django.sign_ins() == ["accepted", "accepted"]
    assert result.files_containing(PASSWORD) == []


def test_a_wrong_password_is_tried_once(django, crawl):
    assert crawl(django.url, login=django.login("guess")).exit == 1
    assert django.sign_ins() == ["refused"]


def test_a_recrawl_with_no_session_leaves_the_files_as_they_were(django, crawl):
    before = crawl(django.url, login=django.login()).text("context.md")

    result = crawl(django.url)

    assert (result.exit, result.text("context.md")) == (1, before)
    assert result.fate(django.url) == "failed/login_required"
