"""Decides whether a page is one product, and weighs its markup against what it shows."""

import re
from decimal import Decimal
from typing import Any

from turbohtml import Document, Element

from crawlerproj.extract.html.data import words
from crawlerproj.extract.html.data.declared import Declared, declared_products, open_graph_product
from crawlerproj.extract.html.data.markup import Markup, text_in, types_of
from crawlerproj.extract.html.data.money import currency_of, written
from crawlerproj.extract.html.data.prices import Sum, former_price, price_among, sums_near
from crawlerproj.extract.html.data.shown import Shown, heading_of, likeness
from crawlerproj.urls import Base, host_of, hostname_of, split, web_url

_NEAR = 60  # Lines from the heading.
_EDITORIAL = {"article", "newsarticle", "blogposting", "discussionforumposting"}
_LISTINGS = {"collectionpage", "searchresultspage"}
_PRODUCT_TYPE = re.compile(r"(?:\w+:)?product(?:\.item)?")
# Shops repeat a product's price and button above its reviews and questions.
_BESIDE_A_PRODUCT = re.compile(
    r"[^/]/(?:reviews?|questions|avis|bewertungen|otzyvy)(?:/(?:\d+|add|new))*/?$|/review/product/"
)
# A basket with one line in it has a price, a code and a stock line too.
_BASKET = re.compile(
    r"/(?:(?:shopping[-_]?)?cart|checkout|warenkorb|panier|carrito|carrello|carrinho|winkelwagen"
    r"|koszyk|kosik|varukorg|sepet|basket)(?:\.\w+)?/?$"
)
_DESCRIPTION = (
    "#tab-description, #description, #product_description + p, [class*=product][class*=description]"
)


def read_product(document: Document, markup: Markup, url: str, base: Base) -> dict[str, Any] | None:
    """The field `product`, or None for a listing or a page of another kind."""
    path = split(url)[2].partition("?")[0]
    if _BESIDE_A_PRODUCT.search(path):
        return None
    products = declared_products(markup, url)
    titles = [text_in(document.select_one("title")), markup.meta("og:title")]
    names = list(dict.fromkeys(it.name for it in products))
    heading = heading_of(document, list(filter(None, titles + (names if len(names) == 1 else []))))
    name = text_in(heading) if heading else titles[1] or titles[0]
    own = _own_products(products, heading, [name, *titles])
    shown = Shown(
        heading
        or document.select_one("main > *")
        or document.select_one("body > *")
        or Element("p")
    )
    sums = sums_near(shown)
    seen = price_among(sums)
    sources = [*own, open_graph_product(markup)]
    if split(url)[2] == "/" and _is_featured(shown, seen):
        return None
    if _BASKET.search(path) and not (own or shown.buy_button):
        return None
    if not _is_product(markup, sources, shown, sums, seen, url):
        return None

    def declared(key: str) -> Any:
        return next(filter(None, (getattr(it, key) for it in sources)), None)

    price = _price(sources, sums, seen)
    regular = former_price(sums, price) if price else None
    for source in own:
        if price and price in source.prices[1:] and price != source.prices[0]:
            source.choose(price)
    regular = regular or declared("regular_price")
    sign = next((it.sign for it in sums if it.amount == price and it.sign), None)
    places = _places(document, url)
    gtin = declared("gtin") or shown.code(words.GTIN_LABEL)
    images = declared("images") or _images(shown)
    return {
        "name": name
        if heading and likeness(name, declared("name")) == 1
        else declared("name") or name,
        "price": written(price),
        "regular_price": written(regular) if price and regular and regular > price else None,
        "currency": currency_of(declared("currency"), places) or currency_of(sign, places),
        "sku": _sku(declared("sku"), shown),
        "gtin": _gtin(gtin or ""),
        "brand": declared("brand") or next(shown.after_label(words.BRAND_LABEL), None) or None,
        "availability": declared("availability") or _availability(shown),
        "images": list(dict.fromkeys(filter(None, map(base.resolve, images)))),
        "description": text_in(
            [
                *(it.description for it in own),
                _description(document, shown),
                sources[-1].description,
            ]
        ),
    }


def _own_products(
    products: list[Declared], heading: Element | None, titles: list[str | None]
) -> list[Declared]:
    """The declared products that are the page's subject, and not its neighbours or its list."""

    def fit(product: Declared) -> float:
        if product.element is not None and heading and product.element in heading.ancestors:
            return 1.0
        if not product.name:
            says = product.offered or product.prices or product.sku or product.gtin
            return 0.6 * bool(says and len(products) <= 2)
        return max(
            (likeness(product.name, it) * 2 + likeness(it, product.name)) / 3 for it in titles
        )

    fits = [fit(it) for it in products]
    several = len({it.name for it in products if it.name}) > 1
    least = max(0.7, max(fits) - 0.05) if several else 0.25
    return [it for it, value in zip(products, fits, strict=True) if value >= least]


def _is_product(
    markup: Markup,
    sources: list[Declared],
    shown: Shown,
    sums: list[Sum],
    seen: Sum | None,
    url: str,
) -> bool:
    """Whether the page offers one product. The less its markup says, the more it must show."""
    *own, open_graph = sources
    types = {name for it in markup.subjects for name in types_of(it)}
    listing, editorial = bool(types & _LISTINGS), bool(types & _EDITORIAL)
    editorial = editorial or ("review" in types and markup.meta("og:type") == "article")
    said = bool(_PRODUCT_TYPE.fullmatch((markup.meta("og:type") or "").lower()))
    teasers = [it for it in sums if it.foreign and it.line > shown.start]
    lists = len(teasers) >= 3 and (seen is None or teasers[2].line < seen.line)
    if any(it.prices or it.sku for it in own):
        if lists and not (said or shown.buy_button) and all(it.is_range for it in own):
            return False  # Categories are marked up as one product to get stars in search results.
        identified = any(it.sku or it.gtin for it in own) and not listing
        return not (lists or listing or editorial) or said or identified or bool(shown.buy_button)
    if said and (open_graph.prices or open_graph.availability):
        return True
    if listing or (editorial and _leads_off_site(shown.buy_button, url)):
        return False
    if not (lists or editorial) and any(it.name and it.offered for it in own):
        return True
    if not editorial and sums and shown.form_sku in split(url)[2].partition("?")[0].split("/"):
        return True  # The URL names the very code that the page's forms send.
    if lists or seen is None:
        if said or own:
            return bool(shown.buy_button or shown.sku or shown.form_sku)
        sold = shown.availability or (not lists and shown.buy_button)
        return bool(not editorial and sold and (shown.form_sku or (not lists and shown.sku)))
    return _is_for_sale(shown, seen, hinted=said or bool(own), editorial=editorial)


def _is_featured(shown: Shown, price: Sum | None) -> bool:
    """Whether a front page's product stands under a lesser heading than the page's own."""
    between = shown.lines[shown.start : price.line] if price else []
    return shown.heading.tag != "h1" or any(it.closest("h2, h3") for it, _ in between)


def _leads_off_site(button: Element | None, url: str) -> bool:
    """Whether a buy button is a link to another host, as in a magazine's review."""
    address = web_url(button.attr("href") or "") if button else None
    return address is not None and host_of(address) != host_of(url)


def _is_for_sale(shown: Shown, price: Sum, *, hinted: bool, editorial: bool) -> bool:
    """Whether a price on a page is that of its subject, and not one that its text mentions."""
    near = shown.distance(price.line) <= _NEAR
    if hinted:
        return (near and price.named) or bool(shown.buy_button or shown.sku)
    if editorial:
        return near and price.named and shown.buy_button is not None
    if shown.buy_button:
        return near or price.named
    return near and bool(shown.sku or (price.named and (shown.availability or shown.form_sku)))


def _price(sources: list[Declared], sums: list[Sum], seen: Sum | None) -> Decimal | None:
    """The declared price, unless the page shows another variant's or has struck it out."""
    offered = [price for it in sources for price in it.prices]
    if not offered or (seen and seen.amount in offered):
        return seen.amount if seen else None
    same = [it for it in sums if it.amount == offered[0] and not it.foreign]
    if seen and same and all(it.former for it in same) and seen.amount < offered[0]:
        return seen.amount
    if seen and not same and offered[0] in (seen.amount * 100, seen.amount / 1000):
        return seen.amount  # The markup is in cents, or has a thousands separator.
    return offered[0]


def _sku(declared: str | None, shown: Shown) -> str | None:
    """The code that a buyer would quote: markup may hold an internal one that is never shown."""
    code = re.sub(r"(?i)^(?:sku ?[:#]|sku |[^\W\d][^\d:]+: )\s*", "", (declared or "")[:100])
    if not code or len(code) > 60 or code.lower() in ("n/a", "null", "none", "0"):
        return (
            shown.sku
            or shown.form_sku
            or shown.named_sku
            or shown.code(words.WEAK_SKU_LABEL)
            or shown.widget_sku
        )
    return code if any(code in text for _, text in shown.lines) else shown.sku or code


def _gtin(text: str) -> str | None:
    """The digits of a GTIN whose check digit is right."""
    digits = re.sub(r"[ -]", "", text)
    if not re.fullmatch(r"[0-9]{8}|[0-9]{12,14}", digits) or not int(digits):
        return None
    total = sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(reversed(digits)))
    return None if total % 10 else digits


def _availability(shown: Shown) -> str | None:
    button = shown.buy_button
    return shown.availability or ("InStock" if button and "disabled" not in button.attrs else None)


def _places(document: Document, url: str) -> list[str]:
    """The site's top-level domain, then the region and the language of the page."""
    language = (document.root.attr("lang") if document.root else None) or ""
    domain = hostname_of(host_of(url)).rpartition(".")[2]
    return [domain, *reversed(re.split("[-_]", language.lower()))]


def _images(shown: Shown) -> list[str]:
    """The pictures that are nearest to the heading and no other product's."""
    for box in list(shown.heading.ancestors)[:4]:
        found = [
            source
            for it in box.select("img")[:20]
            if (source := it.attr("data-src") or it.attr("src"))
            and not re.search(r"logo|icon|\.svg|\.gif|^data:", source)
            and not shown.is_foreign(it)
        ]
        if found:
            return found
    return []


def _description(document: Document, shown: Shown) -> str | None:
    found = (it for it in document.select(_DESCRIPTION)[:5] if it not in shown.above)
    return text_in([it for it in found if not shown.is_foreign(it)])
