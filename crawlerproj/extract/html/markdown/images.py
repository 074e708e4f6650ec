"""Finds the address of the picture that an image shows, however lazily it loads."""

import re
from functools import lru_cache
from itertools import chain

from turbohtml import Element, Node

_LAZY, _SET, _OTHER = range(3)
# Each lazy loader has its own attribute for the real address.
_is_lazy = re.compile(
    r"(?:data-)?(?:[\w-]{0,20}(?:lazy|actual|real|defer|delayed)[\w-]{0,20}|original(?:-src|-set)?|echo)"
    r"|(?:data-(?:cf|pagespeed-|orig-)?|_)src(?:-?set)?"
).fullmatch
_is_stand_in = re.compile(r"placeholder|fallback|error|blur|lqip").search
_is_description = re.compile(r"-(?:type|alt|title|caption|sizes?|ratio)$").search
_PLACEHOLDER_NAME = re.compile(
    r"placeholder|lazy-?load|spacer|lqip|^(?:blank|pixel|px|trans(?:parent)?|load(?:ing|er)"
    r"|spinner|lazy|empty|clear|gr[ae]y|dummy|default|[-_]im(?:age|g)|1x1|1px|[-_.]\d*+x?\d*+)++(?:gif|png|svg)$"
)
_is_address = re.compile(r"/|\.[a-zA-Z]{3}").search  # As against "true" or "1.5".
_is_picture = re.compile(r"(?i)[^\s{\[]+\.(?:jpe?g|png|gif|webp|avif|svg)(?![a-z])").match


def adopt_fallbacks(root: Node) -> None:
    """Gives a placeholder the address of the copy that follows it for browsers without scripts."""
    for fallback in root.iter_elements("noscript"):
        if not fallback.matches("img + *") or not (copy := fallback.select_one("img[src]")):
            continue
        if copy.attr("width") in ("0", "1"):  # A counter's pixel.
            continue
        image = next(node for node in fallback.previous_siblings if isinstance(node, Element))
        if _is_placeholder(next(iter(sources_of(image)), "")):
            image.attrs["src"] = copy.attr("src")


def sources_of(image: Element) -> list[str]:
    """Lists an image's addresses, the best first."""
    own = (image.attr("src") or "").strip()
    lazy, spare = _addresses_in(image)
    picture = image.parent
    in_picture = isinstance(picture, Element) and picture.tag == "picture"
    if picture and in_picture and next(picture.iter_elements("img")) == image:
        spare += chain(*_addresses_in(next(picture.iter_elements())))
    ranked = [*spare, own] if spare and _is_placeholder(own) else [own, *spare]
    return [source for source in (*lazy, *ranked) if source]


def _addresses_in(element: Element) -> tuple[list[str], list[str]]:
    """The addresses that a lazy loader would show, and those that only beat a placeholder."""
    lazy, spare = [], []
    for rank, name in _ranked(tuple(element.attrs)):
        value = (element.attr(name) or "").strip()
        if value and name.endswith("set"):
            value = value.split(None, 1)[0].rstrip(",")
        if rank == _LAZY and (name == "data-src" or _is_address(value)):
            lazy.append(value)
        elif _is_picture(value) or (name.endswith(("src", "url", "set")) and _is_address(value)):
            spare.append(value)
    return lazy, spare


@lru_cache(maxsize=256)
def _ranked(names: tuple[str, ...]) -> list[tuple[int, str]]:
    """The attributes that may hold an address, the likeliest first."""
    ranked = [
        (_LAZY if _is_lazy(name) else _SET if name == "srcset" else _OTHER, name)
        for name in names
        if (name == "srcset" or name.startswith("data-") or _is_lazy(name))
        and not (_is_stand_in(name) or _is_description(name))
    ]
    return sorted(ranked, key=lambda pair: (pair[0], pair[1].endswith("set")))


def _is_placeholder(source: str) -> bool:
    name = source.partition("?")[0].rpartition("/")[2][-100:].lower()
    is_file = source and not source.startswith(("data:", "about:", "#"))
    return not is_file or bool(_PLACEHOLDER_NAME.search(name))
