import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.inputs.seeds import read_seeds
from crawlerproj.options import DECLARATIONS, Options

SEED = "https://example.com/"
SECRET = "s3cret"
WITH_SECRETS = {
    "urls": f"https://ann:{SECRET}@example.com/@ann",
    "headers": {"Authorization": SECRET},
    "cookies": {"member": SECRET},
    "proxy": f"ann:{SECRET}@proxy.test:3128",
}


def load(**arguments):
    return load_options({"urls": SEED, **arguments})


def refusal(**arguments):
    with pytest.raises(UsageError) as caught:
        load(**arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        ("//example.com/a", "https://example.com/a"),
        ("Example.COM:8443/A#top", "https://example.com:8443/A#top"),
        ("example.com/?next=http://other.test/", "https://example.com/?next=http://other.test/"),
        ("localhost:8000", "http://localhost:8000/"),
        ("localhost:443", "http://localhost:443/"),
        ("app.localhost", "http://app.localhost/"),
        ("10.0.0.5/a", "http://10.0.0.5/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("wiki:8443", "https://wiki:8443/"),
        ("http://wiki", "http://wiki/"),
        ("münchen.de", "https://xn--mnchen-3ya.de/"),
        ("https://example.com/a,b", "https://example.com/a,b"),
    ],
)
def test_a_seed_becomes_an_absolute_url(typed, url):
    assert load(urls=typed).urls == [url]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("ftp://example.com/", "not an http or https URL"),
        ("file:///etc/hosts", "not an http or https URL"),
        ("mailto:ann@example.com", "not an http or https URL"),
        ("ann@example.com", "not a URL"),
        ("https//example.com", "not a URL"),
        ("https://", "not a URL"),
        ("/docs/example.com", "not a URL"),
        ("word", "not a URL"),
        ("1.5", "not a URL"),
        ("a.test,b.test", "not a URL"),
        ("https://a.test/,https://b.test/", "several URLs"),
        ("https://a.test/, https://b.test/", "whitespace alone"),
        ("list.txt", "goes in urls_file"),
        ("lists/mine.csv", "goes in urls_file"),
    ],
)
def test_a_seed_that_is_no_web_address_is_refused(typed, message):
    assert message in refusal(urls=typed)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("urls", "a.test\n b.test", ["https://a.test/", "https://b.test/"]),
        ("urls", '["a.test/x y"]', ["https://a.test/x%20y"]),
        ("urls", ("a.test",), ["https://a.test/"]),
        ("include", "/a/*, /b/*,", ["/a/*", "/b/*"]),
        ("include", '["/a,b"]', ["/a,b"]),
        ("include", r"re:\d{1,3}", [r"re:\d{1,3}"]),
        ("include", r"/a,re:x,y[,/](,/),*.pdf,re:z", ["/a", "re:x,y[,/](,/)", "*.pdf", "re:z"]),
        ("include", r"re:a\,/b", [r"re:a\,/b"]),
        ("include", None, []),
        ("ignore_params", "ref,filter[size]", ["ref", "filter[size]"]),
        ("formats", "CSV,json,csv", ["csv", "json"]),
        ("formats", {"urls", "csv"}, ["csv", "urls"]),
        ("limit", "10", 10),
        ("limit", "", None),
        ("limit", "none", None),
        ("depth", "0", 0),
        ("target", "none", "none"),
        ("delay", "0.5", 0.5),
        ("robots", "false", False),
        ("allow_private", "True", True),
        ("max_bytes", "32MiB", 32 * 2**20),
        ("max_bytes", "1.5 MB", 1_500_000),
        ("max_bytes", "1000", 1000),
        ("prefix_budget", "100", 100),
        ("prefix_budget", '{"/a/": 1}', {"/a/": 1}),
        ("prefix_budget", "/a/=1,/b/=0", {"/a/": 1, "/b/": 0}),
        ("headers", "Referer: https://a.test/, b", {"Referer": "https://a.test/, b"}),
        ("headers", '{"X-Version": 2}', {"X-Version": "2"}),
        ("cookies", "Cookie: a=b==; c=d;", {"a": "b==", "c": "d"}),
        ("proxy", "proxy.test:3128", "http://proxy.test:3128"),
        ("credential_hosts", "München.de,A.test:80", ["xn--mnchen-3ya.de", "a.test:80"]),
        ("credential_hosts", "[::1]:8000", ["[::1]:8000"]),
        ("out", "~/crawl", Path.home() / "crawl"),
        ("out", "", None),
    ],
)
def test_a_value_is_read_from_its_spellings(name, typed, value):
    assert getattr(load(**{name: typed}), name) == value


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("target", "(", "not a valid regex"),
        ("domain", "*.example.com", "where a glob has *"),
        ("exclude", "re:[", "not a valid regex"),
        ("include", "https://example.com/docs/*", "write '/docs/*'"),
        ("include", "^/docs", "write re: before it"),
        ("include", "*.{html,pdf}", "brace"),
        ("include", "[/docs/*]", "not valid JSON"),
        ("limit", "ten", "should be a whole number, not 'ten'"),
        ("limit", 0, "greater than or equal to 1"),
        ("limit", True, "not true or false"),
        ("limit", 10**30, "less than"),
        ("depth", -1, "greater than or equal to 0"),
        ("concurrency", 257, "256"),
        ("delay", "nan", "finite"),
        ("max_time", float("inf"), "finite"),
        ("timeout", 0, "greater than 0"),
        ("max_bytes", "1,000", "not a size"),
        ("max_bytes", True, "not true or false"),
        ("robots", "maybe", "true or false"),
        ("formats", "markdwn", "did you mean markdown?"),
        ("render", "sometimes", "'auto', 'always' or 'never'"),
        ("prefix_budget", {"archive": 1}, "not a path prefix"),
        ("prefix_budget", {"/a/": True}, "whole number"),
        ("prefix_budget", 0, "whole number"),
        ("user_agent", "a\r\nX: y", "line break"),
        ("credential_hosts", "https://a.test/", "not a host"),
        ("proxy", "ftp://proxy.test", "only http, https, socks4 and socks5"),
        ("out", "a\0b", "control character"),
    ],
)
def test_an_invalid_value_is_refused_under_its_options_name(name, typed, message):
    text = refusal(**{name: typed})
    assert text.startswith(f"{name}: ")
    assert message in text


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("headers", f"X-Key: {SECRET}\r\nX-Other: 1"),
        ("headers", {f"Bearer {SECRET}": "x"}),
        ("headers", {"X-Key": [SECRET]}),
        ("headers", SECRET),
        ("headers", f'{{"X-Key": "{SECRET}"'),
        ("cookies", {"a": f"{SECRET}; admin=1"}),
        ("cookies", {"a": f"{SECRET}\n"}),
        ("cookies", SECRET),
        ("proxy", f"http://ann:{SECRET}#@proxy.test"),
        ("urls", f"ftp://ann:{SECRET}@example.com/"),
        ("urls", f"https://ann:{SECRET}/@example.com/"),
        ("urls", f"ann:{SECRET}@example.com"),
    ],
)
def test_a_refusal_never_shows_a_secret(name, typed):
    assert SECRET not in refusal(**{name: typed})
    with pytest.raises(ValidationError) as caught:
        Options(**{name: typed})
    assert SECRET not in str(caught.value)


def test_secrets_stay_out_of_what_is_saved_or_printed():
    options = load(**WITH_SECRETS)
    assert SECRET in options.proxy
    assert SECRET not in f"{options} {options!r} {json.dumps(options.public())}"
    assert options.public()["urls"] == ["https://example.com/@ann"]


def test_public_options_are_accepted_again_without_their_files():
    public = load(**WITH_SECRETS, urls_file="gone.txt", prefix_budget={"/a/": 1}).public()
    assert Options.model_validate(json.loads(json.dumps(public))).public() == public


def test_scope_and_fixed_hold_only_their_own_options_that_are_not_defaults():
    options = load(include="/a/*", exclude=[], depth=0, robots=False, traps=True, limit=5)
    assert options.scope() == {"include": ["/a/*"], "depth": 0}
    assert options.fixed() == {"include": ["/a/*"], "depth": 0, "robots": False}


def test_aliases_and_hyphens_name_the_same_options():
    options = load_options({"start-urls": SEED, "max_pages": "5", "limit": 5, "max-depth": 1})
    assert (options.urls, options.limit, options.depth) == ([SEED], 5, 1)


def test_two_spellings_with_different_values_are_refused():
    assert "limit and max_pages" in refusal(limit=5, max_pages=6)


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [("limt", "limit"), ("maxPages", "max_pages"), ("header", "headers"), ("output", "out")],
)
def test_an_unknown_option_names_the_nearest(typed, nearest):
    assert refusal(**{typed: "1"}) == f"unknown option '{typed}'; did you mean {nearest}?"


def test_scrapyds_own_arguments_are_ignored():
    assert load(_job="1", _version="2") == load()


def test_a_crawl_needs_a_seed():
    assert "no URL to start from" in refusal(urls=" ")


def test_the_schema_describes_every_option():
    properties = Options.model_json_schema()["properties"]
    assert properties.keys() == DECLARATIONS.keys()
    assert all(schema["description"] for schema in properties.values())
    assert properties["limit"]["aliases"] == ["max_pages"]


def test_the_reference_page_is_current():
    generator = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "generate_options.py"))
    page = generator["PAGE"].read_text(encoding="utf-8")
    assert page == generator["with_current_tables"](page), "run python docs/generate_options.py"


PIECES = ["http://", "a.test", "re:", "\udcff", "\0", *'/:@#?[]{}(),;=*\\"~ \n1é']
TEXT = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
SCALARS = TEXT | st.none() | st.booleans() | st.integers() | st.floats()


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(
    st.sampled_from(list(DECLARATIONS)),
    SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(TEXT, SCALARS, max_size=2),
)
def test_any_value_is_either_refused_clearly_or_can_be_saved(name, value):
    try:
        options = load(**{name: value})
    except UsageError as error:
        message = str(error)
    else:
        saved = json.dumps(options.public(), allow_nan=False)
        assert Options.model_validate_json(saved).fixed() == options.fixed()
        assert options.urls_file or read_seeds(options).urls
        return
    assert name in message
    assert message.isprintable()
