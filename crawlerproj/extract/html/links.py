"""Finds the links of a page."""

import copy
from itertools import islice

from turbohtml import Document, Element

from crawlerproj.extract.html.clicks import click_target
from crawlerproj.extract.html.visibility import hidden_links
from crawlerproj.urls import Base, route_of, web_url

_MARKED_HIDDEN = "[data-crawlerproj-hidden]"  # By the browser's snapshot.
_LINKS = ("a", "area", "frame", "iframe")
NEXT_PAGE = "link[rel~=next i]"
_LONGEST_LABEL = 200  # Characters. What takes a click may be a whole card or section.
_DIRECTIVES = ("v-", "#", "slot", "x-")  # By which Vue and Alpine show a template where it stands.


def base_of(document: Document, url: str) -> tuple[str, Base]:
    encoding = document.encoding or "utf-8"
    element = next((it for it in document.select("base[href]") if not is_inert(it)), None)
    declared = Base(url, encoding).resolve(element.attr("href") or "") if element else None
    return declared or url, Base(declared or url, encoding)


def find_links(
    document: Document, base: Base, rendered: bool = False
) -> tuple[dict[str, str], set[str]]:
    """Returns each linked URL with its first text, and the URLs that only hidden links lead to."""
    stand_ins: set[Element] = set()
    if any(click_target(element) for element in document.select("[onclick]")):
        document = copy.deepcopy(document)
        stand_ins = _turn_clicks_into_links(document)
    concealed = set(document.select(_MARKED_HIDDEN)) if rendered else hidden_links(document)
    if rendered and stand_ins:  # The browser has not judged these.
        concealed |= stand_ins & hidden_links(document)
    links: dict[str, str] = {}
    shown = set()
    for element in _live_links(document):
        written = element.attr("src" if element.tag in ("frame", "iframe") else "href") or ""
        href = written.partition("#")[0]
        route = route_of(written.strip()) if rendered else ""
        if not (href or route or (rendered and written in ("#/", "#!/"))):
            continue
        if not (url := base.resolve(href)):
            continue
        if route:
            url = web_url(url + route, routes=True) or url
        if not links.get(url):
            links[url] = _label(element)
        if concealed and element not in concealed:
            shown.add(url)
    return links, links.keys() - shown if concealed else set()


def is_inert(element: Element) -> bool:
    """Whether an element is in a `<template>` that has no sign of ever being shown."""
    return element.closest("template") is not None and any(
        isinstance(outer, Element) and _is_inert_template(outer) for outer in element.ancestors
    )


def targets_of(element: Element, base: Base) -> set[str]:
    """The URLs that an element leads to, by its attribute and by its `onclick`."""
    written = [click_target(element)] if "onclick" in element.attrs else []
    if element.tag in _LINKS or element.matches(NEXT_PAGE):
        written.append(element.attr("src" if "frame" in element.tag else "href") or "")
    return {url for it in written if (href := it.partition("#")[0]) and (url := base.resolve(href))}


def keep_on_route(document: Document, url: str) -> None:
    """Keeps links within the page on the page's hash route.

    On a route, a link to a place in the page would lead to the app's front page.
    """
    if route := route_of(url):
        for link in document.select('a[href^="#"]:not([href^="#/"], [href^="#!"])'):
            link.attrs["href"] = route


def refresh_of(document: Document, base: Base, base_url: str) -> tuple[float, str] | None:
    refresh = document.meta_refresh(base_url)
    url = base.resolve(refresh[1]) if refresh else None
    # One that names no URL only reloads the page, whatever the base is.
    return (refresh[0], url) if refresh and url and url != base_url else None


def _live_links(document: Document) -> list[Element]:
    """The links that are not inert. A `<link rel=next>` comes after those with a text."""
    found = [*document.iter_elements(_LINKS), *document.select(NEXT_PAGE)]
    inert: set[Element] = set()
    for template in document.find_all("template"):
        if template not in inert and _is_inert_template(template):
            inert.update(template.iter_elements((*_LINKS, "link", "template")))
    return [element for element in found if element not in inert] if inert else found


def _is_inert_template(element: Element) -> bool:
    return element.tag == "template" and not any(it.startswith(_DIRECTIVES) for it in element.attrs)


def _turn_clicks_into_links(document: Document) -> set[Element]:
    """Replaces each `onclick` that only navigates by an `<a>`, so that one rule judges both."""
    stand_ins = set()
    for element in document.select("[onclick]"):
        if not (target := click_target(element)):
            continue
        text = " ".join(islice(element.stripped_strings, _LONGEST_LABEL))[:_LONGEST_LABEL]
        text = text or element.attr("value") or _label(element)
        del element.attrs["onclick"]  # It would pass for a control that can show what is hidden.
        if element.tag in ("a", "area") and not _has_own_target(element):
            link = element
        else:
            element.append(link := Element("a", {"aria-label": text}))
        link.attrs["href"] = target
        stand_ins.add(link)
    return stand_ins


def _has_own_target(link: Element) -> bool:
    href = (link.attr("href") or "").strip().lower()
    return href not in ("", "#") and not href.startswith("javascript:")


def _label(element: Element) -> str:
    if element.tag == "a" and (text := " ".join(element.text.split())):
        return text
    image = element.select_one("img[alt]") or element
    label = element.attr("aria-label") or image.attr("alt") or element.attr("title") or ""
    return " ".join(label.split())
