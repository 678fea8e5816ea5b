"""What every method shares: settings, factors and the Keras network."""
