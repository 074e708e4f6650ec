"""The sums of money near a page's heading, and which of them the buyer pays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise

from turbohtml import Element

from crawlerproj.extract.html.data import words
from crawlerproj.extract.html.data.money import bare_amount, sums_in
from crawlerproj.extract.html.data.shown import Shown, is_hidden, names_of

_DIGIT = re.compile(r"\d")
_STRUCK = "del, s, strike, [style*=line-through]"
_CENTS = re.compile(r"[.,€]?\d\d(?: ?\D{1,3})?")
_WHOLE = re.compile(r"(?<![.,]\d)\d[.,]?$")
_SIGN = re.compile(r"\D{1,4}")
_WORDS = re.compile(r"[^\W\d]{4}|/ ?[^\W\d]")
_PAIRED = 5  # Lines between a price and the one that it replaces.
_LEAST_SCORE = -3.0


@dataclass
class Sum:
    amount: Decimal
    sign: str | None
    line: int
    score: float
    former: bool  # Struck out, or called a list price.
    foreign: bool  # Another product's.
    named: bool  # Its element is called a price.
    regular: bool  # Called regular, which is the price itself unless a lower one is beside it.
    qualified: bool  # Has words beside it that may make it a rate, a fee or a saving.


def sums_near(shown: Shown) -> list[Sum]:
    """Each sum that could be a product's price, which leaves out postage, savings and rates."""
    found: list[Sum] = []
    for index, (element, line) in enumerate(shown.lines):
        if len(line) < 120 and _DIGIT.search(line) and not element.closest("sup"):
            found += _sums_on(shown, index)
    for former, then in pairwise(found):
        if former.former and then.line - former.line <= _PAIRED and then.amount < former.amount:
            then.score += 1
    return found


def price_among(sums: list[Sum]) -> Sum | None:
    """The likeliest price. Of two that stand side by side and unmarked, it is the lower."""
    own = [it for it in sums if not it.foreign and not it.former and it.score > _LEAST_SCORE]
    best = max(own, key=lambda it: it.score, default=None)
    if best is None:
        return None
    pair = [
        it
        for it in own
        if abs(it.line - best.line) <= 2
        and it.sign == best.sign
        and (best.qualified or best.regular or not it.qualified)
        and it.score > best.score - 0.6
        and it.amount > best.amount * Decimal("0.3")
    ]
    return min(pair, key=lambda it: it.amount, default=best)


def former_price(sums: list[Sum], price: Decimal) -> Decimal | None:
    """The higher, struck price that stands beside a price."""
    lines = [it.line for it in sums if it.amount == price and not it.foreign][:5]
    for it in sums:
        beside = any(abs(it.line - line) <= _PAIRED for line in lines)
        if (it.former or it.regular) and not it.foreign and it.amount > price and beside:
            return it.amount
    return None


def _sums_on(shown: Shown, index: int) -> Iterator[Sum]:
    element = shown.lines[index][0]
    line = _joined(shown, index)
    sums: list[tuple[Decimal, str | None, int, int]] = [*sums_in(line)]
    if not sums and len(line) > 24:
        return
    boxes = [element, *islice(element.ancestors, 3)]
    names = [names_of(it) for it in boxes if isinstance(it, Element) and it not in shown.above]
    near, far = " ".join(names[:2]), " ".join(names)
    if not sums and words.PRICE_NAMES.search(near) and (amount := bare_amount(line)):
        sums = [(amount, None, 0, len(line))]
    if not sums or words.OTHER_NAMES.search(near):
        return
    label = shown.lines[index - 1][1].lower() if index else ""
    if len(label) > 30 or not (label.endswith(":") or _are_together(shown, index - 1, index)):
        label = ""
    tail = shown.lines[index + 1][1] if _are_together(shown, index, index + 1) else ""
    named = bool(words.PRICE_NAMES.search(f"{far} {label} {element.attr('itemprop')}"))
    roles = words.STATE_NAMES.sub("", " ".join(names[:3]))
    struck = bool(element.closest(_STRUCK) or words.FORMER_NAMES.search(roles))
    score = (
        2 * named
        + 0.7 * bool(named and (words.CURRENT_NAMES.search(near) or element.closest("ins")))
        - (shown.distance(index) ** 0.5) / 2.5
        - 2 * is_hidden(element)
        - 2 * (len(line) > 45)
    )
    for at, (amount, sign, start, end) in enumerate(sums):
        before = words.FREE_OF_CHARGE.sub(
            "", (line[:start] if line[:start].strip() else label).lower()
        )
        after = (line[end:] or tail).lower()
        if (
            words.OTHER_BEFORE.search(before)
            or words.OTHER_AFTER.match(after)
            or line[:start].strip() in ("+", "-")
        ):
            continue
        former = struck or bool(words.FORMER_BEFORE.search(before))
        foreign = shown.is_foreign(element)
        doubt = 1.5 * (sign is None) + 1.5 * bool(words.WITHOUT_TAX.match(after))
        lead = line[sums[at - 1][3] if at else 0 : start]
        beside = f"{lead} {line[end:] if at == len(sums) - 1 else ''}".lower()
        yield Sum(
            amount,
            sign,
            index,
            score - doubt,
            former,
            foreign,
            named,
            "regular" in f"{near} {before}",
            bool(_WORDS.search(beside)) and not words.PLAIN_LABEL.search(beside),
        )


def _joined(shown: Shown, index: int) -> str:
    """A line with the sign and the cents that shops set in elements of their own."""
    lines = shown.lines
    text, last = lines[index][1], index
    if len(text) > 16:
        return text
    text = re.sub(r"^(\d+) ?€ ?(\d\d)$", r"\1,\2 €", text)
    if _are_together(shown, last, last + 1) and lines[last + 1][1] in (".", ","):
        last += 1
    cents = lines[last + 1][1] if _are_together(shown, last, last + 1) else ""
    euros = cents.startswith("€")  # As in `19€99`.
    if _CENTS.fullmatch(cents) and _WHOLE.search(text) and not (euros and "€" in text):
        point = "," if "." in text[:-1] else "."
        text, last = text.rstrip(".,") + point + cents.lstrip(".,€") + "€" * euros, last + 1
    if sums_in(text):
        return text
    for other, joined in ((index - 1, "{1}{0}"), (last + 1, "{0} {1}")):
        sign = lines[other][1] if _are_together(shown, other, index) else ""
        if _SIGN.fullmatch(sign) and sums_in(whole := joined.format(text, sign)):
            return whole
    return text


def _are_together(shown: Shown, first: int, second: int) -> bool:
    """Whether two lines run on from each other, with no block between them."""
    if min(first, second) < 0 or max(first, second) >= len(shown.lines):
        return False
    one, other = (
        shown.lines[at][0].closest("div, p, li, tr, h1, h2, h3, h4") for at in (first, second)
    )
    return one == other
