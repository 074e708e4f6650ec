"""The words that shops use, in their text and in the names of their elements."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    """A pattern for lower-case text."""
    return re.compile("|".join(patterns))


BUY = _any(
    r"add(?: \w+)? to (?:\w+ ){0,2}(?:cart|bag|basket|trolley|order)",
    r"pievienot grozam|lisa ostukorvi|^buy(?: it)?(?: now)?$",
    r"^(?:pre-?order|order now)$|in den (?:warenkorb|einkaufswagen)|^(?:jetzt )?kaufen",
    r"au panier|^acheter|(?:al|a la|a mi) (?:carrito|carro|cesta|bolsa)|^comprar|al carrello",
    r"^acquista|(?:ao|no) carrinho|(?:in|aan) (?:\w+ )?winkel|^bestellen|do koszyka|^kup teraz",
    r"do košík|^koupit|kosárba|[îi]n co[sșş]\b|i (?:varu|kund|handle)[kv]|i kurv|^k[öø]p\b|^kjøp",
    r"ostoskoriin|sepete ekle|в корзину|^купит[ьи]|[ву] кошик|до кошика|в количка|στο καλάθι",
    r"u košaric|u korpu|į krepšelį",
    r"カートに|かごに|加入购物车|加入購物車|立即购买|立即購買|放入購物車|장바구니 ?담기|구매하기",
    r"vào giỏ|mua ngay|ke keranjang|ใส่ตะกร้า|(?:إلى|الى|لل) ?(?:ال)?سلة|به سبد|הוספה לסל|הוסף לסל",
)
BUY_NAMES = _any(r"add[-_]?(?:to|2)[-_]?(?:cart|bag|basket)|cart/add|basket/add|button-cart")
OUT_OF_STOCK = _any(
    r"out of stock|sold ?out|not in stock|(?:currently|temporarily|is) unavailable|^unavailable",
    r"no longer available|^not available$|^discontinued|ausverkauft|vergriffen",
    r"nicht (?:mehr )?(?:verfügbar|lieferbar|vorrätig|auf lager)|rupture de stock|épuisé",
    r"indisponible|plus disponible|agotado|sin (?:stock|existencias)|no disponible|esaurito",
    r"non disponibile|esgotado|indisponível|uitverkocht|niet (?:meer )?(?:op voorraad|leverbaar)",
    r"niedostępny|brak w magazynie|vyprodáno|není skladem|elfogyott|nincs raktáron|stoc epuizat",
    r"slut i lager|slutsåld|udsolgt|utsolgt|ikke på lager|tükendi|stokta yok|нет в наличии",
    r"нет на складе|немає в наявності|изчерпан|εξαντλ|在庫切れ|在庫なし|売り切れ|缺货|售罄|품절",
    r"hết hàng|stok habis|غير متوفر|ناموجود",
)
IN_STOCK = _any(
    r"in stock|auf lager|vorrätig|sofort (?:lieferbar|verfügbar)|en stock|^disponib|em estoque",
    r"op voorraad|^dostępny|skladem|raktáron|în stoc|i lager|på lager|stokta|в наличии",
    r"в наявності|在庫あり|有货|còn hàng",
)
SKU_LABEL = _any(
    r"\bsku(?: ?(?:#|code|number|no\b\.?|id\b))?",
    r"\b(?:item|product|article|art\.?|stock|catalog(?:ue)?|cat\.|style)[ -]?"
    r"(?:#|(?:code|number|no|nr|id|ref)\b\.?)",
    r"\b(?:artikel|bestell|produkt|vare|best\.)-?\s?(?:nummer|nr\b\.?|code)",
    r"^(?:réf(?:érence)?|ref(?:erence|erencia|erência)?|riferimento|c[oó]d(?:igo|ice|e)?|k[oó]d)\b"
    r"\.?(?: (?:del? |do )?(?:produ\w+|prodotto|arti\w+|towaru|zboží))?",
    r"артикул|\bарт\.|код(?: товар[ау]| продукта|(?=:))|cikkszám",
    r"produkta kods|prekės kodas|tootekood|šifra|tuotenumero|(?:ürün|stok) kodu",
    r"κωδικός(?: προϊόντος)?|商品番号|商品コード|品番|商品编号",
    r"商品編號|貨號|货号|상품코드|mã (?:sản phẩm|sp)",
)
WEAK_SKU_LABEL = _any(
    r"^(?:model|part|mpn|модель)(?: ?(?:#|number|no\b\.?))?|^item(?=:)",
    r"^(?:upc|asin)\b|^(?:ad|post|listing|lot) ?(?:#|id\b|number)",
)
GTIN_LABEL = _any(r"\b(?:ean|gtin|upc|isbn|barcode)(?:-?1[34])?\b")
BRAND_LABEL = _any(
    r"^(?:brands?|manufacturer|marke|hersteller|marque|marca|merk|marka|бренд|производитель)(?=:|$)"
)

# What stands just before or after a sum that is not the price.
FORMER_BEFORE = re.compile(
    r"(?:\bwas|rrp|msrp|uvp|\bstatt|\bantes|\bavant|\bpvpr?|compare(?: at)?|originally|retail"
    r"|(?:list|old|original|retail|previous|market) price|старая цена|定価|原价)\W*$"
)
OTHER_BEFORE = re.compile(
    r"(?:\bsave|saving|sparen|économi|ahorr|risparmi|econom|эконом|скидк|discount|shipping|delivery"
    r"|postage|versand|livraison|envío|frete|spedizione|verzend|доставк|送料|\bover\b|\babove|spend"
    r"|orders?\b|deposit|payments? of|instal+ments?|\d ?x\b|cuotas|parcelas|up to|coupon|\btax:?$"
    r"|\bex\.? (?:tax|vat):|subtotal|financ|cashback|\bearn|sparst|bespaar|oszczędz|ušetří"
    r"|dostaw|\bfra[kg]t|doprava|\d ?×|\braten?\b(?<!flat rate)|\brata\b|\d fois"
    r"|\d or more|\b[2-9] for|\b30 (?:days|tage|dni|jours|días|giorni|dagen))[^\d.!]{0,16}$"
    r"|\b1(?:00)? ?(?:kg|g|ml|l) ?= ?$"
)
FREE_OF_CHARGE = re.compile(r"\b(?:free|gratis|kostenlos\w*|gratuite?) \w+\W*$|versandkostenfrei")
WITHOUT_TAX = re.compile(
    r"\W{0,2}(?:exc?l?\.?|excluding|zzgl\.|plus|ohne|sin|sem|hors) (?:vat|tax|gst|btw|mwst|iva|tva)"
    r"|\W{0,2}(?:ht|netto|bez dph)\b"
)
OTHER_AFTER = re.compile(
    r"\W{0,2}(?:off\b|or more"
    r"|(?:/|per |a |pro |par |al |в ) ?(?:mo\b|month|monat|mois|mes|мес|week)"
    r"|(?:/|per |pro |je |le |al |por |за ) ?(?:1|100|1000)? ?(?:kg|кг|g|ml|l|liter|litre|oz)\b"
    r"|mtl\b|monatlich|rabatt$|de réduction|de desconto|di sconto|korting$|versand(?:kosten)?$"
    r"|shipping$|delivery$|postage|de descuento)"
)
# Words beside a sum that leave it the price, or make it the new one.
PLAIN_LABEL = _any(
    r"\b(?:now|only|sale|special|our|your|offer|deal|today|from|jetzt|nur|por|ahora|nu|ora)\b",
    r"current|oferta|promo|sonder|angebot|aktuell|actu[ae]l|maintenant",
    r"\bin[ck]l?\b|\bttc\b|\bs dph",
)

# In the classes and ids of elements.
PRICE_NAMES = _any(r"price|preis|prix|precio|prezzo|preco|prijs|cena")
SKU_NAMES = _any(
    r"(?<![\w-])(?:product[-_]*)?sku(?![\w-])", r"(?:article|item|product|cat)[-_]?(?:number|code)"
)
STATE_NAMES = re.compile(r"(?<![a-z])(?:has|with|no)[-_][\w-]+")  # Such as `has-old-price`.
FORMER_NAMES = _any(
    r"(?<![a-z])(?:old|was|rrp|msrp|uvp|before)|strike|compare|crossed|line-?through|previous",
    r"(?:list|retail|original|market)[-_]?price|price[-_]*(?:old|was|list|retail|original|standard)",
)
CURRENT_NAMES = _any(r"sale|special|final|current|now|new|actual|our|offer")
OTHER_NAMES = _any(
    r"saving|you-?save|[-_]save\b|shipping|delivery|instal+ment|parcel|financ|klarna|afterpay",
    r"unit[-_]?price|price[-_]*per|price[-_]*unit\b|discount[-_]amount",
)
ELSEWHERE_NAMES = _any(
    r"related|up-?sell|cross-?sell|recommend|similar|recently|also[-_]|accessories",
    r"mini[-_]?(?:cart|basket)|cart[-_]drawer|bought[-_]together|best-?seller|newsletter",
)
