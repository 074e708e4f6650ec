"""Reads one page. The result depends on its bytes, its URL and the recipe alone."""

import hashlib
from dataclasses import dataclass
from typing import Any

import turbohtml

from crawlerproj.extract.content import main_content
from crawlerproj.extract.links import base_of, find_links, make_absolute, refresh_of
from crawlerproj.extract.metadata import description_of, language_of, title_of

_INSTANT_REFRESH = 1.0  # Seconds. Nobody reads a page that moves on as soon as this.


@dataclass(frozen=True, slots=True)
class Recipe:
    """What to take from each collected page."""

    text: bool = False


@dataclass(slots=True)
class Reading:
    links: dict[str, str]  # URL to text, in the page's order.
    moves_to: str | None = None  # Where an instant meta refresh leads.
    fields: dict[str, Any] | None = None  # The part of a record that comes from the bytes.


def read_page(data: bytes, url: str, charset: str | None, recipe: Recipe | None) -> Reading:
    """With no recipe, only the links are read."""
    document = _parse(data, charset)
    base_url, base = base_of(document, url)
    links = find_links(document, base)
    if (refresh := refresh_of(document, base, base_url)) and refresh[1] != url:
        if refresh[0] <= _INSTANT_REFRESH:
            return Reading(links, moves_to=refresh[1])
        links.setdefault(refresh[1], "")
    if recipe is None:
        return Reading(links)

    fields: dict[str, Any] = {
        "title": title_of(document),
        "description": description_of(document),
        "language": language_of(document),
    }
    content = main_content(document)
    make_absolute(content, base)
    fields["markdown"] = content.to_markdown()
    if recipe.text:
        fields["text"] = content.to_text()
    fields["links"] = [{"url": url, "text": text} for url, text in links.items()]
    hashed = f"{fields['title']}\n{fields['markdown']}".encode()
    fields["content_hash"] = hashlib.sha256(hashed).hexdigest()
    return Reading(links, fields=fields)


def _parse(data: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(data, encoding=charset, positions=False)
    except LookupError:  # Browsers ignore a header's charset that they don't know.
        return turbohtml.parse(data, positions=False)
