"""The base of the spider middlewares."""

from crawlerproj.engine.scrapy.component import VisitMiddleware

__all__ = ["VisitMiddleware"]
