"""Gets responses: sessions, retries, redirects, robots.txt, sitemaps and rendering."""
