"""What the game looked like at a moment: a video's frame, an image that a column names, or a scene's picture."""
