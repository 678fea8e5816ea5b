"""Ratings: reading them, their ids, titles, splits and sources."""
