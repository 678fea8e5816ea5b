"""`mf-studio serve`: a saved model's answers as JSON."""
