"""One module for each dock. None imports another."""
