"""From a tournament file to saved results."""
