"""What commands print once they have a result."""
