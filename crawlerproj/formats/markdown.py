"""context.md: the whole site as one Markdown document."""

import re
from collections.abc import Iterator

from crawlerproj.controls import without_controls
from crawlerproj.formats.base import Pages, single_file
from crawlerproj.formats.boilerplate import trimmed
from crawlerproj.records import Page
from crawlerproj.urls import host_of

_INLINE_MARKUP = re.compile(r"[\\\[\]`*<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_URL_MARKUP = re.compile(r"[\\()]|&(?=#?\w+;)")
_HOSTS_NAMED = 3


def source_heading(record: Page) -> str:
    return f"## Source: {link_to(record)}"


def link_to(record: Page) -> str:
    url = str(record.get("url", ""))
    return f"[{as_inline(record.get('title') or url)}]({_escaped(_URL_MARKUP, url)})"


def as_inline(text: object) -> str:
    """Writes text on one line of Markdown, in which none of it is taken for markup."""
    return _escaped(_INLINE_MARKUP, " ".join(str(text).split()))


def _escaped(markup: re.Pattern[str], text: str) -> str:
    return markup.sub(r"\\\g<0>", text)


def context_header(pages: Pages) -> bytes:
    """The document's heading. It has no date, so that the same site gives the same bytes."""
    hosts = list(dict.fromkeys(map(host_of, pages.seeds())))
    more = f" and {len(hosts) - _HOSTS_NAMED} more" if len(hosts) > _HOSTS_NAMED else ""
    count = len(pages)
    return (
        f"# {_escaped(_INLINE_MARKUP, ', '.join(hosts[:_HOSTS_NAMED]))}{more}\n\n"
        f"{count} page{'s' * (count != 1)}, each under a heading that links to its source.\n"
    ).encode()


def context_section(record: Page, markdown: str) -> bytes:
    return without_controls(f"\n{source_heading(record)}\n\n{markdown}\n\n---\n").encode()


def _context(pages: Pages) -> Iterator[bytes]:
    yield context_header(pages)
    for record, markdown in trimmed(pages, "markdown"):
        yield context_section(record, markdown)


MARKDOWN = single_file("markdown", "context.md", _context)
