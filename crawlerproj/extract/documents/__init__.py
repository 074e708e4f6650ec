"""Reads PDF, office and text files as pages, in a process of their own."""
