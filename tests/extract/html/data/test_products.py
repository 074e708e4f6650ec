import json

import pytest

from crawlerproj.extract import ExtractOptions, read_page

BUY = "<button>Add to cart</button>"


def product(body, head="", url="https://shop.test/lamp", title="Desk lamp | Shop", lang="en"):
    page = f"<html lang={lang}><title>{title}</title>{head}<body>{body}"
    options = ExtractOptions(data=("product",))
    return read_page(page.encode(), url, "utf-8", options).fields["product"]


def linked(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def lamp(**properties):
    return {"@type": "Product", "name": "Desk lamp"} | properties


def cards(count, tag="div"):
    return "".join(
        f'<{tag} class="col"><a href="/p{n}"><img src="/{n}.jpg"></a><h3><a href="/p{n}">Chair {n}'
        f'</a></h3><p class="price">${n + 5}.00</p><p>In stock</p>{BUY}</{tag}>'
        for n in range(count)
    )


def test_every_field_comes_from_a_graph():
    offer = {"@id": "#offer", "price": 49.9, "priceCurrency": "gbp", "availability": "SoldOut"}
    thing = lamp(
        sku="L-20",
        gtin13="4006381333931",
        brand={"@id": "#brand"},
        image=[{"url": "/a.jpg"}, "/b.jpg"],
        description="<p>Brass &amp; oak.</p><p>Warm.</p>",
        offers={"@id": "#offer"},
    )
    graph = {"@graph": [thing, offer, {"@id": "#brand", "name": "Lux"}]}
    assert product("<h1>Desk lamp</h1><del>£60</del> £49.90", linked(graph)) == {
        "name": "Desk lamp",
        "price": "49.90",
        "regular_price": "60.00",
        "currency": "GBP",
        "sku": "L-20",
        "gtin": "4006381333931",
        "brand": "Lux",
        "availability": "OutOfStock",
        "images": ["https://shop.test/a.jpg", "https://shop.test/b.jpg"],
        "description": "Brass & oak. Warm.",
    }


@pytest.mark.parametrize(
    ("html", "price", "regular", "currency"),
    [
        ("<del>1.499,00 €</del> <ins>1.299,00 €</ins>", "1299.00", "1499.00", "EUR"),
        ("1&nbsp;299,50&nbsp;zł", "1299.50", None, "PLN"),
        ("CHF 1'299.00", "1299.00", None, "CHF"),
        ("₹1,29,999", "129999.00", None, "INR"),
        ("12,800円", "12800.00", None, "JPY"),
        ("2 490 руб.", "2490.00", None, "RUB"),
        ("49,- €", "49.00", None, "EUR"),
        ("19€99", "19.99", None, "EUR"),
        ("KWD 12.500", "12.50", None, "KWD"),
        ("<span>$</span>19<sup>99</sup>", "19.99", None, "USD"),
        ("<bdi>24,00 <span>€</span></bdi>", "24.00", None, "EUR"),
        ("Was £30.00 Now £20.00", "20.00", "30.00", "GBP"),
        ("<span>$30.00</span> <span>$20.00</span>", "20.00", None, "USD"),
        ("<b>Save $5.00</b> <b>$20.00</b>", "20.00", None, "USD"),
        ("<b>$20.00</b> <b>Save $15.00</b>", "20.00", None, "USD"),
        ("<b>10x de R$ 12,00</b> <b>R$ 120,00</b>", "120.00", None, "BRL"),
        ("<b>$9/month</b> <b>$200</b>", "200.00", None, "USD"),
        ("<b>$122.00</b><br><b>Ex Tax: $100.00</b>", "122.00", None, "USD"),
        ("<b>£100.00 ex VAT</b> <b>£120.00 inc VAT</b>", "120.00", None, "GBP"),
        ("<b>£120.00 inc VAT</b> <b>£100.00</b> <i>excl. VAT</i>", "120.00", None, "GBP"),
        ("£100.00 + VAT", "100.00", None, "GBP"),
        ("<b>£20.00</b> <b>Free shipping</b>", "20.00", None, "GBP"),
        ("<b>Free shipping</b> <b>£20.00</b>", "20.00", None, "GBP"),
        ("<b>£10.00</b> <b>Delivery: £4.95</b>", "10.00", None, "GBP"),
        ("<b>4,00 €</b> <b>2,00 € / kg</b>", "4.00", None, "EUR"),
        ("$10.00 - $25.00", "10.00", None, "USD"),
        (
            '<i class="regular-price">€30</i> <i class="current-price">€24</i>',
            "24.00",
            "30.00",
            "EUR",
        ),
        ('<i class="regular-price">€30</i>', "30.00", None, "EUR"),
        ('<i class="price-old">$30</i> <i class="price-new">$8</i>', "8.00", "30.00", "USD"),
        ("299 kr", "299.00", None, None),
    ],
)
def test_the_price_is_what_the_buyer_pays(html, price, regular, currency):
    found = product(f'<h1>Desk lamp</h1><div class="price">{html}</div>{BUY}{cards(4)}')
    assert (found["price"], found["regular_price"], found["currency"]) == (price, regular, currency)


@pytest.mark.parametrize(
    ("url", "lang", "price", "currency"),
    [
        ("https://shop.com.au/a", "en", "$5", "AUD"),
        ("https://shop.test/a", "en-CA", "$5", "CAD"),
        ("https://shop.test/a", "es", "$5", None),
        ("https://shop.test/a", "sv", "5 kr", "SEK"),
    ],
)
def test_a_shared_sign_is_read_by_the_country(url, lang, price, currency):
    found = product(f"<h1>Desk lamp</h1><p>{price}</p>{BUY}", url=url, lang=lang)
    assert found["currency"] == currency


def test_a_page_without_markup_gives_its_labelled_values():
    found = product(
        '<h1><a href="/">Shop</a></h1><div><img src="/lamp.jpg"><h2>Desk lamp</h2><p>12,50 €</p>'
        "<table><tr><th>Art.-Nr.:<td>88-213<tr><th>EAN<td>4006381333931<tr><th>Marke<td>Lux</table>"
        '<p>Ausverkauft</p><div id="description"><p>Brass.</p><p>Oak.</p></div></div>'
    )
    assert found == {
        "name": "Desk lamp",
        "price": "12.50",
        "regular_price": None,
        "currency": "EUR",
        "sku": "88-213",
        "gtin": "4006381333931",
        "brand": "Lux",
        "availability": "OutOfStock",
        "images": ["https://shop.test/lamp.jpg"],
        "description": "Brass. Oak.",
    }


def test_a_page_with_no_heading_is_named_by_its_title():
    body = '<font>A lamp.</font><br>Price: $12.50<form><input type="submit" value="Buy now"></form>'
    found = product(body, title="Desk lamp")
    assert (found["name"], found["price"]) == ("Desk lamp", "12.50")


VARIANTS = [
    {"sku": "S", "price": "10", "availability": "OutOfStock", "url": "/lamp?variant=1"},
    {"sku": "M", "price": "12", "availability": "InStock", "url": "/lamp?variant=2"},
    {"sku": "L", "price": "14", "availability": "InStock", "url": "/lamp?variant=3"},
]


@pytest.mark.parametrize(
    "thing",
    [
        lamp(offers=VARIANTS),
        lamp(offers={"@type": "AggregateOffer", "lowPrice": "10", "offers": VARIANTS}),
        lamp(hasVariant=[{"offers": it} for it in VARIANTS]) | {"@type": "ProductGroup"},
    ],
)
@pytest.mark.parametrize(
    ("query", "shown", "wanted"),
    [
        ("", "", ("M", "12.00", "InStock")),
        ("", "$14.00", ("L", "14.00", "InStock")),
        ("?variant=1", "", ("S", "10.00", "OutOfStock")),
    ],
)
def test_price_and_code_are_those_of_one_variant(thing, query, shown, wanted):
    found = product(f"<h1>Desk lamp</h1>{shown}", linked(thing), f"https://shop.test/lamp{query}")
    assert (found["sku"], found["price"], found["availability"]) == wanted


def test_a_neighbours_markup_is_passed_over():
    things = [{"@type": "Product", "name": "Floor lamp", "offers": {"price": 99}}]
    things.append(lamp(offers={"price": 20}))
    assert product("<h1>Desk lamp</h1>", linked(things))["price"] == "20.00"


def test_microdata_may_have_content_on_any_element():
    found = product(
        '<div itemscope itemtype="http://schema.org/Product"><h1 itemprop="name">Desk lamp</h1>'
        '<div itemprop="offers" itemscope><b itemprop="price" content="1299.5">much</b>'
        '<link itemprop="availability" href="http://schema.org/InStock"></div></div>'
    )
    assert (found["price"], found["availability"]) == ("1299.50", "InStock")


def test_a_declared_price_gives_way_when_it_is_struck_out():
    body = '<h1>Desk lamp</h1><p class="price"><s>$30</s> $20</p>'
    found = product(body, linked(lamp(offers={"price": 30})))
    assert (found["price"], found["regular_price"]) == ("20.00", "30.00")


def test_a_product_without_a_price_takes_none_from_its_neighbours():
    found = product(f"<h1>Desk lamp</h1>{cards(4)}", linked(lamp(sku="L1", offers={"price": 0})))
    assert (found["sku"], found["price"], found["availability"]) == ("L1", None, None)


@pytest.mark.parametrize(
    ("body", "head"),
    [
        (cards(6), ""),
        (cards(2), ""),
        (f"<ol>{cards(1, 'li')}</ol>", ""),
        (cards(6), '<meta property="og:type" content="product">'),
        (cards(6), linked(lamp(name="Lamps", offers={"lowPrice": 5, "offerCount": 6}))),
        ("", linked([lamp(name=f"Chair {n}", offers={"price": 5}) for n in range(3)])),
        ("", linked({"@type": "ItemList", "itemListElement": [lamp(offers={"price": 5})]})),
        (
            "".join(
                f'<div><b>Lamp {n}</b><p class="price">${n}5</p>{BUY}</div>' for n in range(1, 5)
            ),
            "",
        ),
        ("<table>" + f'<tr><td><a href="/a">Lamp</a><td class="price">$5<td>{BUY}' * 4, ""),
        ("<p>We mend them from $20.</p>", linked(lamp(name="Lamps", aggregateRating={}))),
        ("<p>Delivery costs $5.</p>", ""),
    ],
)
def test_listings_and_other_pages_are_no_product(body, head):
    assert product(f"<h1>Lamps</h1>{body}", head, title="Lamps") is None


@pytest.mark.parametrize("odd", [None, True, [[]], {"@id": []}, "9" * 500, 1e300, -5, "NaN", "²"])
def test_odd_values_in_markup_are_left_out(odd):
    offers = [odd, dict.fromkeys(("price", "priceSpecification", "availability", "url"), odd)]
    thing = lamp(sku="L1", offers=offers, image=odd, brand=odd, gtin=odd, hasVariant=odd)
    found = product("<h1>Desk lamp</h1>", linked(thing))
    assert (found["price"], found["gtin"], found["availability"]) == (None, None, None)


@pytest.mark.parametrize(
    ("path", "is_product"),
    [
        ("/lamp/reviews/", False),
        ("/lamp/reviews/7/?page=2", False),
        ("/review/product/list/id/7/", False),
        ("/books/reviews/annual-review", True),
    ],
)
def test_a_products_reviews_are_not_the_product_again(path, is_product):
    found = product(f"<h1>Desk lamp</h1><p>$5</p>{BUY}", url=f"https://shop.test{path}")
    assert (found is not None) == is_product


def test_references_that_multiply_are_read_in_part():
    shared = {"@id": "#all", "offers": [{"price": 7}] * 3000}
    found = product("<h1>Desk lamp</h1>", linked([lamp(offers=[{"@id": "#all"}] * 3000), shared]))
    assert found["price"] == "7.00"


HEADING = "<h1>Desk lamp</h1>"
PRICE = "<div class=price>49,00 €</div>"


@pytest.mark.parametrize(
    "other",
    [
        "32,67 € pro kg",
        "(32,67 €/Stück)",
        "1 kg = 32,67 €",
        "ab 19,00 € mtl.",
        "oder 3 Raten à 16,33 €",
        "3 × 16,33 €",
        "Najniższa cena z 30 dni: 39,00 €",
        "Je bespaart 20,00 €",
        "19,00 € Versandkosten",
        "Member price: 39,00 €",
        "40,00 € sin IVA",
        "Toimituskulut 19,00 €",
    ],
)
def test_a_lower_sum_with_words_of_its_own_is_not_the_price(other):
    assert product(f"{HEADING}{PRICE}<div class=price>{other}</div>{BUY}")["price"] == "49.00"


@pytest.mark.parametrize(
    "shown",
    [
        "<div class=price>$59.00</div><div class=price>Now only $49.00</div>",
        "<div class=price>2 for $90 or $49.00 each</div>",
        "<div class=price>Versandkostenfrei 49,00 €</div>",
        "<div class='price has-compare-price'><span>$49.00</span><s>$59.00</s></div>",
    ],
)
def test_words_and_classes_that_leave_a_sum_the_price(shown):
    assert product(HEADING + shown + BUY)["price"] == "49.00"


@pytest.mark.parametrize(
    ("offers", "price"),
    [
        ({"priceSpecification": [{"price": 9, "referenceQuantity": {}}, {"price": 49}]}, "49.00"),
        ({"priceSpecification": [{"price": 9, "validForMemberTier": "a"}, {"price": 49}]}, "49.00"),
        ([{"price": 9, "itemCondition": "UsedCondition"}, {"price": 49}], "49.00"),
        ({"price": "12.345", "priceCurrency": "KWD"}, "12.345"),
        ({"price": 49.900002}, "49.90"),
        ({"price": 0}, None),
        ({"price": "&#" + "9" * 5000 + ";"}, None),
    ],
)
def test_the_declared_price_is_that_of_a_new_item_for_anyone(offers, price):
    assert product(HEADING, linked(lamp(offers=offers)))["price"] == price


def test_pages_that_only_show_a_product_are_none():
    line = f"<h1>Your order</h1><p>SKU: A12</p><p>In stock</p>{PRICE}"
    assert product(line, url="https://shop.test/cart") is None
    featured = f"<h1>Shop</h1><h2>Desk lamp</h2>{PRICE}{BUY}"
    head = linked(lamp(offers={"price": 49}))
    assert product(featured, head, url="https://shop.test/", title="Welcome") is None
    assert product(featured, head, url="https://shop.test/", title="Shop") is None
    pair = "".join(f"<div><a href=/{n}>Chair {n}</a><b>$40.00</b>{BUY}</div>" for n in range(2))
    assert product(HEADING + pair) is None
    category = linked(lamp(sku="C-1", offers={"lowPrice": 5, "highPrice": 9}))
    assert product(HEADING + cards(5), category) is None
    review = f"{HEADING}{PRICE}<a href=https://other.test/lamp>Buy now</a>"
    assert product(review, linked({"@type": "Article"})) is None


def test_a_url_that_names_the_code_of_the_form_is_a_product():
    body = f"{HEADING}<input type=hidden name=sku value=L-20>{cards(4)}"
    assert product(body, url="https://shop.test/p/L-20")["sku"] == "L-20"
    assert product(body) is None


def test_a_fault_in_reading_data_costs_only_that_field(monkeypatch, caplog):
    monkeypatch.setattr("crawlerproj.extract.html.data.product.read_product", lambda *_: 1 / 0)
    page = f"{linked(lamp())}{HEADING}<a href=/next>Next</a>".encode()
    options = ExtractOptions(data=("product", "schema"))
    read = read_page(page, "https://shop.test/lamp", "utf-8", options)
    assert read.fields["product"] is None
    assert read.fields["schema"]["json_ld"] == [lamp()]
    assert len(read.links) == 1
    assert "ZeroDivisionError" in caplog.text
