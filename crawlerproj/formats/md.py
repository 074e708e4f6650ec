"""md/: a Markdown file for each page, linked to the others as an editor or a vault expects."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from urllib.parse import quote

from crawlerproj.controls import without_controls
from crawlerproj.document_types import PLAIN
from crawlerproj.formats.base import Chunks, Format, Pages
from crawlerproj.formats.blocks import lines_and_code
from crawlerproj.formats.md_names import FOLDER, md_file
from crawlerproj.records import Page

# No date is among them, so that a page that is the same gives the same bytes.
_FRONT_MATTER = ("url", "title", "description", "language")
_NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# An escape and inline code are matched only to be passed over.
_LINK = re.compile(
    r"\\.|(?<!`)(`++).+?(?<!`)\1(?!`)"
    r"|\]\((?:<(?P<enclosed>https?://[^<>]++)>"
    r"|(?P<bare>https?://(?:\\.|[^\s()\\]|\([^\s()]*+\))++))(?=[ )])"
)
_ESCAPE = re.compile(r"\\([^\w\s]|_)")


def _files(pages: Pages) -> Iterator[tuple[str, Chunks]]:
    # Another spider may yield several items of one page, or some of none.
    for url, items in groupby(zip(pages.urls(), pages.records(), strict=True), lambda it: it[0]):
        if url:
            record = max((item for _, item in items), key=lambda item: "markdown" in item)
            name, markdown = md_file(url), str(record.get("markdown") or "")
            if record.get("media_type") != PLAIN:
                markdown = with_relative_links(markdown, name, pages.local_file)
            text = f"{_front_matter({'url': url} | record)}\n{without_controls(markdown)}\n"
            yield name, [text.encode()]


def _names(pages: Pages) -> Iterator[str]:
    return (md_file(url) for url, _ in groupby(pages.urls()) if url)


def _front_matter(record: Page) -> str:
    """Each value is a JSON string, which YAML reads as the same text."""
    lines = "".join(
        f"{name}: {json.dumps(str(record[name]), ensure_ascii=False)}\n"
        for name in _FRONT_MATTER
        if record.get(name)
    )
    return "---\n" + _NOT_IN_YAML.sub(lambda it: f"\\u{ord(it[0]):04x}", lines) + "---\n"


def with_relative_links(markdown: str, name: str, local_file: Callable[[str], str | None]) -> str:
    """Points the links and images of the file `name` to the files that their URLs have."""
    folder = "/" + posixpath.dirname(name)

    def relative(link: re.Match[str]) -> str:
        target = link["enclosed"] or link["bare"]
        url, mark, fragment = _ESCAPE.sub(r"\1", target or "").partition("#")
        # In some applications a page's own address has a fragment.
        if fragment.startswith(("/", "!")) and (file := local_file(f"{url}#{fragment}")):
            fragment = ""
        elif not (file := url and local_file(url)):
            return link[0]
        path = "" if file == name and fragment else posixpath.relpath("/" + file, folder)
        anchor = mark + quote(fragment, safe="%=/:,+") if fragment else ""
        return f"]({_in_link(path)}{anchor}"

    return "\n".join(
        line if is_code or "](" not in line else _LINK.sub(relative, line)
        for line, is_code in lines_and_code(markdown)
    )


def _in_link(path: str) -> str:
    return re.sub(r"[^\w./~-]", lambda it: quote(it[0]), path)


MD = Format("md", FOLDER, _files, _names)
