"""A tournament as one web page. Each part has a cap, so that the page stays small."""
