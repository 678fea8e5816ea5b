"""Worker processes: start, progress, stop."""
