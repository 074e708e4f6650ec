"""Picks the part of a passage that shows why it was found."""

from collections.abc import Iterator

from crawlerproj.results.search.terms import WORD, folded, is_unspaced, main_terms, terms_in

_LEAD = 4  # A quarter of an excerpt comes before the first word that was sought.


def excerpt(text: str, query: str, length: int) -> list[str]:
    """About `length` characters of a text, in pieces. Every second piece was sought."""
    text = " ".join(text.split())
    spans = list(_sought(text, set(main_terms(query))))

    def variety(first: int) -> int:
        last = first + length - length // _LEAD
        return len({text[start:end].lower() for start, end in spans if first <= start < last})

    first = max((start for start, _ in spans), key=variety, default=0)
    at = max(0, min(first - length // _LEAD, len(text) - length))
    if at:
        at = text.find(" ", at - 1, first) + 1 or at
    stop, pieces = at + length, ["…" * (at > 0)]
    for start, end in spans:
        if at <= start < stop:
            pieces[-1] += text[at:start]
            pieces += (text[start:end], "")
            at = end
    stop = max(stop, at)
    pieces[-1] += text[at:stop] + "…" * (stop < len(text))
    return pieces


def _sought(text: str, terms: set[str]) -> Iterator[tuple[int, int]]:
    for word in WORD.finditer(text):
        if is_unspaced(word[0]):
            yield from _sought_characters(text, word.start(), word.end(), terms)
        elif not terms.isdisjoint(terms_in(word[0])):
            yield word.span()


def _sought_characters(
    text: str, start: int, end: int, terms: set[str]
) -> Iterator[tuple[int, int]]:
    """The stretches of an unspaced run that its sought characters and pairs cover."""
    first = last = start
    for at in range(start, end):
        for size in (1, 2):
            if at + size <= end and folded(text[at : at + size]) in terms:
                if at > last:
                    if last > first:
                        yield first, last
                    first = at
                last = at + size
    if last > first:
        yield first, last
