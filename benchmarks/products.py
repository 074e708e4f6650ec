"""Scores `data=product` on saved pages, in process, and times it.

    python benchmarks/products.py values FOLDER   # Zyte's product extraction benchmark
    python benchmarks/products.py kinds FOLDER    # WCXB
    python benchmarks/products.py speed FOLDER    # Either

Both folders hold html/ID.html.gz. The first has truth.json, which maps each ID to its `right`
values; the second has ground-truth/ID.json.
"""

import argparse
import gzip
import json
import math
import re
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from crawlerproj.extract import ExtractOptions, read_page
from crawlerproj.extract.html.data.fields import read_data
from crawlerproj.extract.html.links import base_of
from crawlerproj.extract.html.parsing import parse
from crawlerproj.urls import web_url


def html_of(folder: Path, name: str) -> bytes:
    return gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes())


def read(html: bytes, url: str, kinds: list[str]) -> tuple[dict[str, Any], float]:
    """A page's fields, and the processor seconds that they took once it was parsed."""
    document = parse(html, "utf-8", url)
    base = base_of(document, url)[1]
    start = time.process_time()
    return read_data(document, url, base, kinds), time.process_time() - start


def site_of(html: bytes) -> bytes:
    """The host that a page links to most, since the pages come without their URLs."""
    hosts = Counter(re.findall(rb"""href=["'](?:https?:)?//([^/"']+)""", html))
    return max(hosts, key=hosts.__getitem__, default=b"")


def comparable(field: str, value: str | None) -> object:
    if field == "availability":
        return value or "InStock"
    return Decimal(value) if value and field == "price" else value


def score_values(folder: Path, part: str, errors: bool) -> None:
    truth = json.loads((folder / "truth.json").read_bytes())
    pages = {name: html_of(folder, name) for name in truth}
    aside = sorted(set(map(site_of, pages.values())))[2::3]
    results = {
        name: read(html, "https://shop.example/item", ["product"])
        for name, html in pages.items()
        if part in ("all", "held-out" if site_of(html) in aside else "tuning")
    }
    for field in ("price", "sku", "availability"):
        hits = total = 0
        for name, (fields, _) in results.items():
            right = {comparable(field, it) for it in truth[name]["right"][field]}
            answer = comparable(field, (fields["product"] or {}).get(field))
            hits += answer in right
            total += (answer is not None) + bool(right)
            if errors and answer not in (right or {None}):
                print(name, field, answer if fields["product"] else "no product", "is not", right)
        print(f"{field} F1 {2 * hits / total:.3f}")
    seconds = sorted(it[1] for it in results.values())
    print(f"{len(seconds)} pages, median {seconds[len(seconds) // 2] * 1000:.1f} ms")


def score_kinds(folder: Path, errors: bool) -> None:
    counts: dict[str, Counter[str]] = {}
    for file in sorted(folder.glob("ground-truth/*.json")):
        truth = json.loads(file.read_bytes())
        kind = truth["_internal"]["page_type"]["primary"]
        url = web_url(truth["url"] or "") or "https://site.example/page"
        fields, _ = read(html_of(folder, file.stem), url, ["product", "article"])
        counts.setdefault(kind, Counter()).update(["pages", *filter(fields.get, fields)])
        for name, value in fields.items():
            if errors and bool(value) != (kind == name):
                print(file.stem, kind, "has" if value else "lacks", name, truth["url"])
    for kind, count in counts.items():
        print(f"{kind:14}", *(f"{count[it]:4} {it}" for it in ("pages", "product", "article")))


def time_pages(folder: Path) -> None:
    """Prints the processor time of reading a whole page, with and without `data`: best of five."""
    pages = [gzip.decompress(it.read_bytes()) for it in folder.glob("html/*.html.gz")]
    best: dict[tuple[str, ...], float] = {}
    for kinds in [(), ("product",), ("product", "article", "schema")] * 5:
        start = time.process_time()
        for html in pages:
            read_page(html, "https://shop.example/item", "utf-8", ExtractOptions(data=kinds))
        best[kinds] = min(best.get(kinds, math.inf), time.process_time() - start)
    for kinds, seconds in best.items():
        print(f"{seconds / len(pages) * 1000:5.1f} ms a page, {seconds / best[()]:.2f}x", *kinds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["values", "kinds", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["all", "tuning", "held-out"], default="all")
    parser.add_argument("--errors", action="store_true", help="list each wrong answer")
    args = parser.parse_args()
    if args.measure == "values":
        score_values(args.folder, args.part, args.errors)
    elif args.measure == "speed":
        time_pages(args.folder)
    else:
        score_kinds(args.folder, args.errors)


if __name__ == "__main__":
    main()
