"""The site and the static pages. Each part of a page has a size limit, so that it stays small."""
