"""Identification from experiments, separate surveys, other sites and selected samples."""
