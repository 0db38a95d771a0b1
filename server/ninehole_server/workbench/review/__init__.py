"""What each move of a stored match cost, in the opinion of a judge."""
