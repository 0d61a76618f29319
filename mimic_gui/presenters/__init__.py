"""Text and rows that several panels show. Nothing here imports Qt."""
