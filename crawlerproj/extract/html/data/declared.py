"""What a page's markup says of its one product."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

from turbohtml import Element

from crawlerproj.extract.html.data.markup import Markup, Thing, listed, text_in, types_of
from crawlerproj.extract.html.data.money import declared_amount

_MOST_PRODUCTS, _MOST_OFFERS = 60, 500  # References by `@id` can multiply a small page.
_PRODUCTS = {"product", "productgroup", "productmodel", "individualproduct", "someproducts"}
_PRODUCTS_IF_OFFERED = {"book", "car", "vehicle"}
_GTINS = ("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn")
_IN_STOCK = re.compile(r"instock|limitedavail|onlineonly|instoreonly|preorder|presale|^available")
_OUT_OF_STOCK = re.compile(
    r"outofstock|notinstock|notavailable|soldout|discontinued|^oos$|unavailable"
)
_SECOND_HAND = re.compile("used|refurbished|damaged", re.I)
_OWN_PROPERTIES = (None, "", "mainEntity", "itemOffered", "mainEntityOfPage")


@dataclass
class Declared:
    """A product as one piece of markup describes it."""

    name: str | None = None
    prices: list[Decimal] = field(default_factory=list)  # One for each offer, the likeliest first.
    regular_price: Decimal | None = None
    currency: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    availability: str | None = None
    images: list[str] = field(default_factory=list)
    description: str | None = None
    element: Element | None = None
    offered: bool = False  # Has an offer, though it may be free or have no price.
    is_range: bool = False  # Its price is the lowest of offers that it does not list.
    variants: dict[Decimal, tuple[str | None, str | None]] = field(default_factory=dict)

    def choose(self, price: Decimal) -> None:
        """Takes the code and the availability of the variant that has a price."""
        sku, availability = self.variants.get(price, (None, None))
        if self.sku in {it[0] for it in self.variants.values()}:  # Else it is the whole range's.
            self.sku = sku or self.sku
        self.availability = availability or self.availability


def declared_products(markup: Markup, url: str) -> list[Declared]:
    """Each product in JSON-LD and microdata, less those that are part of another thing."""
    things: list[tuple[Element | None, Thing]] = [(None, it) for it in markup.subjects]
    things += (it for it in markup.microdata if it[0].attr("itemprop") in _OWN_PROPERTIES)
    products = (
        _product(thing, element, markup, url)
        for element, thing in things
        if types_of(thing) & _PRODUCTS
        or (thing.get("offers") and types_of(thing) & _PRODUCTS_IF_OFFERED)
    )
    return list(islice(products, _MOST_PRODUCTS))


def open_graph_product(markup: Markup) -> Declared:
    """The product that the page's <meta> elements describe, if the page is one."""
    listed_at = declared_amount(markup.meta("product:price:amount", "og:price:amount"))
    price = declared_amount(markup.meta("product:sale_price:amount")) or listed_at
    before = markup.meta("product:original_price:amount", "og:price:standard_amount")
    return Declared(
        prices=[price] if price else [],
        regular_price=declared_amount(before) or listed_at,
        currency=markup.meta("product:price:currency", "og:price:currency"),
        gtin=markup.meta("product:ean", "product:upc", "product:gtin", "og:upc"),
        brand=text_in(markup.meta("product:brand", "og:brand")),
        availability=availability_of(markup.meta("product:availability", "og:availability")),
        images=markup.metas.get("og:image", []),
        description=text_in(markup.meta("og:description", "description")),
    )


def availability_of(value: Any) -> str | None:
    letters = re.sub("[^a-z]", "", (text_in(value) or "").lower())
    if _OUT_OF_STOCK.search(letters):
        return "OutOfStock"
    return "InStock" if _IN_STOCK.search(letters) else None


def _product(thing: Thing, element: Element | None, markup: Markup, url: str) -> Declared:
    variants = [thing, *_things(thing.get("hasVariant"), markup)]
    every = (
        {"sku": variant.get("sku")} | inner
        for variant in variants
        for offer in _things(variant.get("offers"), markup)
        for inner in (*_things(offer.get("offers"), markup), offer)
    )
    offers = list(islice(every, _MOST_OFFERS)) or [thing]
    # A shop shows the variant that the URL names, or else the first that can be bought.
    query = url.partition("?")[2]
    chosen = [it for it in offers if query and (text_in(it.get("url")) or "").endswith("?" + query)]
    offers = chosen or sorted(
        offers,
        key=lambda it: (
            "offers" in it,
            availability_of(it.get("availability")) == "OutOfStock",
            bool(_SECOND_HAND.search(text_in(it.get("itemCondition")) or "")),
        ),
    )
    specifications = _things(offers[0].get("priceSpecification"), markup)
    former = [it for it in specifications if _is_former(it)]
    priced = [(price, offer) for offer in offers if (price := _price(offer, markup))]
    skus = (offers[0], thing) if chosen else (thing, *offers)
    return Declared(
        name=text_in(thing.get("name")),
        prices=[price for price, _ in priced],
        regular_price=declared_amount(former[0].get("price")) if former else None,
        currency=_first([*offers, *specifications, thing], "priceCurrency"),
        sku=_first(list(skus), "sku"),
        gtin=_first([thing, offers[0]], *_GTINS),
        brand=text_in(_resolved(thing.get("brand") or thing.get("manufacturer"), markup)),
        availability=next(
            filter(None, (availability_of(it.get("availability")) for it in offers)), None
        ),
        images=[
            address
            for variant in variants[:2]
            for it in _resolved(variant.get("image"), markup)
            if (address := _image(it))
        ],
        description=text_in(thing.get("description")),
        variants={
            price: (text_in(offer.get("sku")), availability_of(offer.get("availability")))
            for price, offer in reversed(priced)
        },
        element=element,
        offered=bool(thing.get("offers")),
        is_range=all("lowPrice" in it and "price" not in it for it in offers),
    )


def _price(offer: Thing, markup: Markup) -> Decimal | None:
    currency = text_in(offer.get("priceCurrency")) or ""
    current = [it for it in _things(offer.get("priceSpecification"), markup) if not _is_former(it)]
    current = [it for it in current if not it.get("validForMemberTier")]
    current.sort(key=lambda it: "referenceQuantity" in it)  # A unit price is the last resort.
    values = [offer.get("price"), offer.get("lowPrice"), *(it.get("price") for it in current)]
    return next(filter(None, (declared_amount(it, currency) for it in values)), None)


def _is_former(specification: Thing) -> bool:
    kind = text_in(specification.get("priceType")) or ""
    return kind.endswith(("ListPrice", "StrikethroughPrice", "MSRP", "SRP"))


def _image(value: Any) -> str | None:
    if isinstance(value, dict):
        value = value.get("contentUrl") or value.get("url")
    elif isinstance(value, Element) and not value.matches("[src], [href], [content]"):
        return None
    return text_in(value)


def _first(things: list[Thing], *names: str) -> str | None:
    return next(filter(None, (text_in(it.get(name)) for it in things for name in names)), None)


def _resolved(value: Any, markup: Markup) -> list[Any]:
    values = (inner for it in listed(value) for inner in listed(it))
    return [markup.resolved(it) for it in islice(values, _MOST_OFFERS)]


def _things(value: Any, markup: Markup) -> list[Thing]:
    return [it for it in _resolved(value, markup) if isinstance(it, dict)]
