"""What the server keeps for a visitor, and how it survives a restart."""
