"""Results in play: how the episodes that ended with a number went, for the player and each version of the companion."""

from mimica.analysis.results.episodes import PlayedEpisode
from mimica.analysis.results.groups import Group, Results, results_in_play
from mimica.analysis.results.in_play import InPlay

__all__ = ["Group", "InPlay", "PlayedEpisode", "Results", "results_in_play"]
