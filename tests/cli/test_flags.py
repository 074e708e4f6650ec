import argparse
import shlex

import pytest

from crawlerproj.cli.flags import add_option_flags, given_options, reject_unknown
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import load_options
from crawlerproj.options import DECLARATIONS


def make_parser():
    parser = argparse.ArgumentParser()
    parser.add_argument("--stream", action="store_true")
    add_option_flags(parser)
    return parser


def given(command):
    namespace, extra = make_parser().parse_known_intermixed_args(shlex.split(command))
    reject_unknown(extra, ["--stream"])
    return given_options(namespace)


def test_only_what_was_typed_is_given():
    assert given("--stream") == {}
    assert given("--config a.toml --max-time 5") == {"config": "a.toml", "max_time": "5"}


def test_urls_may_stand_anywhere_among_the_flags():
    options = load_options(given("a.test --fresh b.test -l 3 c.test --url d.test"))
    assert options.urls == [f"https://{name}.test/" for name in "abcd"]


@pytest.mark.parametrize(
    ("flags", "name", "value"),
    [
        ("-l 3", "limit", 3),
        ("--max-pages=3", "limit", 3),
        ("--max-depth 0", "depth", 0),
        ("--no-robots", "robots", False),
        ("--robots=false", "robots", False),
        ("--no-robots --robots", "robots", True),
        ("--allow-private", "allow_private", True),
        ("--no-allow-private", "allow_private", False),
        ("--include /a,/b --include '[\"/c,d\"]'", "include", ["/a", "/b", "/c,d"]),
        ("--formats csv --formats urls", "formats", ["csv", "urls"]),
        ("-H 'A: 1' --headers '{\"B\": \"2\"}'", "headers", {"A": "1", "B": "2"}),
        ("--cookies 'a=1; b=2' --cookies c=3", "cookies", {"a": "1", "b": "2", "c": "3"}),
        ("--prefix-budget 9", "prefix_budget", 9),
        ("--prefix-budget /a/=1 --prefix-budget /b/=2", "prefix_budget", {"/a/": 1, "/b/": 2}),
    ],
)
def test_a_flag_sets_its_option(flags, name, value):
    assert getattr(load_options(given(f"{flags} example.com")), name) == value


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--limt 3", "unknown option --limt; did you mean --limit?"),
        ("--max_time=3", "unknown option --max_time; did you mean --max-time?"),
        ("--no-robot", "unknown option --no-robot; did you mean --no-robots?"),
        ("--strem", "unknown option --strem; did you mean --stream?"),
        ("--cookie=a=secret", "unknown option --cookie; did you mean --cookies?"),
        ("--robots false", "'false' is not a URL; a switch is written like --no-robots"),
        ("-H secret", "headers: write 'Name: value', or a JSON object"),
        (
            "--prefix-budget 1 --prefix-budget /a/=1",
            "prefix_budget: give either one value or a map, not both",
        ),
    ],
)
def test_a_mistyped_flag_gets_one_message(flags, message):
    with pytest.raises(UsageError) as caught:
        given(f"example.com {flags}")
    assert str(caught.value) == message


def test_help_lists_each_option_under_its_group():
    text = make_parser().format_help()
    for name, declaration in DECLARATIONS.items():
        section = text.split(f"\n{declaration.group}:\n")[1].split("\n\n")[0]
        assert "--" + name.replace("_", "-") in section
