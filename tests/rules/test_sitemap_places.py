"""Which seeds are taken for sitemaps, and where others are looked for."""

import pytest

from crawlerproj.records import Reason, skipped
from crawlerproj.rules.sitemaps import is_likely_sitemap, may_be_sitemap, sitemaps_beside

SITE = "https://example.com"


@pytest.mark.parametrize(
    ("paths", "folders"),
    [
        (["/", "/index.html", "/?page=/a/", "/#/guide/"], []),
        (["/latest", "/latest/", "/latest/a.html?x=/y/"], ["/latest"]),
        (["/docs/3.x", "/blog/"], ["/docs", "/blog", "/docs/3.x"]),
        (["/a/b/c/d/e/"], ["/a", "/a/b", "/a/b/c", "/a/b/c/d"]),
    ],
)
def test_each_folder_of_a_seed_is_tried_once(paths, folders):
    found = sitemaps_beside(SITE + path for path in paths)

    assert found == [f"{SITE}{folder}/sitemap.xml" for folder in folders]


@pytest.mark.parametrize(
    ("path", "media_type", "may_be", "is_likely"),
    [
        ("/?feed", "application/atom+xml", True, True),
        ("/map.xml.gz", "application/x-gzip", True, True),
        ("/sitemap.txt", "text/plain", True, True),
        ("/notes.txt", "text/plain", True, False),
        ("/logo.svg", "image/svg+xml", False, False),
        ("/sitemap.pdf", "application/pdf", False, False),
    ],
)
def test_a_seed_is_judged_by_its_type_and_name(path, media_type, may_be, is_likely):
    fate = skipped(Reason.NOT_HTML, media_type, 200)

    assert (may_be_sitemap(fate), is_likely_sitemap(SITE + path, fate)) == (may_be, is_likely)
