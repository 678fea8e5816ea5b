"""Metrics, baselines and plain-language verdicts."""
