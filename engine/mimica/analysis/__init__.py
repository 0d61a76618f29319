"""Questions about a companion: previews, the review queue, why not, origins, checks, evaluation and the timeline."""
