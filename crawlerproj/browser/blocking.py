"""Which of a page's requests are never sent."""

import re
from urllib.parse import urlsplit

from crawlerproj.options import Options

# Chromium's names for the kinds of request, in lower case. Beacons are pings.
_NEVER_READ = frozenset(
    {"cspviolationreport", "manifest", "media", "ping", "prefetch", "texttrack"}
)
_FOR_LAYOUT = frozenset({"font", "image"})

# Hosts that serve ads or count their impressions and clicks, with their subdomains.
_AD_HOSTS = """
    2mdn.net 3lift.com adform.net adnxs.com adsafeprotected.com adservice.google.com adsrvr.org
    amazon-adsystem.com bidswitch.net buysellads.net carbonads.net casalemedia.com criteo.com
    criteo.net doubleclick.net doubleverify.com googleadservices.com googlesyndication.com
    googletagservices.com indexww.com media.net mgid.com moatads.com openx.net outbrain.com
    pubmatic.com revcontent.com rubiconproject.com sharethrough.com smartadserver.com taboola.com
    teads.tv ethicalads.io adthrive.com mediavine.com serving-sys.com flashtalking.com
"""
_AD_HOST = re.compile(rf"(?:^|\.)(?:{'|'.join(map(re.escape, _AD_HOSTS.split()))})\.?$")
# Promovolve's delivery paths, on any host. Whole segments, so that `/v1/imports` still loads.
_AD_PATH = re.compile(r"promovolve-bootstrap|/v1/(?:serve/|(?:imp|click|cta|dogear-event)(?:/|$))")


class Blocklist:
    def __init__(self, options: Options) -> None:
        self._texts = options.block_urls
        # Where an ad slot lies depends on the images and fonts above it.
        self._kinds = _NEVER_READ if options.ad_slots else _NEVER_READ | _FOR_LAYOUT

    def blocks(self, url: str, kind: str) -> bool:
        if kind in self._kinds or any(text in url for text in self._texts):
            return True
        parts = urlsplit(url)
        if kind == "other" and parts.path.endswith((".ico", ".png", ".svg")):
            return True  # The tab's icon.
        return bool(_AD_PATH.search(parts.path) or _AD_HOST.search(parts.hostname or ""))
