"""Honest: a video archive, with opaque ids, one description for a series and little else."""

import string

from .markup import link, listing, neighbours
from .prose import heading, paragraphs
from .site import Site

SERIES_LENGTHS = (260, 180, 120, 90, 60, 40, 25)
ID_LETTERS = string.ascii_letters + string.digits + "-_"


class Videos(Site):
    brand = "Community Television"

    def build(self) -> None:
        self.add("/", "Programmes", listing(map(self._series, SERIES_LENGTHS)))

    def _series(self, length: int) -> str:
        name, description = heading(self.chance), paragraphs(self.chance, 2)
        ids = ["".join(self.chance.choices(ID_LETTERS, k=11)) for _ in range(length)]
        addresses = [f"/watch?v={video}" for video in ids]
        # The channel page loads older episodes by script, so only the newest have links.
        latest = listing(link(addresses[-age], f"Part {length - age + 1}") for age in range(1, 13))
        for index, video in enumerate(ids):
            minutes, seconds = divmod(self.chance.randrange(300, 3500), 60)
            body = (
                f'<video controls poster="/thumbs/{video}.jpg" src="/media/{video}.mp4">'
                "Your browser does not support video.</video>"
                f"<p>{minutes}:{seconds:02} · {self.chance.randrange(5000)} views</p>{description}"
                f"<p>Comments are turned off.</p>{neighbours(addresses, index)}"
                f"<aside><h2>Latest</h2>{latest}</aside>"
            )
            self.add(addresses[index], f"{name}, part {index + 1}", body)
        return self.add(f"/channel/{name.lower().replace(' ', '-')}", name, description + latest)
