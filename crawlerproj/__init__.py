"""A website crawler on Scrapy that gets every real page once and accounts for every URL."""

__version__ = "0.1.0"
