"""The generic spider."""
