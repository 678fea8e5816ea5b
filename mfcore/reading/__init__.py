"""Turning files as people save them into ratings."""
