"""The Scrapy glue that the spider, the middlewares and the pipelines share."""
