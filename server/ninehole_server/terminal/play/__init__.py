"""A match in which a person at the keyboard has a seat."""
