"""What the window and the report both show: action styles, slides and the tour."""
