"""From wikitext to plain paragraphs, in time linear in the length of the page."""
