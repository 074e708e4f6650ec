"""Lines such as a clock, which differ from one of the seed's in their digits alone."""

from crawlerproj.rules.traps.phrases import LONG_LINE, has_digit, mark, masked, tokens_of
from crawlerproj.rules.traps.state import Site, Template, marks

_MOST_STAMPS = 3
_EDGE_LINES = 12  # From each end of a page.


def stamps_in(lines: list[str], site: Site, template: Template) -> set[str]:
    shapes = _frame(site, template)
    if not shapes:
        return set()
    stamps = {line for line, shape in _shapes(lines).items() if shape in shapes}
    return stamps if len(stamps) <= _MOST_STAMPS else set()  # So many are the page's data.


def learn_stamps(lines: list[str], site: Site, template: Template) -> None:
    """From a template's first page."""
    shapes = _shapes(lines)
    if not site.seen:
        site.stamps = marks({shape for line, shape in shapes.items() if _has_two_words(line)})
        site.stamps_shown = [0] * len(site.stamps)
        site.first_template = template.id
        return
    site.later_templates += 1
    template.stamps = marks(set(shapes.values()).intersection(site.stamps))
    for at, shape in enumerate(site.stamps[: len(site.stamps_shown)]):
        site.stamps_shown[at] += shape in template.stamps


def _frame(site: Site, template: Template) -> set[int]:
    """The seed's lines that other kinds of page have too. The rest preview this kind's data."""
    is_first = template.id == site.first_template
    others = site.later_templates - (not is_first and template.first_title is not None)
    if not (others or is_first):
        return set(site.stamps)  # The seed is all there is to go by.
    shown = zip(site.stamps, site.stamps_shown, strict=False)
    return {shape for shape, count in shown if count > (shape in template.stamps)}


def _shapes(lines: list[str]) -> dict[str, int]:
    edges = (*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:])
    numbered = (line for line in edges if len(line) <= LONG_LINE and has_digit(line))
    return {line: mark(masked(line)) for line in numbered}


def _has_two_words(line: str) -> bool:
    return sum(map(str.isalpha, tokens_of(line))) >= 2
