"""From the bytes of a file to a Table: one reader a format, and the cleaning they share."""
