"""Gives each link its page's key, and strikes those that were seen a moment ago."""

from scrapy.crawler import Crawler

from crawlerproj.records import Visit

from .base import VisitMiddleware

_GENERATION = 32_768


class DedupMiddleware(VisitMiddleware):
    """The ledger has the last word on what is new. This spares it nearly all the links."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # URL to the least depth at which it was passed on. What two generations lack is forgotten.
        self._recent: dict[str, int] = {}
        self._older: dict[str, int] = {}

    async def process_visit(self, visit: Visit) -> None:
        if len(self._recent) > _GENERATION:
            self._older, self._recent = self._recent, {}
        recent, older, keys = self._recent, self._older, self.run.keys
        depth, news = visit.lease.depth + 1, []
        for link in visit.links:
            url = link.url
            if link.refusal and url not in recent:  # It says nothing of a better link to come.
                url = "refused " + url
            if recent.get(url, depth + 1) <= depth:
                continue
            if older.get(url, depth + 1) <= depth:
                recent[url] = older[url]
                continue
            recent[url] = depth
            link.key = keys(link.url)
            news.append(link)
        self.crawler.stats.inc_value("crawlerproj/links/repeated", len(visit.links) - len(news))
        visit.links = news
        if visit.redirect:
            visit.redirect.key = keys(visit.redirect.url)
