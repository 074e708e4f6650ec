"""The part of a page around its heading, as a buyer reads it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element, Node, Text

from crawlerproj.extract.html.data import words
from crawlerproj.extract.html.data.money import sums_in
from crawlerproj.extract.html.selectors import text_of

_LINES_AFTER, _LINES_BEFORE = 220, 25
_MOST_NODES = 4000
_LONGEST_LINE = 200
_LARGEST_CARD = 150  # Elements.
_UNREAD = frozenset({"script", "style", "option", "textarea", "title", "noscript"})
_NAMED_HEADINGS = (
    "h2, h3, [itemprop=name], [class*=product i]:is([class*=name i], [class*=title i])"
)
_LINK_TO_PAGE = (
    "a[href]:not([href^='#'], [href=''], [href^=javascript], [href*='.jp' i], [href*='.png' i],"
    " [href*='.webp' i], [data-fancybox], [data-lightbox], [class*=zoom])"
)
_TEASER = (
    f"{_LINK_TO_PAGE} :is(img, h2, h3, h4),"
    f" :is(h2, h3, h4, h5, [class*=title], [class*=name]) > {_LINK_TO_PAGE}"
)
_SKU_FIELD = "input[type=hidden]:is([name=sku i], [name=product_sku i], [name=asin i])"
_DIGITS_IN_ONE_WORD = re.compile(r"^(?=.*\d)\w[\w./-]{3,30}$")
_WORD = re.compile(r"[\u3000-\u9fff]|[^\W_]+")
_CODE = re.compile(r"[\s:：#№.-]*(\w[\w./+-]{1,39}(?: [A-Z\d][A-Z\d./-]*(?![\w:])){0,3})")


def likeness(name: str | None, other: str | None) -> float:
    """The share of the words of `name` that `other` has too."""
    own, others = (set(_WORD.findall((it or "")[:300].lower())) for it in (name, other))
    return len(own & others) / len(own) if own else 0.0


def heading_of(document: Document, titles: list[str]) -> Element | None:
    """The element that names what the page is about: the one that is most like its titles."""

    def fit(element: Element) -> float:
        text = " ".join(islice(element.stripped_strings, 8))
        alike = (likeness(text, title) * likeness(title, text) ** 0.5 for title in titles)
        return max(alike, default=0) - 0.3 * bool(
            element.closest("a[href], nav, [class*=logo]") or element.select_one("a[href='/']")
        )

    first = [it for it in document.select("h1")[:10] if it.text.strip()]
    best = max(first, key=fit, default=None)
    if best is not None and fit(best) >= 0.4:
        return best
    others = [
        it for it in document.select(_NAMED_HEADINGS)[:60] if not it.closest("[class*=crumb i]")
    ]
    other = max(others, key=fit, default=None)
    return other if other is not None and fit(other) >= (0.65 if best else 0.5) else best


def names_of(element: Element) -> str:
    return f"{element.attr('class', '')} {element.attr('id', '')}"[:300].lower()


class Shown:
    """The lines of text near a heading, and which of them belong to other products."""

    def __init__(self, heading: Element) -> None:
        self.heading = heading
        self.above = {it for it in heading.ancestors if isinstance(it, Element)} | {heading}
        before = list(islice(_lines(heading.preceding), _LINES_BEFORE))[::-1]
        after = islice(_lines(heading.following), _LINES_AFTER)
        self.start = len(before)
        self.lines = [*before, *islice(_lines(heading.descendants), 10), *after]
        self._foreign: dict[Element, bool] = dict.fromkeys(self.above, False)

    def distance(self, index: int) -> int:
        """How far a line is from the heading. Lines above it count as further."""
        return index - self.start if index >= self.start else 10 + 4 * (self.start - index)

    def is_foreign(self, element: Element) -> bool:
        """Whether an element is in the page's frame or in the teaser of another page."""
        path = []
        node: Node | None = element
        while isinstance(node, Element) and node not in self._foreign:
            path.append(node)
            node = node.parent
        foreign = isinstance(node, Element) and self._foreign[node]
        for outer in reversed(path):
            foreign = self._foreign[outer] = foreign or _is_elsewhere(outer)
        return foreign

    @cached_property
    def _short_lines(self) -> list[tuple[int, str]]:
        """The index and lower-case text of each line that could be a label, nearest first."""
        found = [(at, text.lower()) for at, (_, text) in enumerate(self.lines) if len(text) < 70]
        return sorted(found, key=lambda it: self.distance(it[0]))

    def _saying(self, pattern: re.Pattern[str], reach: int) -> Iterator[tuple[int, re.Match[str]]]:
        for index, text in self._short_lines[:reach]:
            if (match := pattern.search(text)) and not self.is_foreign(self.lines[index][0]):
                yield index, match

    @cached_property
    def buy_button(self) -> Element | None:
        """The control that puts this product, and no other, in the basket."""
        for index, _ in self._saying(words.BUY, _LINES_AFTER):
            if button := self.lines[index][0].closest("button, a, [class*=btn], [class*=button]"):
                return button
        for it in islice(self.heading.following, 1500):
            if isinstance(it, Element) and it.tag in ("input", "button", "form"):
                label = (it.attr("value") or it.attr("alt") or "").lower()
                names = f"{names_of(it)} {it.attr('name')} {it.attr('action')}".lower()
                if (
                    words.BUY.search(label) or words.BUY_NAMES.search(names)
                ) and not self.is_foreign(it):
                    return it
        return None

    @cached_property
    def availability(self) -> str | None:
        """What the nearest visible line says of the stock."""
        said = [
            (self.distance(index), value != "OutOfStock", value)
            for pattern, value in ((words.OUT_OF_STOCK, "OutOfStock"), (words.IN_STOCK, "InStock"))
            for index, match in self._saying(pattern, 70)
            if not is_hidden(element := self.lines[index][0])
            and not element.closest("label, [class*=swatch], [class*=badge], [class*=variant]")
            and not re.search(r"\b(?:if|when|back|variant)\b", match.string)
        ]
        return min(said)[2] if said else None

    def after_label(self, label: re.Pattern[str]) -> Iterator[str]:
        """Yields the text that follows each use of a label, on its line or the next."""
        for index, match in self._saying(label, _LINES_AFTER):
            texts = [text for _, text in self.lines[index : index + 3]]
            texts[0] = texts[0][match.end() :]
            yield next(filter(None, (text.strip(" :：#") for text in texts)), "")

    @cached_property
    def sku(self) -> str | None:
        """The code that the page labels as the product's."""
        return self.code(words.SKU_LABEL)

    @cached_property
    def named_sku(self) -> str | None:
        """The code in an element whose class calls it one."""
        for index, _ in self._saying(_DIGITS_IN_ONE_WORD, _LINES_AFTER):
            element, text = self.lines[index]
            if any(
                words.SKU_NAMES.search(names_of(it))
                for it in (element, element.parent)
                if isinstance(it, Element)
            ):
                return text
        return None

    @cached_property
    def form_sku(self) -> str | None:
        """The code that the buy button's form sends, or else the one that all forms agree on."""
        form = self.buy_button.closest("form") if self.buy_button else None
        return (self._only_code(_SKU_FIELD, form) if form else None) or self._only_code(_SKU_FIELD)

    @cached_property
    def widget_sku(self) -> str | None:
        """The code that the page's scripts are given, if there is just one."""
        return self._only_code("[data-sku], [data-product-sku]")

    def _only_code(self, selector: str, box: Element | None = None) -> str | None:
        box = box or self.heading.closest("body") or self.heading
        codes = {
            it.attr("data-sku") or it.attr("data-product-sku") or it.attr("value") or ""
            for it in box.select(selector)[:20]
            if not self.is_foreign(it)
        } - {""}
        return code if len(codes) == 1 and _CODE.fullmatch(code := codes.pop()) else None

    def code(self, label: re.Pattern[str]) -> str | None:
        """The code that follows a label, such as `SKU`."""
        codes = (
            it[1].rstrip(".-/") for text in self.after_label(label) if (it := _CODE.match(text))
        )
        return next((it for it in codes if re.search(r"\d|^[A-Z]+[-_][A-Z_-]+$", it)), None)


def is_hidden(element: Element) -> bool:
    return bool(
        element.closest(
            "[hidden], .hidden, .hide, .d-none, template, [style*='display:none'],"
            " [style*='display: none']"
        )
    )


def _lines(nodes: Iterable[Node]) -> Iterator[tuple[Element, str]]:
    for node in islice(nodes, _MOST_NODES):
        if type(node) is Text and (text := node.text.strip()):
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in _UNREAD:
                yield parent, " ".join(text[: 4 * _LONGEST_LINE].split())[:_LONGEST_LINE]


def _is_elsewhere(element: Element) -> bool:
    """Whether an element is part of the site's frame, or one card or row of a list of products."""
    names = names_of(element)
    if element.tag in ("nav", "footer") or words.ELSEWHERE_NAMES.search(names):
        return True
    if element.tag == "a":
        return element.matches(_LINK_TO_PAGE) and element.select_one("img, div") is not None
    if next(islice(element.iter_elements(), _LARGEST_CARD, None), None):
        return False
    if element.select_one(_TEASER):
        is_card = element.tag in ("li", "article") or re.search(r"card|tile|item\b|thumb", names)
        return bool(is_card) or any(it.select_one(_TEASER) for it in _twins(element))
    if not _sells(element):
        return False
    # Two boxes may be two ways to buy this product, unless each leads to a page of its own.
    twins = [it for it in _twins(element) if _sells(it)]
    links = [it.select_one(_LINK_TO_PAGE) for it in (element, *twins)]
    return len(twins) >= 2 or len({it.attr("href") for it in links if it}) == 2


def _twins(element: Element) -> Iterator[Element]:
    """Yields the nearest siblings that have the same tag and first class."""
    kind = (element.tag, (element.attr("class") or "").split()[:1])
    for side in (element.next_siblings, element.previous_siblings):
        for it in islice(side, 4):
            if isinstance(it, Element) and (it.tag, (it.attr("class") or "").split()[:1]) == kind:
                yield it


def _sells(element: Element) -> bool:
    """Whether an element has a sum of money and a buy button of its own."""
    controls = element.select("button, input[type=submit], a")[:6]
    labels = ((it.attr("value") or it.text).strip()[:70].lower() for it in controls)
    return any(map(words.BUY.search, labels)) and bool(sums_in(text_of(element)[:1000]))
