"""What models make of pages: IAB categories, and condensed text. Imported only when asked for."""
