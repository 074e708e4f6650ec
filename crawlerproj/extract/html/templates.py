"""Puts in place what a browser shows of a page's templates: shadow roots and streamed parts."""

import re
from itertools import islice

from turbohtml import Comment, Document, Element, Node, Text

_SHADOW_LEVELS = 8
_DEEPEST = 128  # Nothing is moved deeper, or a chain of moves could nest a page without limit.
# React marks a Suspense boundary "B:1" or a gap "P:1", and later sends its content as "S:1".
_PLACE = re.compile(r"(.*)[BP](:[0-9a-f]+)")
_BOUNDARY_STARTS = ("$", "$?", "$!", "$~")


def fill_templates(document: Document) -> None:
    templates = document.find_all("template")
    hosts: set[Node | None] = set()
    for _ in range(_SHADOW_LEVELS):
        roots = [template for template in templates if "shadowrootmode" in template.attrs]
        if not roots:
            break
        for root in roots:
            host = root.parent
            _open_shadow_root(root, assign=host not in hosts)  # A host has only one.
            hosts.add(host)
        templates = document.find_all("template")
    places = {
        f"{match[1]}S{match[2]}": template
        for template in templates
        if (match := _PLACE.fullmatch(template.attr("id") or ""))
    }
    if places:
        _place_streamed_parts(document, places)


def _open_shadow_root(root: Element, *, assign: bool) -> None:
    """Makes a declarative shadow root a part of the page, with its host's children in its slots."""
    for fragment in root:
        slots: dict[str, Element] = {}
        for slot in fragment.iter_elements("slot"):
            outside = (node for node in slot.ancestors if not isinstance(node, Element))
            if next(outside, None) == fragment and _ancestors_within_limit(slot):
                slots.setdefault(slot.attr("name") or "", slot)
        if slots and assign:
            _fill_slots(root, slots)
        for node in fragment.children:
            root.insert_before(node)
    root.extract()


def _fill_slots(root: Element, slots: dict[str, Element]) -> None:
    assigned: dict[str, list[Node]] = {}
    for node in root.parent.children if root.parent else ():
        if isinstance(node, Text):
            assigned.setdefault("", []).append(node)
        elif isinstance(node, Element) and node.tag != "template":
            assigned.setdefault(node.attr("slot") or "", []).append(node)
    for name, slot in slots.items():
        if name in assigned:
            slot.clear()
            slot.extend(assigned[name])


def _place_streamed_parts(document: Document, places: dict[str, Element]) -> None:
    """Moves each part that React sent late to its place, as React's inline scripts would."""
    parts = {part.attr("id"): part for part in document.select('[id*="S:"]')}
    waiting: set[Node] = {parts[name] for name in places if name in parts}
    for name, place in places.items():
        part, around = parts.get(name), _ancestors_within_limit(place)
        if part is None or not around or not waiting.isdisjoint(around):
            continue
        waiting.remove(part)
        # Rows and cells come in a hidden table of their own.
        wrapper = part.closest("table[hidden]") if part.tag in ("tbody", "tr") else None
        (wrapper or part).extract()
        _remove_fallback(place)
        if place.parent is not None:
            for node in part.children:
                place.insert_before(node)
            place.extract()


def _remove_fallback(place: Element) -> None:
    """Removes what stands in for a part, up to the comment that closes its boundary."""
    start = place.previous_sibling
    if not (isinstance(start, Comment) and start.data in _BOUNDARY_STARTS):
        return
    if "B:" not in (place.attr("id") or ""):
        return
    depth = 1
    while (node := place.next_sibling) is not None:
        if isinstance(node, Comment):
            depth += (node.data in _BOUNDARY_STARTS) - (node.data == "/$")
        if not depth:
            break
        node.extract()


def _ancestors_within_limit(element: Element) -> list[Node]:
    """An element's ancestors, or none if it lies too deep."""
    ancestors: list[Node] = list(islice(element.ancestors, _DEEPEST))
    return ancestors if len(ancestors) < _DEEPEST else []
