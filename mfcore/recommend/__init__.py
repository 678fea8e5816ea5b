"""Ranked lists, their reasons, similar items and new users."""
