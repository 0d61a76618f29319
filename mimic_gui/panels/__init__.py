"""One package for each dock, and for each view that fills the window. None imports another."""
