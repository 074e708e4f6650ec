"""The parser of HTML pages."""
