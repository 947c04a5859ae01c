"""From a file to a checked data set. Internal: the public names are in `assess_core`."""
