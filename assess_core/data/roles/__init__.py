"""What each column is, in a training table, in finished predictions or in a score table."""
