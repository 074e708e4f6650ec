"""A page's title, description and language."""

from turbohtml import Document


def title_of(document: Document) -> str:
    element = document.select_one("title:not(svg *)") or document.select_one("h1")
    return " ".join(element.text.split()) if element else ""


def description_of(document: Document) -> str | None:
    return _attribute(document, 'meta[name="description" i]', "content")


def language_of(document: Document) -> str | None:
    return _attribute(document, "html", "lang")


def _attribute(document: Document, selector: str, name: str) -> str | None:
    element = document.select_one(selector)
    return (" ".join((element.attr(name) or "").split()) or None) if element else None
