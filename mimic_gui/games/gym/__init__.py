"""A Gymnasium game's own window, and its test drive with none."""
