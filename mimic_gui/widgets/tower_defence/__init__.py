"""The tower defence board, as the game and the replay of a mended habit both draw it."""
