"""Tests that run the crawler against sites on loopback, and read what it leaves."""
