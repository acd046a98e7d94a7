"""Chip reads that a timing system posts as they happen."""
