"""Describes a site from a sample, and proposes rules for crawling it."""
