"""The pictures of the classroom."""
