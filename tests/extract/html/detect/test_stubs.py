"""Where a stub goes, when that takes no browser to tell."""

import pytest

from crawlerproj.extract.html.detect.stubs import moves_blindly, plain_target


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ('window.location.replace(\n"v2/" + window.location.hash\n);', "/docs/v2/"),
        ("location.href = '/new' + location.search + location.hash", "/new?a=1"),
        ("// Moved.\nsetTimeout(function () { location = '/new'; }, 5000);", "/new"),
        ("setTimeout(function () { location = '/logout'; }, 1800000);", None),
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


@pytest.mark.parametrize("attribute", ["nomodule", "type=text/plain"])
def test_a_script_that_a_browser_skips_moves_nobody(attribute):
    page = f"<script {attribute}>location = '/old-browser'</script>"
    assert plain_target(page.encode(), None, "http://a.test/") is None


@pytest.mark.parametrize(
    ("page", "is_blind"),
    [
        (b"<script>setInterval(() => { if (!--n) location.href = '/' }, 1000)</script>", True),
        (b"<script>location.replace('/?/' + location.pathname)</script>", False),
        (b"<script src=/app.js></script><script>if (old) location = '/'</script>", False),
        (b"<script>root.append('Home')</script>", False),
    ],
)
def test_a_move_is_blind_if_no_code_can_read_the_address(page, is_blind):
    assert moves_blindly(page) == is_blind
