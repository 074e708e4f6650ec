"""Trap: a server-drawn map that pans without end, with other tiles in every view.

A third of the places are in no list, and are linked only from the views near the centre.
"""

from collections import defaultdict

from .markup import link, listing
from .prose import names, paragraphs
from .site import NOT_FOUND, Query, Reply, Site

KINDS = ("Walk", "Campsite", "Viewpoint", "Hut")
PLACES = 360
CENTRE_X, CENTRE_Y, ZOOM = 8090, 5210, 14
PARK_RADIUS = 5
PANS = {"North": (0, -1), "South": (0, 1), "West": (-1, 0), "East": (1, 0)}


def view(x: int, y: int, zoom: int, text: str) -> str:
    return link(f"/map?x={x}&y={y}&z={zoom}", text)


class TrailMap(Site):
    brand = "National Park Trails"

    def build(self) -> None:
        self.markers: dict[tuple[int, int, int], list[str]] = defaultdict(list)
        listed = defaultdict(list)
        for number, name in enumerate(names(self.chance, PLACES)):
            kind = self.chance.choice(KINDS)
            x = CENTRE_X + self.chance.randint(-PARK_RADIUS, PARK_RADIUS)
            y = CENTRE_Y + self.chance.randint(-PARK_RADIUS, PARK_RADIUS)
            body = paragraphs(self.chance, 2) + view(x, y, ZOOM, "Show on the map")
            marker = self.add(f"/map?poi={number + 100}", f"{name} {kind}", body)
            self.markers[x, y, ZOOM].append(marker)
            if number % 3:
                listed[kind].append(marker)
        lists = [self.add(f"/visit/{k.lower()}s", f"{k}s", listing(listed[k])) for k in KINDS]
        self.add("/", "Plan your visit", listing([*lists, view(CENTRE_X, CENTRE_Y, ZOOM, "Map")]))

    def improvise(self, path: str, query: Query) -> Reply:
        if path != "/map":
            return NOT_FOUND
        x, y, zoom = (int(query[name]) for name in "xyz")
        tiles = "".join(
            f'<img alt="" width="256" height="256" src="/tiles/{zoom}/{x + dx}/{y + dy}.png">'
            for dy in (-1, 0, 1)
            for dx in (-1, 0, 1)
        )
        controls = [view(x + dx, y + dy, zoom, text) for text, (dx, dy) in PANS.items()]
        if zoom < ZOOM + 4:
            controls.append(view(2 * x, 2 * y, zoom + 1, "Zoom in"))
        if zoom > ZOOM - 4:
            controls.append(view(x // 2, y // 2, zoom - 1, "Zoom out"))
        markers = self.markers.get((x, y, zoom), ["No places in this view."])
        body = f"{listing(controls)}<div>{tiles}</div><p>Grid square {x}, {y}</p>{listing(markers)}"
        return Reply(self.dress("Park map", body))
