"""How good the recommended model is, and how a saved one behaves."""
