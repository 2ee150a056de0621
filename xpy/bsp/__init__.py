"""Partitioning trees."""
