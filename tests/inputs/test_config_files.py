import json
from pathlib import Path

import pytest

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options

SEED = "https://example.com/"
CRAWLER = {
    "startUrls": ["https://example.com/Feats.aspx"],
    "domain": r"example\.com",
    "target": r"\?ID=",
    "delimiter": r"\.aspx",
    "rateLimitMs": 1000,
    "jitterMs": 250,
    "maxPages": 5000,
}


@pytest.fixture
def load(tmp_path):
    def load(content, name="crawl.json", encoding="utf-8", **explicit):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return load_options({"config": str(path), **explicit})

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"url": "example.com", "max-pages": 5, "include": ["/café/*"]}'),
        ("a.conf", '{"url": "example.com", "max-pages": 5, "include": ["/café/*"]}'),
        ("a.toml", 'url = "example.com"\r\nmax-pages = 5\r\ninclude = ["/café/*"]\r\n'),
    ],
)
def test_json_and_toml_give_the_same_options(load, name, content, encoding):
    options = load(content, name, encoding)
    assert (options.urls, options.limit, options.include) == ([SEED], 5, ["/café/*"])


def test_an_explicit_option_wins_over_the_file_under_any_alias(load):
    options = load({"urls": [SEED], "limit": 5, "max_depth": 3, "retries": 0}, max_pages=7, depth=0)
    assert (options.limit, options.depth, options.retries) == (7, 0, 0)


def test_an_explicit_none_lifts_the_files_limit_but_keeps_its_seeds(load):
    options = load({"urls": [SEED], "limit": 5}, limit=None, urls=None)
    assert (options.urls, options.limit) == ([SEED], None)


def test_paths_in_a_file_stay_relative_to_the_working_directory(load):
    options = load({"urls_file": "list.txt", "out": "crawl"})
    assert (options.urls_file, options.out) == (Path("list.txt"), Path("crawl"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{\n"urls": }', "a.json is not valid JSON: .*line 2"),
        ("a.json", r'{"target": "\.html"}', r"write a regex's \\ as"),
        ("a.json", '{"limit": 1, "limit": 2}', "'limit' is given twice"),
        ("a.json", "[]", "should hold an object"),
        ("a.json", '{"limt": 1}', "a.json: unknown option 'limt'; did you mean limit"),
        ("a.json", '{"max_pages": "x"}', "a.json: max_pages: should be a whole number"),
        ("a.json", '{"config": "b.json"}', "can't name another"),
        ("a.toml", "urls = ", "a.toml is not valid TOML"),
        ("a.yaml", "urls: x", "JSON or TOML"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(load, name, content, message):
    with pytest.raises(UsageError, match=message):
        load(content, name)


def test_a_file_in_a_code_page_is_refused_rather_than_guessed(load):
    with pytest.raises(UsageError, match=r"line 2 of .* is not UTF-8"):
        load('{\n"include": "/café/*"}', encoding="cp1252")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"config: can't read .*gone\.json"):
        load_options({"config": tmp_path / "gone.json"})


def test_ripperonis_crawler_block_becomes_options(load, caplog):
    options = load({"baseUrl": "https://example.com", "crawler": CRAWLER | {"concurrency": 4}})
    assert options.model_dump(exclude_defaults=True) == {
        "urls": CRAWLER["startUrls"],
        "domain": r"example\.com",
        "target": r"\?ID=",
        "delimiter": r"\.aspx",
        "delay": 1.0,
        "jitter": 0.25,
        "limit": 5000,
        "concurrency": 4,
    }
    assert not caplog.text


def test_ripperonis_output_is_kept_and_its_cache_is_not(load):
    options = load(
        {
            "rateLimitMs": 5000,
            "output": {"basePath": "./output", "format": "json", "pretty": True},
            "cache": {"dir": "./output/.cache", "mode": "read-write"},
            "crawler": CRAWLER,
        }
    )
    assert (options.out, options.formats, options.delay) == (Path("output"), ["json"], 1.0)


def test_ripperonis_outer_pace_applies_when_the_crawler_has_none(load):
    assert load({"rateLimitMs": 500, "crawler": {"startUrls": [SEED]}}).delay == 0.5


def test_an_unused_outer_key_of_a_state_is_announced(load, caplog):
    load({"crawler": CRAWLER, "plugins": []})
    assert "plugins" in caplog.text


@pytest.mark.parametrize(
    ("fault", "message"),
    [({"maxPage": 1}, "did you mean maxPages"), ({"jitterMs": -1}, "jitterMs should be")],
)
def test_a_fault_in_the_crawler_block_is_named(load, fault, message):
    with pytest.raises(UsageError, match=message):
        load({"crawler": CRAWLER | fault})
