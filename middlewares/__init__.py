"""Thin adapters from the rules to Scrapy's hooks."""
