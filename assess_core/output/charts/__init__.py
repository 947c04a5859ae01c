"""The figures that pages and reports share."""
