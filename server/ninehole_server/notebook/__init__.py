"""What a notebook needs: classes from its cells, inline displays and data frames."""
