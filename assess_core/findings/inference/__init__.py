"""The interval of a score and the tests of a gap, as each design calls for them."""
