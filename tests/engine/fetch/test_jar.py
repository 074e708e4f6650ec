"""Cookies are kept and returned as Chromium does it."""

import pytest
from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.jar import Jar

PAGE = "http://www.site.test/shop/cart"
KEPT = {
    b"a=1; Max-Age=3600.0": b"a=1",
    b"a=1; Max-Age=": b"a=1",
    b"a=1; Max-Age=" + b"9" * 400: b"a=1",
    b"a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT": b"a=1",
    b"a=1; Expires=never": b"a=1",
    b"a=1; Expires=Fri, 31 Dec 99999 23:59:59 GMT": b"a=1",
    b"a=1; Domain=": b"a=1",
    b"a=1; Domain": b"a=1",
    b"a=1; Domain=.SITE.test": b"a=1",
    b"a=1; Path": b"a=1",
    b"a=1; Path=shop": b"a=1",
    b"a=1; Version=2; Port=1; $x;; SameSite": b"a=1",
    b"a=Besan\xe7on": b"a=Besan\xe7on",
    "город=Київ".encode(): "город=Київ".encode(),
    b'a={"b": [1, 2]}': b'a={"b": [1, 2]}',
    b' a = "b c" ': b'a="b c"',
    b"expires=1": b"expires=1",
    b"a=": b"a=",
    b"token": b"token",
    b"=token": b"token",
}
DROPPED = [
    b"a=1; Max-Age=0",
    b"a=1; Max-Age=-1",
    b"a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT",
    b"a=1; Max-Age=1.5; Expires=Thu Jan  1 00:00:00 1998",
    b"a=1; Domain=other.test",
    b"a=1; Domain=ite.test",
    b"a=1; Domain=test",
    b"a=1; Path=/sho",
    b"a=1; Secure",
    b"a=b\x01c",
    b"a=" + b"x" * 5000,
    b"=",
]


def returned(*lines, source=PAGE, target=PAGE):
    jar, request = Jar(), Request(target)
    jar.take_from(Request(source), Response(source, headers={"Set-Cookie": list(lines)}))
    jar.add_header(request)
    return request.headers.get("Cookie")


def test_odd_cookies_go_back_as_they_came():
    assert {line: returned(line) for line in KEPT} == KEPT


def test_a_refused_cookie_costs_no_other():
    assert {line: returned(line, b"b=2") for line in DROPPED} == dict.fromkeys(DROPPED, b"b=2")


def test_an_expired_cookie_removes_its_namesake():
    assert returned(b"a=1", b"a=; Max-Age=0") is None


@pytest.mark.parametrize(
    ("line", "source", "target", "is_sent"),
    [
        (b"a=1; Domain=", "http://site.test/", "http://www.site.test/", False),
        (b"a=1; Domain=site.test", "http://site.test/", "http://www.site.test/", True),
        (b"a=1; Domain=localhost", "http://localhost:81/", "http://localhost:81/", True),
        (b"a=1; Domain=127.0.0.1", "http://127.0.0.1/", "http://127.0.0.1/", True),
        (b"a=1; Domain=0.0.1", "http://127.0.0.1/", "http://127.0.0.1/", False),
        (b"a=1", PAGE, "http://www.site.test/", False),
        (b"a=1", "http://site.test/caf%c3%a9/a", "http://site.test/caf%c3%a9/b", True),
    ],
)
def test_where_a_cookie_goes(line, source, target, is_sent):
    assert bool(returned(line, source=source, target=target)) == is_sent
