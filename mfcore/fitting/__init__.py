"""The epoch loop around the methods, and the model that it returns."""
