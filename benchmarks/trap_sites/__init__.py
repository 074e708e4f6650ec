"""Sites that test trap control from both sides: honest ones that look like traps, and traps."""

from .booking import Booking
from .comments import Comments
from .compare import Compare
from .converter import Converter
from .dictionary import Dictionary
from .mailing_list import MailingList
from .site import Site
from .statutes import Statutes
from .trail_map import TrailMap
from .videos import Videos
from .weather import Weather

HONEST: dict[str, type[Site]] = {
    "statutes": Statutes,
    "dictionary": Dictionary,
    "mailing-list": MailingList,
    "weather": Weather,
    "videos": Videos,
}
TRAPS: dict[str, type[Site]] = {
    "compare": Compare,
    "trail-map": TrailMap,
    "booking": Booking,
    "comments": Comments,
    "converter": Converter,
}
SITES = HONEST | TRAPS
