"""From a table of predictions made elsewhere to Predictions."""
