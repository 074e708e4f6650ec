"""Writes pages and passages as text of a bounded size, with the call that gives the rest."""

from collections.abc import Sequence

from crawlerproj.api import Page
from crawlerproj.errors import UsageError
from crawlerproj.results.search import Passage

MAX_ANSWER = 24_000  # Characters, whatever the tool.
MAX_PART = 16_000
MAX_PASSAGES_SKIPPED = 500
_MAX_PASSAGE = 2500
_MAX_LABEL = 300
_MAX_URL = 2500


def clipped(text: str, most: int = _MAX_LABEL) -> str:
    """Cuts a text to `most` characters, of which the last then is an ellipsis."""
    return text if len(text) <= most else text[: most - 1] + "…"


def part_of(text: str, offset: int, tool: str) -> str:
    """Returns the part of a text that starts at `offset`, and names the offset of the next."""
    if offset and offset >= len(text):
        raise UsageError(f"offset: the text has only {len(text)} characters")
    end = offset + MAX_PART
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", end - MAX_PART // 4, end) + 1 or end
    return (
        f"{text[offset:end]}\n[Characters {offset} to {end} of {len(text)}."
        f" For more, call `{tool}` again with offset={end}.]"
    )


def page_text(page: Page, offset: int, tool: str) -> str:
    """Returns a part of a page's Markdown, under its title, URL and date."""
    return (
        f"Title: {clipped(page.get('title') or '')}\nURL: {clipped(page.url, _MAX_URL)}\n"
        f"Fetched: {page.get('fetched_at')}\n\n"
        + part_of(page.get("markdown") or "(The page has no text.)", offset, tool)
    )


def passages_text(passages: Sequence[Passage], offset: int, limit: int) -> str:
    """Lists up to `limit` passages from `offset`, as far as they fit."""
    if offset >= len(passages):
        raise UsageError(f"offset: only {len(passages)} passages match")
    shown: list[str] = []
    for rank, passage in enumerate(passages[offset : offset + limit], offset + 1):
        place = " > ".join(dict.fromkeys(filter(None, [passage.title, *passage.headings])))
        entry = f"{rank}. {clipped(place)}\nURL: {clipped(passage.url, _MAX_URL)}\n" + clipped(
            passage.text.strip(), _MAX_PASSAGE
        )
        if sum(map(len, shown)) + len(entry) > MAX_PART:
            break
        shown.append(entry)
    end = offset + len(shown)
    if end >= len(passages):
        more = "There are no more."
    elif end > MAX_PASSAGES_SKIPPED:
        more = "To see others, use more exact words."
    else:
        more = f"For more, call `search` again with offset={end}."
    return "\n\n".join([*shown, f"[{more} `read` gives a passage's whole page.]"])
