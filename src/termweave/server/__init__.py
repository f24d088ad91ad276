"""`termweave serve`: DeepL's API for text, and a route of our own."""
