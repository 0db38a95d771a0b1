"""What is shown while a tournament or a duel is played."""
