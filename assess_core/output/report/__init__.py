"""The sections of a result, and the HTML report that draws them."""
