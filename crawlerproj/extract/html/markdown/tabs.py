"""Moves the label of each tab to the top of its panel, since Markdown shows every panel."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

_TAB = (
    "[role=tab], label, [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab],"
    " [data-bs-toggle=pill]"
)
_BAR = ":is(div, ul, ol, nav)[class*=tab i]"
_IN_BAR = ("button", "a", "li")
_TABS_NAME = re.compile(r"(?<![a-z])tab(?:s|bed|list|set|bar)?(?![a-z])|Tab(?:s|(?![a-z]))")
_PANEL_NAME = re.compile(r"tab(?!le)|pane|content|block", re.IGNORECASE)
_ONE_PANEL = re.compile(r"panel?(?![a-z])", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab", "href")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_BOXES = ("div", "section", "article", "li")
_LONGEST_LABEL = 80
_MOST_TABS = 50  # In one bar.
_MOST_BARS = 500  # Each may cost a search of the elements around it.
_LEVELS = 3  # How far above a bar its panels are looked for.


def label_panels(root: Node) -> None:
    bars = _bars_of(root)
    if not bars:
        return
    targets = _Targets(root)
    # Panels are found before any label is moved, which would change the count of its neighbours.
    pairs = [
        pair
        for bar, tabs in islice(bars.items(), _MOST_BARS)
        if len(tabs) <= _MOST_TABS
        for pair in _named_panels(tabs, targets)
        or ([] if any(map(_leaves_page, tabs)) else _panels_in_order(bar, tabs))
    ]
    labelled = set()
    for tab, panel in pairs:
        if label := _take_label(tab, panel):
            if panel not in labelled:  # A page may repeat its bar.
                _head(panel, label)
            labelled.add(panel)


class _Targets:
    """Finds the panel that a tab points at, or that points at the tab."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._by_id: dict[str | None, Element] = {}
        self._by_label: dict[str | None, Element] = {}

    def panel_of(self, tab: Element) -> Element | None:
        names = [name.removeprefix("#") for name in map(tab.attr, _POINTERS) if name]
        own = tab.attr("id")
        if (names or own) and not self._by_id:
            for element in reversed(self._root.select("[id], [role=tabpanel]")):
                self._by_id[element.attr("id")] = element
                if element.attr("role") == "tabpanel":
                    self._by_label[element.attr("aria-labelledby")] = element
        named = next((self._by_id[name] for name in names if name in self._by_id), None)
        panel = named or (self._by_label.get(own) if own else None)
        return panel if panel and (panel.tag in (*_BOXES, "pre") or panel.attr("role")) else None


def _bars_of(root: Node) -> dict[Element, list[Element]]:
    """Each bar of tabs, with its tabs."""
    bars: dict[Element, list[Element]] = {}
    for tab in root.select(_TAB):
        bar = tab.closest("[role=tablist]") or (tab.closest("li") or tab).parent
        if tab.tag == "label" and not tab.attr("role"):
            bar = tab.parent
            if not (_names_tabs(bar) or (bar and _names_tabs(bar.parent))):
                continue
        if isinstance(bar, Element):
            bars.setdefault(bar, []).append(tab)
    for bar in root.select(_BAR):
        if bar not in bars and _names_tabs(bar):
            items = _elements_in(bar)
            if len(items) > 1 and all(item.tag in _IN_BAR for item in items):
                tabs = [item.select_one("a, button") or item for item in items]
                if all((tab.attr("href") or "#").startswith("#") for tab in tabs):
                    bars[bar] = tabs
    return bars


def _names_tabs(node: Node | None) -> bool:
    return isinstance(node, Element) and bool(_TABS_NAME.search(node.attr("class") or ""))


def _elements_in(parent: Element) -> list[Element]:
    return [child for child in islice(parent, 8 * _MOST_TABS) if isinstance(child, Element)]


def _elements_after(element: Element) -> list[Element]:
    after = islice(element.next_siblings, 8 * _MOST_TABS)
    return [
        e for e in after if isinstance(e, Element) and e.tag not in ("script", "style", "input")
    ]


def _named_panels(tabs: list[Element], targets: _Targets) -> list[tuple[Element, Element]]:
    pairs = [(tab, panel) for tab in tabs if (panel := targets.panel_of(tab))]
    # Tabs that share one panel fill it by script.
    return pairs if len({panel for _, panel in pairs}) == len(pairs) else []


def _panels_in_order(bar: Element, tabs: list[Element]) -> list[tuple[Element, Element]]:
    """Pairs tabs with as many panels: one after each tab, or a run of them after the bar."""
    own = [after[0] for tab in tabs if (after := _elements_after(tab)) and after[0].tag == "div"]
    if len(own) == len(tabs) and all(tab.tag == "label" for tab in tabs):
        return list(zip(tabs, own, strict=True)) if all(map(_is_panel, own)) else []
    for start in (tabs[-1], bar, *islice(bar.ancestors, _LEVELS - 1)):
        if not isinstance(start, Element) or not (after := _elements_after(start)):
            continue
        for panels in (after, _elements_in(after[0])):
            marked = [panel for panel in panels if panel.attr("role") == "tabpanel"]
            if len(marked) == len(tabs):
                return list(zip(tabs, marked, strict=True))
        # Only the open tab has a panel, whose parts are no panels.
        if after[0].attr("role") == "tabpanel" and len(after) != len(tabs):
            break
        if len(after) == len(tabs) > 1 and all(map(_is_panel, after)):
            return list(zip(tabs, after, strict=True))
        inner = _elements_in(after[0])
        alike = len({panel.tag for panel in inner}) == 1 and inner[0].tag in (*_BOXES, "pre")
        if len(inner) == len(tabs) and alike and _holds_panels(after[0], inner):
            return list(zip(tabs, inner, strict=True))
        if start != tabs[-1]:
            break
    return []


def _leaves_page(tab: Element) -> bool:
    target = tab.attr("href") or "#"
    return "#" not in target and not target.startswith("javascript:")


def _is_panel(element: Element) -> bool:
    return bool(_PANEL_NAME.search(element.attr("class") or ""))


def _holds_panels(box: Element, parts: list[Element]) -> bool:
    is_one = _ONE_PANEL.search(box.attr("class") or "") and not all(map(_is_panel, parts))
    return _is_panel(box) and not is_one


def _take_label(tab: Element, panel: Element) -> str:
    """Removes a tab and returns its label, or returns "" if it had better stay where it is."""
    if not any(panel.stripped_strings) and not panel.select_one("img"):
        return ""  # A script fills it.
    label = " ".join(tab.to_text().split())
    # A carousel's dots are tabs too, and so are an accordion's headings.
    if not label or len(label) > _LONGEST_LABEL or (label.isdecimal() and len(label) < 2):
        return ""
    if tab.closest(_HEADINGS) or tab.select_one(_HEADINGS) or panel in (tab, *tab.ancestors):
        return ""
    item = tab.parent
    is_wrapped = isinstance(item, Element) and item.tag == "li" and _elements_in(item) == [tab]
    (item if item and is_wrapped else tab).extract()
    return label


def _head(panel: Element, label: str) -> None:
    if panel.tag not in _BOXES:
        panel = panel.wrap(Element("div"))
    panel.attrs["role"] = "tabpanel"  # It is content, even while it is closed.
    if next(panel.stripped_strings, "") != label or not panel.select_one(_HEADINGS):
        panel.insert(0, Element("p", children=[Element("strong", children=[Text(label)])]))
