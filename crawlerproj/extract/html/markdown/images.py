"""Finds the address of the picture that an image shows, however lazily it loads."""

import re

from turbohtml import Element, Node

# Each lazy loader has its own attribute for the real address.
_is_lazy = re.compile(
    r"(?:data-)?(?:[\w-]*(?:lazy|actual|real|defer|delayed)[\w-]*|original(?:-src|-set)?|echo)"
    r"|(?:data-(?:cf|pagespeed-|orig-)?|_)src(?:-?set)?"
).fullmatch
_is_stand_in = re.compile(r"placeholder|fallback|error|blur|lqip").search
_is_placeholder = re.compile(
    r"(?i)^\s*(?:data:|about:|#|$)|(?<![a-z])(?:blank|spacer|placeholder|pixel|transparent|loading"
    r"|loader|spinner|lazy(?:load)?|empty|clear|gr[ae]y|dummy|lqip|1x1|1px)(?![a-z])[^/]{0,40}$"
).search
_is_address = re.compile(r"/|\.[a-zA-Z]{3}").search  # As against "true" or "1.5".
_is_picture = re.compile(r"(?i)[^\s{\[]+\.(?:jpe?g|png|gif|webp|avif|svg)(?![a-z])").match


def adopt_fallbacks(root: Node) -> None:
    """Gives a placeholder the address of the copy that follows it for browsers without scripts."""
    for fallback in root.iter_elements("noscript"):
        if (copy := fallback.select_one("img + noscript > img[src]")) is None:
            continue
        image = next(node for node in fallback.previous_siblings if isinstance(node, Element))
        if image.tag == "img" and _is_placeholder(next(iter(sources_of(image)), "")):
            image.attrs["src"] = copy.attr("src")


def sources_of(image: Element) -> list[str]:
    """Lists an image's addresses, the best first."""
    holders = [image]
    picture = image.parent
    in_picture = isinstance(picture, Element) and picture.tag == "picture"
    if picture and in_picture and next(picture.iter_elements("img")) == image:
        holders.append(next(picture.iter_elements()))
    lazy, sets, others = [], [], []
    for holder in holders:
        for name in sorted(holder.attrs, key=lambda name: name.endswith("set")):
            if name != "srcset" and not (name.startswith("data-") or _is_lazy(name)):
                continue
            value = (holder.attr(name) or "").strip()
            if not value or _is_stand_in(name):
                continue
            if name.endswith("set"):
                value = value.split(None, 1)[0].rstrip(",")
            if name == "srcset":
                sets.append(value)
            elif name == "data-src" or (_is_lazy(name) and _is_address(value)):
                lazy.append(value)
            elif _is_picture(value) or (name.endswith(("src", "url")) and _is_address(value)):
                others.append(value)
    own = (image.attr("src") or "").strip()
    ranked = [*sets, *others, own] if _is_placeholder(own) else [own, *sets]
    return [source for source in (*lazy, *ranked) if source]
