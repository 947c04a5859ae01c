"""What the result pages share."""
