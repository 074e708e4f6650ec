"""Honest: a Thai dictionary, with one-line entries, no spaces and percent-encoded addresses."""

from .markup import link, listing
from .site import Site

LETTERS = "กขคงจชดตทนบปผพมยรลวสห"
ENDINGS = ("า", "ิน", "ี", "ุง", "ูป", "ำ", "อง", "ัก", "าม", "้าน", "่าง", "วน")
SYLLABLES = [letter + ending for letter in LETTERS for ending in ENDINGS]
ENTRIES = 1200


class Dictionary(Site):
    brand = "พจนานุกรมไทย"
    language = "th"
    menu = ("เกี่ยวกับเรา", "ติดต่อเรา", "วิธีใช้")
    notice = "สงวนลิขสิทธิ์ เว็บไซต์นี้ใช้คุกกี้เพื่อเพิ่มประสิทธิภาพและประสบการณ์ที่ดีในการใช้งานเว็บไซต์"

    def build(self) -> None:
        compounds = [first + second for first in SYLLABLES for second in SYLLABLES]
        words = sorted(self.chance.sample(compounds, ENTRIES))
        links = [link(f"/คำ/{word}", word) for word in words]
        alphabet = listing(link(f"/หมวด/{letter}", letter) for letter in LETTERS)
        for index, word in enumerate(words):
            nearby = listing(links[max(index - 3, 0) : index + 4])
            body = f"<p>{word} หมายถึง {self._meaning(links)}</p><h2>คำใกล้เคียง</h2>{nearby}"
            self.add(f"/คำ/{word}", f"{word} แปลว่าอะไร", body + alphabet)
        for letter in LETTERS:
            # The rest of a letter is reached through each entry's nearby words.
            first = [link(f"/คำ/{word}", word) for word in words if word[0] == letter][:15]
            self.add(f"/หมวด/{letter}", f"หมวด {letter}", listing(first) + alphabet)
        self.add("/", "ค้นหาคำศัพท์", alphabet)

    def _meaning(self, links: list[str]) -> str:
        if self.chance.random() < 0.25:
            return f"ดู {self.chance.choice(links)}"
        gloss = "".join(self.chance.choices(SYLLABLES, k=self.chance.randint(4, 16)))
        return f"{self.chance.choice(('น.', 'ก.', 'ว.'))} {gloss}"
