"""The ways to fit the factors. Each has a line in `mfcore.model.registry`."""
