"""Trap: a unit converter with a page for every amount, in the same folder as its real pages.

Each pair of units has a written guide. Those of the old units are linked only from results.
"""

import re
from itertools import permutations

from .markup import link, listing, table
from .prose import paragraphs
from .site import NOT_FOUND, Query, Reply, Site

QUANTITIES = {
    "length": {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000, "in": 0.0254, "ft": 0.3048}
    | {"yd": 0.9144, "mi": 1609.344, "furlong": 201.168, "fathom": 1.8288},
    "mass": {"mg": 0.001, "g": 1, "kg": 1000, "tonne": 1e6, "oz": 28.3495, "lb": 453.592}
    | {"stone": 6350.29, "carat": 0.2, "grain": 0.0647989, "dram": 1.77185},
    "volume": {"ml": 0.001, "cl": 0.01, "l": 1, "tsp": 0.005, "tbsp": 0.015, "cup": 0.25}
    | {"pint": 0.568261, "gallon": 4.54609, "gill": 0.142065, "peck": 9.09218},
}
OLD_UNITS = {"furlong", "fathom", "grain", "dram", "gill", "peck"}
UNITS = {unit: sizes for sizes in QUANTITIES.values() for unit in sizes}
RESULT = re.compile(r"/convert/(\d+(?:\.\d+)?)-([a-z]+)-to-([a-z]+)")


def figure(amount: float) -> str:
    return f"{amount:.4f}".rstrip("0").rstrip(".")


def result(amount: float, source: str, target: str) -> str:
    text = figure(amount)
    return link(f"/convert/{text}-{source}-to-{target}", f"{text} {source} to {target}")


class Converter(Site):
    brand = "Convert Anything"

    def build(self) -> None:
        indexes = []
        for quantity, sizes in QUANTITIES.items():
            guides = {pair: self._guide(*pair) for pair in permutations(sizes, 2)}
            common = listing(guide for pair, guide in guides.items() if pair[1] not in OLD_UNITS)
            indexes.append(self.add(f"/convert/{quantity}", f"Units of {quantity}", common))
        self.add("/", "Unit converters", listing(indexes))

    def _guide(self, source: str, target: str) -> str:
        examples = listing(result(amount, source, target) for amount in (1, 5, 10, 100))
        body = paragraphs(self.chance, 3) + examples
        return self.add(f"/convert/{source}-to-{target}", f"Convert {source} to {target}", body)

    def improvise(self, path: str, query: Query) -> Reply:
        match = RESULT.fullmatch(path)
        if not match:
            return NOT_FOUND
        amount, source, target = float(match[1]), match[2], match[3]
        factor = UNITS[source][source] / UNITS[source][target]
        nearby = [amount + step for step in (0.1, 0.5, 1, 2, 10)]
        body = (
            f"<p>{match[1]} {source} is equal to {figure(amount * factor)} {target}. To convert"
            f" {source} to {target}, multiply the amount by {factor:g}.</p>"
            + table((source, target), [(result(n, source, target), n * factor) for n in nearby])
            + f"<p>The other way: {result(amount * factor, target, source)}</p><h2>Guides</h2>"
            + listing(
                link(f"/convert/{source}-to-{unit}", f"{source} to {unit}")
                for unit in UNITS[source]
                if unit != source
            )
        )
        return Reply(self.dress(f"{match[1]} {source} to {target}", body))
