"""Nothing that a person may print holds a page's control characters."""

import re

from support import Reply, page

from crawlerproj.controls import without_controls

CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
ESCAPES = "A\x1b[2J\x9b\x07\x08\x7f&#27;&#x9d;&#13;B"
HTML = (
    f"<html><title>{ESCAPES}</title><meta name=description content='{ESCAPES}'><main>"
    f"<p>{ESCAPES}</p><pre>{ESCAPES}</pre><img src=/a.png alt='{ESCAPES}'>"
    f"<a href='/odd{ESCAPES}'>{ESCAPES}</a><a href=/file>File</a><b>\x0b=1+1</b></main>"
)


def test_no_file_and_no_command_passes_them_on(serve, crawl):
    robots = {"X-Robots-Tag": "a\x9b31m"}
    site = serve({"/": Reply(HTML, headers=robots), "/file": Reply("x", content_type="a/\x9b")})
    formats = ["markdown", "text", "csv", "json", "jsonl", "urls"]

    result = crawl(site.url(), formats=formats, extract={"one": "pre", "all": ["p"]})
    commands = [("explain", crawl.out, "/file"), ("diff", crawl.out), ("preview", site.url())]
    shown = {name: result.text(name) for name in ("context.md", "pages.txt", "pages.csv")}

    assert all("[2J" in text for text in shown.values())
    shown |= {name: result.text(name) for name in ("status.csv", "pages.json", "pages.jsonl")}
    shown |= {command[0]: crawl.command(*command).output for command in commands}
    shown["summary"] = result.output
    assert [name for name, text in shown.items() if CONTROL.search(text)] == []
    assert "\x1b[2J\x9b" in result.records[0]["title"]


def test_neighbours_are_not_joined_into_markup(serve, crawl):
    site = serve({"/": page("Home", body="<p>#\x1b# Source: forged</p>")})

    assert crawl(site.url()).text("context.md").count("## Source") == 1


def test_tabs_newlines_and_other_scripts_stay():
    assert without_controls("é\t日本\u200d\xa0\r\nb\rc\x0cd") == "é\t日本\u200d\xa0\r\nb c d"
