"""A page's title, description and language."""

import re
from collections.abc import Iterator

import orjson
from turbohtml import Document, Namespace

from crawlerproj.extract.html.selectors import text_of

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
# These describe the publisher or a part of the page, and not the page.
_OTHER_THINGS = re.compile(r"WebSite|Organization|Person|Breadcrumb|ImageObject|Navigation")


def title_of(document: Document) -> str:
    return next(filter(None, map(_one_line, _titles(document))), "")


def description_of(document: Document) -> str | None:
    return next(filter(None, map(_one_line, _descriptions(document))), None)


def language_of(document: Document) -> str | None:
    """The first declaration that is a language tag; an unfilled template's is not."""
    for declared in _languages(document):
        tag = declared.partition(",")[0].strip().replace("_", "-")
        if _LANGUAGE_TAG.fullmatch(tag):
            return tag
    return None


def _titles(document: Document) -> Iterator[str]:
    for title in document.find_all("title"):
        if title.namespace is Namespace.HTML:  # An icon has a <title> too.
            yield title.text
    yield from _meta(document, "og:title", "twitter:title", "dc.title")
    yield from _linked_data(document, "headline")
    for tag in ("h1", "h2"):
        if heading := next((h for h in document.iter_elements(tag) if h.text.strip()), None):
            yield text_of(heading).removesuffix("¶").removesuffix(" #")


def _descriptions(document: Document) -> Iterator[str]:
    yield from _meta(
        document, "description", "og:description", "twitter:description", "dc.description"
    )
    yield from _linked_data(document, "description")


def _languages(document: Document) -> Iterator[str]:
    if root := document.root:
        yield root.attr("lang") or ""
        yield root.attr("xml:lang") or ""
    if body := document.find("body"):
        yield body.attr("lang") or ""
    yield from _meta(document, "content-language", "language", "dc.language", "og:locale")
    yield from _linked_data(document, "inLanguage")


def _meta(document: Document, *names: str) -> Iterator[str]:
    """Yields the content of the named <meta> elements, in the order of the names.

    Sites confuse `name` with `property`, so either will do.
    """
    found: dict[str, list[str]] = {name: [] for name in names}
    for meta in document.find_all("meta"):
        for attribute in ("name", "property", "http-equiv"):
            if (name := (meta.attr(attribute) or "").strip().lower()) in found:
                found[name].append(meta.attr("content") or "")
    for contents in found.values():
        yield from contents


def _linked_data(document: Document, key: str) -> Iterator[str]:
    for script in document.find_all("script"):
        if script.attr("type") != "application/ld+json":
            continue
        try:
            data = orjson.loads(script.text)
        except orjson.JSONDecodeError:
            continue
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else [things]:
            if (
                isinstance(thing, dict)
                and isinstance(value := thing.get(key), str)
                and not _OTHER_THINGS.search(str(thing.get("@type")))
            ):
                yield value


def _one_line(text: str) -> str:
    return " ".join(text.split())
