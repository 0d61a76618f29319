"""The Bayes panel."""
