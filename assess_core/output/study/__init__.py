"""A result with its question: the study, its file format and the store behind links."""
