"""HTML pages. Each part of a page has a size limit, so that the page stays small."""
