"""Reading `cookies_file`, and where its cookies then go."""

import json

import pytest
from scrapy import Request

from crawlerproj.engine.fetch.jar import Jar
from crawlerproj.errors import UsageError
from crawlerproj.inputs.cookie_files import read_cookies

LINES = """# Netscape HTTP Cookie File

#HttpOnly_example.com\tFALSE\t/\tFALSE\t0\town\t1
.example.com\tTRUE\t/\tFALSE\t4102444800\twide\t2
example.com\tFALSE\t/admin\tFALSE\t0\tdeep\t3
example.com\tFALSE\t/\tTRUE\t0\tsafe\t4
example.com\tFALSE\t/\tFALSE\t1000\told\t5
localhost\tFALSE\t/\tFALSE\t0\tnear\t
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "jar").write_bytes(text.encode(encoding))
        return read_cookies(tmp_path / "jar")

    return read


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("http://example.com/", "own wide"),
        ("https://example.com/admin/users", "deep own safe wide"),
        ("http://example.com/administration", "own wide"),
        ("https://www.example.com/", "wide"),
        ("https://notexample.com/", ""),
        ("http://localhost:8000/", "near"),
    ],
)
def test_a_cookie_goes_only_where_it_may(read, url, names):
    jar, request = Jar(), Request(url)
    jar.put(read(LINES))

    jar.add_header(request)

    sent = (request.headers.get("Cookie") or b"").decode().split("; ")
    assert " ".join(sorted(pair.partition("=")[0] for pair in sent)) == names


def test_a_file_from_windows_or_from_a_paste_reads_the_same(read):
    assert read(LINES.replace("\n", "\r\n"), "utf-16") == read(LINES)
    assert read(LINES.replace("\t", "    "), "utf-8-sig") == read(LINES)


def test_storage_state_reads_as_lines_do(read):
    own = {"name": "own", "value": "1", "domain": "example.com", "httpOnly": True, "expires": -1}
    wide = {"name": "wide", "value": "2", "domain": ".example.com", "expires": 4102444800}

    assert read(json.dumps({"cookies": [own, wide], "origins": []})) == read(LINES)[:2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("session=opensesame", "line 1 should be"),
        ("a.test\tFALSE\t/\tFALSE\tsoon\tid\topensesame", "line 1 should be"),
        ("a.test\tFALSE\t/\tFALSE\t0\tid\topensesame;", "semicolon"),
        ('{"cookies": [{"name": "id", "value": "opensesame"}]}', "cookie 1 has no string `domain`"),
        ('{"id": "opensesame"', "not valid JSON"),
        ("# Netscape HTTP Cookie File", "holds no cookie"),
    ],
)
def test_a_bad_file_is_refused_and_not_quoted(read, text, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        read(text)

    assert "opensesame" not in str(caught.value)
