"""Honest: a legal code, deep and numbered, where whole articles say only "Repealed"."""

from .markup import link, listing, neighbours
from .prose import heading, paragraphs
from .site import Site

LEVELS = (("title", 4), ("division", 2), ("part", 2), ("chapter", 2), ("article", 3))


class Statutes(Site):
    brand = "Revised Statutes"
    notice = (
        "This text is provided for convenience and is not the official version of the code. It may"
        " not reflect recent amendments, and nothing on this site is legal advice."
    )

    def build(self) -> None:
        self.add("/", "Table of contents", self._contents("/code", ()))

    def _contents(self, folder: str, numbers: tuple[int, ...]) -> str:
        if len(numbers) == len(LEVELS):
            return self._sections(folder, "".join(map(str, numbers)))
        level, count = LEVELS[len(numbers)]
        links = []
        for number in range(1, count + 1):
            child = f"{folder}/{level}-{number}"
            title = f"{level.capitalize()} {number}. {heading(self.chance)}"
            links.append(self.add(f"{child}/", title, self._contents(child, (*numbers, number))))
        return listing(links)

    def _sections(self, folder: str, article: str) -> str:
        repealed = self.chance.random() < 0.35
        year, act = self.chance.randint(1950, 2020), self.chance.randint(1, 900)
        numbers = [f"{article}.{10 * step:03}" for step in range(1, self.chance.randint(6, 18))]
        addresses = [f"{folder}/section-{number}/" for number in numbers]
        links = []
        for index, number in enumerate(numbers):
            if repealed:
                title, text = "Repealed", f"<p>Repealed by Laws {year}, ch. {act}.</p>"
            else:
                title = heading(self.chance)
                text = paragraphs(self.chance, self.chance.randint(1, 3))
                text += f"<p>History: Laws {year}, ch. {act}, § {index + 1}.</p>"
            text += link(f"{folder}/", "Up") + neighbours(addresses, index)
            links.append(self.add(addresses[index], f"§ {number}. {title}", text))
        return listing(links)
