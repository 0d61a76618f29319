"""Tower defence with an avatar, after the game in Angevine's MimicA thesis. It draws nothing."""
