"""Turns responses into visits, with a pool of parsing processes."""
