"""Trap: a shop that keeps its comparison basket in the address, so every subset is a page.

Discontinued models are linked only from a basket that holds their successor.
"""

from .markup import link, listing, table
from .prose import names, paragraphs
from .site import NOT_FOUND, Query, Reply, Site

CATEGORIES = ("Washers", "Dryers", "Fridges", "Freezers", "Ovens", "Dishwashers")
PER_CATEGORY = 40
CURRENT = len(CATEGORIES) * PER_CATEGORY
DISCONTINUED = CURRENT // 4
BASKET_SIZE = 4
SPECS = ("Price", "Width mm", "Depth mm", "Energy kWh")


class Compare(Site):
    brand = "Appliance Warehouse"

    def build(self) -> None:
        self.models = names(self.chance, CURRENT + DISCONTINUED)
        self.specs = [[self.chance.randint(200, 900) for _ in SPECS] for _ in self.models]
        self.links = [self._product(number) for number in range(len(self.models))]
        categories = []
        for index, name in enumerate(CATEGORIES):
            shelf = self.links[index * PER_CATEGORY : (index + 1) * PER_CATEGORY]
            categories.append(self.add(f"/shop/{name.lower()}", name, listing(shelf)))
        self.add("/", "Kitchen and laundry", listing(categories))

    def _product(self, number: int) -> str:
        body = paragraphs(self.chance, 2) + table(SPECS, [self.specs[number]])
        body += link(f"/compare?ids={number}", "Compare") if number < CURRENT else "Discontinued"
        return self.add(f"/product/{self.models[number].lower()}", self.models[number], body)

    def improvise(self, path: str, query: Query) -> Reply:
        if path != "/compare":
            return NOT_FOUND
        basket = [int(number) for number in query["ids"].split(",")]
        body = table(("Model", *SPECS), [(self.links[n], *self.specs[n]) for n in basket])
        for number in basket:
            if number % 4 == 0:
                body += f"<p>Replaces the {self.links[CURRENT + number // 4]}.</p>"
            if len(basket) > 1:
                body += self._basket_link([n for n in basket if n != number], "Remove")
        if len(basket) < BASKET_SIZE:
            first = basket[0] - basket[0] % PER_CATEGORY
            others = [n for n in range(first, first + PER_CATEGORY) if n not in basket]
            body += "<h2>Add a similar product</h2>" + listing(
                self._basket_link([*basket, number], self.models[number])
                for number in self.chance_for(basket).sample(others, 8)
            )
        return Reply(self.dress(" vs ".join(self.models[n] for n in basket), body))

    def _basket_link(self, basket: list[int], text: str) -> str:
        return link(f"/compare?ids={','.join(map(str, basket))}", text)
