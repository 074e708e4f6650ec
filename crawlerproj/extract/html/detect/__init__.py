"""Recognises responses that only look like pages."""
