"""The HTTP layer: three front ends, and their shared authentication and request handling."""
