"""Everything that ties the engine to Scrapy."""
