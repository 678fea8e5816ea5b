"""Plotly figures and their one theme."""
