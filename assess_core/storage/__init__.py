"""What the dashboard keeps on the disk: work and links. Each belongs to someone."""
