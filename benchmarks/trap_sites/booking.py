"""Trap: hotel availability for any range of dates, behind a cache-busting redirect.

Rooms are linked only from availability, and some are sold out for the first dates on offer.
"""

from datetime import date, timedelta

from .markup import link, listing, table
from .prose import names, paragraphs
from .site import NOT_FOUND, Query, Reply, Site

HOTELS = 60
ROOMS = ("Single", "Double", "Twin", "Family", "Suite")
FIRST_NIGHT = date(2025, 5, 2)
CHANGES = {"Day earlier": (-1, -1), "Day later": (1, 1), "Add a night": (0, 1), "Next week": (7, 7)}


def stay(hotel: str, arrival: date, departure: date) -> str:
    return f"/hotels/{hotel}/availability?checkin={arrival}&checkout={departure}"


class Booking(Site):
    brand = "Coast and Country Inns"

    def build(self) -> None:
        self.rooms: dict[str, list[str]] = {}
        self.add("/", "Our inns", listing(map(self._hotel, names(self.chance, HOTELS))))

    def _hotel(self, name: str) -> str:
        hotel = name.lower()
        dates = link(stay(hotel, FIRST_NIGHT, FIRST_NIGHT + timedelta(2)), "Check availability")
        self.rooms[hotel] = [
            self.add(
                f"/hotels/{hotel}/{room.lower()}",
                f"{room} at the {name} Inn",
                paragraphs(self.chance, 1) + dates,
            )
            for room in ROOMS
        ]
        return self.add(f"/hotels/{hotel}/", f"The {name} Inn", paragraphs(self.chance, 3) + dates)

    def improvise(self, path: str, query: Query) -> Reply:
        _, section, hotel, leaf = path.split("/")
        if (section, leaf) != ("hotels", "availability") or hotel not in self.rooms:
            return NOT_FOUND
        arrival, departure = (date.fromisoformat(query[name]) for name in ("checkin", "checkout"))
        chance = self.chance_for(hotel, arrival, departure)
        if "_" not in query:
            stamp = 1_746_000_000_000 + chance.randrange(10**9)
            return Reply(status=302, location=f"{stay(hotel, arrival, departure)}&_={stamp}")
        rooms = self.rooms[hotel]
        if arrival < FIRST_NIGHT + timedelta(7) and self.chance_for(hotel).random() < 0.4:
            rooms = rooms[:-1]
        nights = (departure - arrival).days
        rows = [(room, f"£{nights * chance.randint(70, 240)}", "Free to cancel") for room in rooms]
        body = f"<p>{arrival:%A %d %B %Y} to {departure:%A %d %B %Y}, {nights} nights</p>"
        body += table(("FetchWindow", "Total", "Terms"), rows) + listing(
            link(stay(hotel, arrival + timedelta(start), departure + timedelta(end)), text)
            for text, (start, end) in CHANGES.items()
        )
        return Reply(self.dress(f"Availability at the {hotel.capitalize()} Inn", body))
