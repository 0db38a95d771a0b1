"""All that values moves: the luck of a match, and the cost of each mistake."""
