"""Finds sums of money in text, in any number format, and names their currency."""

import re
from decimal import Decimal
from typing import Any

from price_parser import Price

from crawlerproj.extract.html.data.markup import listed, text_in

_CODES = (
    "USD EUR GBP JPY CNY INR AUD CAD NZD CHF SEK NOK DKK ISK PLN CZK HUF RON BGN RUB UAH BYN KZT"
    " TRY ILS AED SAR QAR KWD EGP MAD ZAR NGN KES BRL MXN ARS CLP COP UYU KRW TWD HKD SGD MYR THB"
    " VND IDR PHP PKR BDT LKR RSD HRK BHD OMR JOD"
)
# None for a sign that several currencies share.
_SIGNS: dict[str, str | None] = {code: code for code in _CODES.split()} | {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "Euro": "EUR", "Eur": "EUR", "£": "GBP",
    "US$": "USD", "US $": "USD", "AU$": "AUD", "AU $": "AUD", "A$": "AUD", "CA$": "CAD",
    "C$": "CAD", "CDN$": "CAD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD",
    "R$": "BRL", "MX$": "MXN", "円": "JPY", "₹": "INR", "₽": "RUB", "руб": "RUB", "Руб": "RUB",
    "рублей": "RUB", "грн": "UAH", "₴": "UAH", "₸": "KZT", "тг": "KZT", "zł": "PLN", "Kč": "CZK",
    "Ft": "HUF", "lei": "RON", "Lei": "RON", "лв": "BGN", "₺": "TRY", "TL": "TRY", "₪": "ILS",
    "₩": "KRW", "원": "KRW", "฿": "THB", "บาท": "THB", "₫": "VND", "đ": "VND", "VNĐ": "VND",
    "Rp": "IDR", "RM": "MYR", "₱": "PHP", "₦": "NGN", "৳": "BDT", "KSh": "KES", "kn": "HRK",
    "Fr.": "CHF", "S/": "PEN", "ر.س": "SAR", "د.إ": "AED", "$": None, "¥": None, "￥": None,
    "元": None, "kr": None, "Kr": None, "Rs": None, "р.": None, "تومان": None, "ريال": None,
    ":-": None,
}  # fmt: skip
# What a shared sign means, by the site's country or else the page's language.
_LOCAL = {
    "$": {"us": "USD", "ca": "CAD", "au": "AUD", "nz": "NZD", "sg": "SGD", "hk": "HKD",
          "mx": "MXN", "ar": "ARS", "cl": "CLP", "tw": "TWD", "en": "USD"},
    "kr": {"se": "SEK", "sv": "SEK", "no": "NOK", "nb": "NOK", "dk": "DKK", "da": "DKK",
           "is": "ISK"},
    "¥": {"jp": "JPY", "ja": "JPY", "cn": "CNY", "zh": "CNY"},
    "元": {"cn": "CNY", "tw": "TWD"},
    "rs": {"in": "INR", "pk": "PKR", "lk": "LKR", "np": "NPR"},
    "р.": {"ru": "RUB", "by": "BYN"},
}  # fmt: skip
_THREE_DECIMALS = ("KWD", "BHD", "OMR", "JOD")
_SIGN = "|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))
_NUMBER = r"(?:\d{1,3}(?:(?:[.,'’ ]\d{3}|,\d\d(?=,\d)){1,4})|\d{1,9})(?:[.,]\d{1,2})?(?![.,]?\d)"
_SUM = re.compile(
    rf"(?<![^\W\d])(?P<before>{_SIGN})\.? ?(?P<first>{_NUMBER})"
    rf"|(?<![\d.,])(?P<second>{_NUMBER})(?:[.,][-–])? ?(?P<after>{_SIGN})(?![A-Za-zа-я])"
    rf"(?! ?\d+[.,]\d\d(?! ?[^\w\s]| ?(?:{_SIGN})))"
)
_BARE = re.compile(rf"\D{{0,12}}?({_NUMBER})[^\d%]{{0,6}}")
_MACHINE_NUMBER = re.compile(r"\d{1,12}(?:\.\d+)?")


def sums_in(text: str) -> list[tuple[Decimal, str, int, int]]:
    """The amount, sign, start and end of each sum of money in a line of text."""
    return [
        (amount, match["before"] or match["after"], *match.span())
        for match in _SUM.finditer(text)
        if (amount := _amount(match["first"] or match["second"], match["before"] or match["after"]))
    ]


def bare_amount(text: str) -> Decimal | None:
    """The amount of a text that is little more than one number."""
    return _amount(match[1]) if (match := _BARE.fullmatch(text)) else None


def declared_amount(value: Any, currency: str = "") -> Decimal | None:
    """The amount that markup gives. Zero stands for "ask us", so it is None."""
    text = text_in(value) or ""
    if not _MACHINE_NUMBER.fullmatch(text):
        return None if len(text) > 30 or re.match(r"-|[\d.]+e[+-]", text) else _amount(text)
    # `1.299` has a thousands separator, unless it is a JSON number or ends in the padding `0`.
    if re.fullmatch(r"[1-9]\d{0,2}\.\d\d[1-9]", text) and type(listed(value)[0]) is not float:
        return _amount(text, currency)
    return round(Decimal(text), 4) or None  # Drops the noise of floating point.


def written(amount: Decimal | None) -> str | None:
    """An amount with at least two decimals, so that equal prices are equal text."""
    if amount is None:
        return None
    whole, _, decimals = f"{amount:.6f}".partition(".")
    return f"{whole}.{decimals.rstrip('0'):0<2}"


def currency_of(sign: str | None, places: list[str]) -> str | None:
    """The ISO 4217 code of a sign or code. `places` are country and language codes, best first."""
    if not sign:
        return None
    if code := _SIGNS.get(sign):
        return code
    if re.fullmatch("[A-Za-z]{3}", sign):
        return {"RUR": "RUB", "RMB": "CNY"}.get(sign.upper(), sign.upper())
    local = _LOCAL.get(sign.lower().replace("￥", "¥"), {})
    return next((local[place] for place in places if place in local), None)


def _amount(text: str, sign: str = "") -> Decimal | None:
    point = "." if sign in _THREE_DECIMALS else None
    return Price.fromstring(re.sub("['’]", "", text), decimal_separator=point).amount or None
