"""Finds volatile lines, such as a clock: those that differ from the seed's in digits alone."""

from crawlerproj.rules.traps.phrases import LONG_LINE, has_digit, masked, text_hash, tokens_of
from crawlerproj.rules.traps.state import Site, Template, hashes

_MOST_VOLATILE_LINES = 3
_EDGE_LINES = 12  # From each end of a page.


def volatile_lines_in(lines: list[str], site: Site, template: Template) -> set[str]:
    shapes = _frame(site, template)
    if not shapes:
        return set()
    found = {line for line, shape in _shapes(lines).items() if shape in shapes}
    return found if len(found) <= _MOST_VOLATILE_LINES else set()  # More are the page's data.


def learn_volatile_lines(lines: list[str], site: Site, template: Template) -> None:
    """Learns from a template's first page which of the seed's numbered lines it shares."""
    shapes = _shapes(lines)
    if not site.seen:
        site.volatile_lines = hashes(
            {shape for line, shape in shapes.items() if _has_two_words(line)}
        )
        site.volatile_line_counts = [0] * len(site.volatile_lines)
        site.first_template = template.id
        return
    site.later_templates += 1
    template.volatile_lines = hashes(set(shapes.values()).intersection(site.volatile_lines))
    for at, shape in enumerate(site.volatile_lines[: len(site.volatile_line_counts)]):
        site.volatile_line_counts[at] += shape in template.volatile_lines


def _frame(site: Site, template: Template) -> set[int]:
    """The seed's lines that other kinds of page have too. The rest preview this kind's data."""
    is_first = template.id == site.first_template
    others = site.later_templates - (not is_first and template.first_title is not None)
    if not (others or is_first):
        return set(site.volatile_lines)  # The seed is all there is to go by.
    shown = zip(site.volatile_lines, site.volatile_line_counts, strict=False)
    return {shape for shape, count in shown if count > (shape in template.volatile_lines)}


def _shapes(lines: list[str]) -> dict[str, int]:
    edges = (*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:])
    numbered = (line for line in edges if len(line) <= LONG_LINE and has_digit(line))
    return {line: text_hash(masked(line)) for line in numbered}


def _has_two_words(line: str) -> bool:
    return sum(map(str.isalpha, tokens_of(line))) >= 2
