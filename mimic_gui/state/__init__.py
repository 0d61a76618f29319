"""What is open, what is selected and what is being drafted. Nothing here imports Qt."""
