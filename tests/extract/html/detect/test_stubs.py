"""Where a stub goes, when that takes no browser to tell."""

import pytest

from crawlerproj.extract.html.detect.stubs import plain_target


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ('window.location.replace(\n"v2/" + window.location.hash\n);', "/docs/v2/"),
        ("location.href = '/new' + location.search + location.hash", "/new?a=1"),
        ("// Moved.\nsetTimeout(function () { location = '/new'; }, 5000);", "/new"),
        ("if (old) location = '/new'", None),
        ("location = '/' + navigator.language", None),
        ("document.cookie = 'a=1'; location = '/new'", None),
        ("location = '#/home'", None),
        ("location = '/docs/?a=1'", None),
    ],
)
def test_only_a_lone_move_to_a_fixed_address_is_read(code, path):
    target = plain_target(f"<script>{code}</script>".encode(), None, "http://a.test/docs/?a=1")
    assert target == (path and f"http://a.test{path}")
