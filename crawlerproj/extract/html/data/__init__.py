"""Reads what a page is about, with no selectors: a product, an article, or its raw markup."""
