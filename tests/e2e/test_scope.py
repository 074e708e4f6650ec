"""Which URLs enter a crawl, and which of them are collected."""

import json

import pytest
from support import library, page


def test_domain_delimiter_and_target_each_decide_one_step(serve, crawl):
    partner = serve({"/docs/item-2": page("Item 2")})
    stranger = serve({"*": page("Stranger")}, host="localhost")
    links = ["/docs/", "/blog/item-3", partner.url("/docs/item-2"), stranger.url("/docs/item-4")]
    site = serve(
        {"/": page("Home", *links), "/docs/": page("Docs", "item-1"), "/docs/item-1": page("Item")}
    )

    result = crawl(site.url(), domain=r"127\.0\.0\.1", delimiter="/docs/", target=r"item-\d+$")

    assert set(result.urls) == {site.url("/docs/item-1"), partner.url("/docs/item-2")}
    assert result.fate(site.url()) == result.fate(site.url("/docs/")) == "traversed"
    assert result.fate(site.url("/blog/item-3")) == "skipped/delimiter"
    assert result.fate(stranger.url("/docs/item-4")) == "skipped/domain"
    assert stranger.requests == []


def test_seeds_bypass_include_and_exclude_but_links_do_not(serve, crawl):
    links = ["/docs", "/docs/a/b", "/docs/old/1", "/docs/v2/a", "/docsearch"]
    site = serve({"/docs/old/": page("Seed", *links), "*": lambda request: page(request.path)})

    result = crawl(site.url("/docs/old/"), include=["/docs/*"], exclude=["*/old/*", r"re:/v\d/"])

    assert set(site.fetched) == set(result.paths) == {"/docs/old/", "/docs", "/docs/a/b"}
    assert result.report["reasons"] == {"exclude": 2, "include": 1}


def test_areas_frames_and_meta_refresh_are_links_but_resources_are_not(serve, crawl):
    body = """<map name="m"><area href="/area"></map><iframe src="/iframe"></iframe>
        <img src="/image"><script src="/script"></script><link rel="stylesheet" href="/style">
        <a href="javascript:void(0)">Menu</a>"""
    site = serve(
        {
            "/": page("Home", "/moved", body=body),
            "/moved": '<meta http-equiv="refresh" content="0; url=/refreshed"><p>Moved.</p>',
            "*": lambda request: page(request.path),
        }
    )

    crawl(site.url())

    assert sorted(site.fetched) == ["/", "/area", "/iframe", "/moved", "/refreshed"]


def test_a_link_to_a_local_file_is_never_opened(serve, crawl, tmp_path):
    local = tmp_path / "local.html"
    local.write_text(page("Local", body="<p>Kept on this disk.</p>"))
    site = serve({"/": page("Home", local.as_uri())})

    result = crawl(site.url(), domain=".*")

    assert result.urls == [site.url()]
    assert result.files_containing("Kept on this disk") == []


def test_a_loopback_seed_without_a_scheme_is_http(serve, crawl):
    site = serve(library(1), host="localhost")

    assert crawl(site.authority).urls == site.urls("/", "/books/1")


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("urls.txt", "{0}\n\n  {1}  \n{0}\n", "utf-8"),
        ("sheet.csv", 'url,title\r\n"{0}","First, best"\r\n,\r\n{1},Second\r\n', "utf-8-sig"),
        ("sheet.csv", "Title;URL\r\nCafé;{0}\r\nSecond;{1}\r\n", "cp1252"),
        ("sheet.txt", "URL\tTitle\r\n{0}\tFirst\r\n{1}\tSecond\r\n", "utf-16"),
    ],
    ids=["plain", "csv-with-bom", "semicolons", "utf-16-tabs"],
)
def test_a_url_list_is_read_however_it_was_saved(serve, crawl, tmp_path, name, content, encoding):
    site = serve({"*": lambda request: page(request.path, "/linked")})
    seeds = site.urls("/first", "/second")
    (tmp_path / name).write_bytes(content.format(*seeds).encode(encoding))

    result = crawl(urls_file=name, depth=0)

    assert result.urls == seeds
    assert result.verdict == "complete"
    assert sorted(site.fetched) == ["/first", "/second"]


def test_config_reads_a_ripperoni_state_file(serve, crawl, tmp_path):
    items = [f"/Feats.aspx?ID={number}" for number in range(1, 5)]
    site = serve({"/": page("Feats", "/about", *items), "*": lambda request: page(request.path)})
    state = {
        "baseUrl": site.origin,
        "output": {"basePath": "./output", "format": "json", "pretty": True},
        "crawler": {
            "startUrls": [site.url()],
            "domain": r"127\.0\.0\.1",
            "target": r"\?ID=",
            "delimiter": r"\.aspx",
            "rateLimitMs": 10,
            "jitterMs": 5,
            "maxPages": 3,
        },
    }
    (tmp_path / "state.json").write_text(json.dumps(state))

    result = crawl.command("crawl", "--config", "state.json", "--out", "out", "--formats", "urls")

    assert result.text("urls.txt").split() == site.urls(*items[:3])
    assert result.fate(site.url("/about")) == "skipped/delimiter"
